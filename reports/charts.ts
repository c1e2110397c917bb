import { at, sumBy } from '../src/base/collections.js';
import {
  type Axis,
  bySeries,
  type ChartHead,
  chartOf,
  distinct,
  ends,
  type Grouped,
  HAS_INTERVAL,
  isKnown,
  nearsZero,
  ONCE,
  type Part,
  position,
  tooltips,
} from './chart-parts.js';
import { keptApart, NUDGED, STRIPED } from './overlap.js';
import type { Chart, Statistic } from './report.js';

const DASHED = { type: 'rule', strokeDash: [4, 3] };
const INTERVAL_TITLES = { low: 'Interval from', high: 'Interval to' };

export interface IntervalChart extends ChartHead {
  axis: Axis;
  /** One row for each label, in order. A point with no value is left out. */
  points: readonly (Statistic & Grouped & { label: string })[];
  /** Bars from zero, in place of points. */
  bars?: boolean;
  /** A dashed line, such as a ratio of 1. Say what it is in the caption. */
  reference?: number;
  /** A terminal draws it too. */
  terminal?: boolean;
}

/** Labelled values with their intervals, one under another. */
export function intervalChart(chart: IntervalChart): Chart {
  const { axis, points, bars = false, reference } = chart;
  const rows = points
    .filter(({ value }) => isKnown(value) && !(axis.log && value <= 0))
    .map(({ label, value, interval, series, panel }) => ({ label, value, series, panel, ...ends(interval) }))
    .map((row) => (axis.log && (row.low ?? 1) <= 0 ? { ...row, low: undefined, high: undefined } : row));
  const series = distinct(rows.map((row) => row.series));
  const labels = distinct(rows.map((row) => row.label));
  const sharesRows = distinct(rows.map((row) => JSON.stringify([row.label, row.series]))).length > labels.length;
  const x = position(
    'value',
    axis,
    bars || nearsZero([reference, ...rows.flatMap((row) => [row.value, row.low, row.high])]),
  );
  const place = {
    y: {
      field: 'label',
      type: 'nominal',
      title: null,
      scale: { type: 'band', domain: labels, paddingInner: 0.3, paddingOuter: 0.2 },
    },
    ...(sharesRows && {
      yOffset: { field: 'series', type: 'nominal', scale: { domain: series, ...(bars && { paddingInner: 0.15 }) } },
    }),
  };
  const titles = { label: 'Row', series: 'Series', value: axis.title, ...INTERVAL_TITLES };
  const tooltip = tooltips(titles, rows);
  const value = bars
    ? { mark: 'bar', encoding: { ...place, x: { ...x, stack: null }, tooltip, ...bySeries(rows, 'color') } }
    : { mark: 'point', encoding: { ...place, x, tooltip, ...bySeries(rows, 'color', 'shape') } };
  const ink = bars ? { color: 'currentColor', strokeWidth: 1.25 } : { style: 'interval', strokeWidth: 2 };
  const interval = {
    transform: HAS_INTERVAL,
    mark: { type: 'rule', ...ink },
    encoding: { ...place, x: { ...x, field: 'low' }, x2: { field: 'high' }, ...(!bars && bySeries(rows, 'color')) },
  };
  const layer = [
    ...(reference === undefined ? [] : [{ transform: ONCE, mark: DASHED, encoding: { x: { datum: reference } } }]),
    value,
    ...(rows.some((row) => row.low !== undefined) ? [interval] : []),
  ];
  const height = Math.max(1, labels.length) * (sharesRows ? 11 * series.length + 12 : 26);
  const sketch = points.map(({ label, series, panel, ...figure }) => ({
    label: [panel, label, sharesRows && series].filter(Boolean).join(', '),
    figure,
  }));
  return { ...chartOf(chart, rows, titles, { height, layer }), ...(chart.terminal && { sketch }) };
}

export interface LineChart extends ChartHead {
  x: Axis;
  y: Axis;
  /** The interval is of `y`. A label shows when the point is pointed at. */
  points: readonly (Grouped & Pick<Statistic, 'interval'> & { x: number | null; y: number | null; label?: string })[];
  /** A dashed level. Say what it is in the caption. */
  reference?: number;
  /** Dashes the line where y equals x. Give `x.domain` with it. */
  diagonal?: boolean;
}

function plot(chart: LineChart, joined: boolean): Chart {
  const shows = (value: number | null, axis: Axis): value is number => isKnown(value) && !(axis.log && value <= 0);
  const shown = chart.points.flatMap(({ x, y, interval, label, series, panel }) =>
    shows(x, chart.x) && shows(y, chart.y) ? [{ x, y, label, series, panel, ...ends(interval) }] : [],
  );
  const rows = keptApart(shown, chart);
  const x = position('x', chart.x, nearsZero(rows.map((row) => row.x)));
  const y = position('y', chart.y, nearsZero([chart.reference, ...rows.flatMap((row) => [row.y, row.low, row.high])]));
  const color = bySeries(rows, 'color');
  const titles = { label: 'Point', series: 'Series', x: chart.x.title, y: chart.y.title, ...INTERVAL_TITLES };
  const [from, to] = chart.x.domain ?? [0, 1];
  const guides: Part[] = [
    ...(chart.diagonal ? [{ x: { datum: from }, y: { datum: from }, x2: { datum: to }, y2: { datum: to } }] : []),
    ...(chart.reference === undefined ? [] : [{ y: { datum: chart.reference } }]),
  ];
  const stops = distinct(rows.map((row) => row.x)).length;
  const spread = {
    transform: HAS_INTERVAL,
    mark:
      joined && stops > 1
        ? { type: 'area', opacity: distinct(rows.map((row) => row.series)).length > 2 ? 0.07 : 0.13 }
        : { type: 'rule', style: 'interval', strokeWidth: 1.5, ...NUDGED },
    encoding: { x, y: { ...y, field: 'low' }, y2: { field: 'high' }, ...color },
  };
  const lines = distinct(rows.map((row) => JSON.stringify([row.series, row.panel]))).length;
  const crowded = joined && rows.length > 25 * lines;
  const layer = [
    ...guides.map((encoding) => ({ transform: ONCE, mark: DASHED, encoding })),
    ...(rows.some((row) => row.low !== undefined) ? [spread] : []),
    ...(joined ? [{ mark: { type: 'line', ...STRIPED }, encoding: { x, y, ...color } }] : []),
    {
      mark: { type: 'point', size: crowded ? 10 : joined ? 40 : 64, ...(!crowded && NUDGED) },
      encoding: { x, y, tooltip: tooltips(titles, rows), ...bySeries(rows, 'color', 'shape') },
    },
  ];
  const whole = chart.diagonal ? { width: 460, height: 300 } : { height: 250 };
  return chartOf(chart, rows, titles, { ...(rows.some((row) => row.panel) ? { height: 150 } : whole), layer });
}

/** Lines through points, with their intervals as bands. */
export const lineChart = (chart: LineChart): Chart => plot(chart, true);

/** Points with upright intervals, such as score against cost. */
export const scatterChart = (chart: LineChart): Chart => plot(chart, false);

export interface DistributionChart extends ChartHead {
  /** A value outside the domain counts in the bin at that end. */
  axis: Axis;
  groups: readonly (Grouped & { values: readonly number[]; weights?: readonly number[] })[];
  /** 20 unless given. For whole marks from 0 to 4, give 5 bins and a domain from -0.5 to 4.5. */
  bins?: number;
  /** What is counted, such as `messages`. */
  of?: string;
}

/** Histograms over one another, each as shares of its own total. The file holds the bins, never the values. */
export function distributionChart(chart: DistributionChart): Chart {
  const { axis, groups, bins = 20 } = chart;
  const all = groups.flatMap((group) => group.values).filter((value) => isKnown(value) && !(axis.log && value <= 0));
  const least = all.reduce((a, b) => Math.min(a, b), all[0] ?? 1);
  const most = all.reduce((a, b) => Math.max(a, b), least);
  const domain = axis.domain ?? [least, most > least ? most : least + 1];
  const [forth, back] = axis.log ? [Math.log, Math.exp] : [Number, Number];
  const [start, step] = [forth(domain[0]), (forth(domain[1]) - forth(domain[0])) / bins];
  const rows = groups.flatMap(({ values, weights, series, panel }) => {
    const counts = Array<number>(bins).fill(0);
    values.forEach((value, index) => {
      if (!isKnown(value)) return;
      const bin = Math.min(bins - 1, Math.floor((forth(Math.max(value, domain[0])) - start) / step + 1e-9));
      counts[bin] = at(counts, bin) + (weights?.[index] ?? 1);
    });
    const total = sumBy(counts, Number);
    // The last count is repeated, to close its step.
    const steps = total > 0 ? [...counts, at(counts, bins - 1)] : [];
    return steps.map((count, bin) => ({
      ...{ x: back(start + bin * step), end: back(start + (bin + 1) * step), share: count / total, series, panel },
      ...(bin === bins && { closing: true }),
    }));
  });
  const shares = { title: chart.of ? `Share of ${chart.of}` : 'Share', format: '.0%' };
  const share = position('share', shares, true);
  const encoding = { x: position('x', { ...axis, domain }), y: { ...share, stack: null }, ...bySeries(rows, 'color') };
  const layer = [
    { mark: { type: 'area', interpolate: 'step-after', opacity: 0.16 }, encoding },
    { mark: { type: 'line', interpolate: 'step-after', strokeWidth: 1.75, ...STRIPED }, encoding },
  ];
  const titles = { series: 'Series', x: `${axis.title}, from`, end: `${axis.title}, to`, share: shares.title };
  const height = rows.some((row) => row.panel) ? 130 : 200;
  return chartOf(
    chart,
    keptApart(
      rows.map((row) => ({ ...row, y: row.share })),
      { x: axis, y: shares },
    ),
    titles,
    { height, layer },
  );
}
