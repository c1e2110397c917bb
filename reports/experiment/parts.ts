// What the reports of experiments share.
import type { Fit } from '../../analyses/experiments/backtest.js';
import type { Standing } from '../../analyses/experiments/forecast.js';
import { counted, oneLine, shorten, withCommas } from '../../src/base/strings.js';
import type { Finding, Interval } from '../../src/scoring/inference.js';
import { isRate, type Question } from '../../src/trace/taxonomy.js';
import type { Block, Statistic, Table } from '../report.js';

export const OUTCOMES: Readonly<Record<Finding['outcome'], string>> = {
  higher: 'higher',
  lower: 'lower',
  tie: 'no difference shown',
  untested: 'too few users',
};

export const FIT_WORDS: Readonly<Record<Fit, string>> = {
  size: 'fit to screen ideas and to size effects',
  screen: 'fit to screen ideas, but not to size effects',
  neither: 'unfit to screen ideas or to size effects',
  untested: 'untested',
};

export const brief = (name: string, length: number): string => shorten(oneLine(name), length);

/** The decimals that show about `figures` significant ones of the largest of these. */
export function digitsFor(values: readonly (number | null | undefined)[], figures = 3): number {
  const largest = values.reduce<number>((most, value) => Math.max(most, Math.abs(value ?? 0)), 0);
  return largest > 0 ? Math.min(8, Math.max(0, figures - 1 - Math.floor(Math.log10(largest)))) : 2;
}

export interface Shown {
  effect: number;
  interval?: Interval | null;
}

/** A difference of rates is in points. */
export function effectCell({ kind, effect, interval }: Shown & Pick<Question, 'kind'>): Statistic {
  const unit = isRate({ kind }) ? 100 : 1;
  const ends = interval && ([unit * interval[0], unit * interval[1]] as const);
  const digits = Math.min(4, Math.max(1, digitsFor([unit * effect, ...(ends ?? [])], 2)));
  return { value: unit * effect, interval: ends, digits, style: 'signed' };
}

/** A forecast is never certain, so it is never shown so. */
export function chanceCell(chance: number): Statistic {
  return { value: 100 * Math.min(0.99, Math.max(0.01, chance)), digits: 0, style: 'percent' };
}

export function recordSentence({ source, fit, correction }: Standing): string {
  const use =
    correction.slope > 0
      ? `A forecast is its effect × ${correction.slope.toPrecision(2)}, with its past error in the interval.`
      : 'Its effects told nothing of the real ones, so every forecast is 0.';
  return `On ${counted(correction.studies, 'past study', 'past studies')} (${source}), this simulator was ${FIT_WORDS[fit]}. ${use}`;
}

export function beyondNotice(count: number): string | false {
  return (
    count > 0 &&
    `The record holds no prediction as large as ${count === 1 ? 'one' : count} of these, so it says little about ${count === 1 ? 'it' : 'them'}.`
  );
}

const OPENING_ROWS = 16;
const PAGE_ROWS = 1000;

/** A page holds only so many rows. The JSON always has every one. */
export function bounded(table: Table): Table {
  const { rows, note } = table;
  const cut = rows.length > PAGE_ROWS && `These are the first ${withCommas(PAGE_ROWS)} rows, and scores.json has all.`;
  return { ...table, rows: rows.slice(0, PAGE_ROWS), note: [note, cut].filter(Boolean).join(' ') || undefined };
}

/** A short table whole. Of a long one its first rows, with the rest folded away for a page. */
export function opened(table: Table): Block[] {
  const { rows, note = '' } = table;
  if (rows.length <= 2 * OPENING_ROWS) return [table];
  const first = `These are the first ${OPENING_ROWS} of ${counted(rows.length, 'row')}. ${note}`.trim();
  return [
    { ...table, rows: rows.slice(0, OPENING_ROWS), note: first },
    { kind: 'folded', summary: 'More rows', detail: true, blocks: [bounded({ ...table, title: undefined })] },
  ];
}
