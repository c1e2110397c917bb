import type { TopLevelSpec } from 'vega-lite';
import type { Chart } from './report.js';

export interface Axis {
  title: string;
  domain?: readonly [number, number];
  log?: boolean;
  /** A d3 format, such as `~s` or `.0%`. */
  format?: string;
  ticks?: readonly number[];
}

export interface Grouped {
  /** Sets the colour and the shape, in order of first appearance. */
  series?: string;
  /** Splits the chart into small panels. */
  panel?: string;
}

export type ChartHead = Omit<Chart, 'kind' | 'spec' | 'sketch'>;

/** A part of a Vega-Lite spec. */
export type Part = Record<string, unknown>;

export const distinct = <T>(items: readonly (T | undefined)[]): T[] =>
  [...new Set(items)].filter((item) => item !== undefined);

export const isKnown = (value: number | null | undefined): value is number => Number.isFinite(value);

/** Padding lengthens the axis of a narrow panel by this share of its span. */
const OVERHANG = 0.25;

/** Whether an axis of values that are never negative, such as ratios, would reach below 0. It starts at 0 instead. */
export function nearsZero(values: readonly (number | null | undefined)[]): boolean {
  const known = values.filter(isKnown);
  const least = known.reduce((a, b) => Math.min(a, b), Infinity);
  return least >= 0 && least <= OVERHANG * (known.reduce((a, b) => Math.max(a, b), least) - least);
}

export function position(field: string, { title, domain, log, format, ticks }: Axis, zero = false): Part {
  const scale = {
    ...(log ? { type: 'log', nice: false } : { zero }),
    ...(domain ? { domain } : zero && !log ? {} : { padding: 12 }),
  };
  return {
    field,
    type: 'quantitative',
    title,
    scale,
    axis: { format, values: ticks, tickCount: ticks?.length, grid: true, labelOverlap: 'greedy' },
  };
}

/** The place in the palette of each series that recurs, so that it has one colour in every chart. */
const PLACES: Readonly<Record<string, number>> = {
  People: 0,
  Simulated: 1,
  Simulator: 1,
  Raw: 1,
  Drawn: 2,
  Calibrated: 3,
  Floor: 6,
};

function inPlaces(names: readonly string[]): readonly string[] {
  const places = distinct(names.map((name) => (Object.hasOwn(PLACES, name) ? PLACES[name] : undefined)));
  if (places.length < names.length) return names;
  return Array.from(
    { length: Math.max(...places) + 1 },
    (_, place) => names[places.indexOf(place)] ?? `unused ${place}`,
  );
}

/** The given channels, each set by series. Shape repeats colour, so that a figure survives a grey printer. */
export function bySeries(rows: readonly Grouped[], ...channels: readonly ('color' | 'shape')[]): Part {
  const values = distinct(rows.map((row) => row.series));
  if (values.length === 0) return {};
  const field = {
    field: 'series',
    type: 'nominal',
    title: null,
    scale: { domain: inPlaces(values) },
    legend: { values },
  };
  return Object.fromEntries(channels.map((channel) => [channel, field]));
}

/** By field, what a reader is told that it holds. */
type Titles = Readonly<Record<string, string>>;

export function tooltips(titles: Titles, rows: readonly object[]): Part[] {
  return Object.entries(titles).flatMap(([field, title]) => {
    const sample = rows.map((row) => (row as Part)[field]).find((value) => value !== undefined);
    if (sample === undefined) return [];
    return [{ field, title, ...(typeof sample === 'number' ? { type: 'quantitative', format: ',.4~r' } : {}) }];
  });
}

export function ends(interval: readonly [number, number] | null | undefined): { low?: number; high?: number } {
  return interval?.every(isKnown) ? { low: interval[0], high: interval[1] } : {};
}

export const HAS_INTERVAL = [{ filter: 'isValid(datum.low)' }];

/** A layer's data where it draws one mark, whatever the rows. */
export const ONCE = [{ aggregate: [{ op: 'count', as: 'rows' }] }];

/** `titles` names the fields that a saved CSV file holds, after the panel. */
export function chartOf(head: ChartHead, rows: readonly Grouped[], titles: Titles, view: Part): Chart {
  const panels = distinct(rows.map((row) => row.panel));
  const facet = { field: 'panel', type: 'nominal', sort: { field: 'order', op: 'min' }, title: null };
  const values = panels.length > 0 ? rows.map((row) => ({ ...row, order: panels.indexOf(row.panel ?? '') })) : rows;
  const columns = panels.length === 4 ? 2 : Math.min(3, panels.length);
  const usermeta = { columns: { panel: 'Panel', ...titles } };
  const spec = { data: { values }, usermeta, ...(panels.length > 0 ? { facet, columns, spec: view } : view) };
  const { id, title, caption, private: isPrivate, detail } = head;
  return { kind: 'chart', id, title, caption, private: isPrivate, detail, spec: spec as unknown as TopLevelSpec };
}
