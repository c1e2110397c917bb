import { groupBy, sumBy } from '../base/collections.js';
import { grouped, type List } from '../base/lists.js';
import { isChoice } from '../trace/questions/choice.js';
import { isAmount, isRate } from '../trace/taxonomy.js';
import type { Ranks } from './choices/ranks.js';
import type { Graded, Row } from './grade.js';
import { averageOf, deferred, type Measure, ratioOf } from './measure.js';
import { auc, chanceOf, userAuc } from './ranking.js';

const LOG_LOSS_CLIP = 1e-7;
const CALIBRATION_BINS = 10;

const cluster = (row: Row): string => row.user;

/** The weighted sum of one figure over that of another. Where that is 0 it is `otherwise`, or null. */
function rowRatio(
  rows: List<Row>,
  above: (row: Row) => number,
  below: (row: Row) => number,
  limits: { max?: number; otherwise?: number },
): Measure | null {
  let [tops, bottoms] = [0, 0];
  for (const row of rows) {
    tops += row.weight * above(row);
    bottoms += row.weight * below(row);
  }
  const value = bottoms ? tops / bottoms : limits.otherwise;
  if (value === undefined || rows.length === 0) return null;
  const top = (row: Row): number => row.weight * above(row);
  const bottom = (row: Row): number => row.weight * below(row);
  return deferred(value, () => ratioOf(rows, { cluster, top, bottom, ...limits })?.terms);
}

export function rowMean(rows: List<Row>, value: (row: Row) => number, max?: number): Measure | null {
  return rowRatio(rows, value, () => 1, { max });
}

/** The right yeses as a percentage of something. With nothing to divide by it is 0, as in the paper. */
function hitsAmong(rows: List<Row>, among: (row: Row) => number): Measure | null {
  return rowRatio(rows, ({ truth, answer }) => 100 * truth * answer, among, { max: 100, otherwise: 0 });
}

function logLoss(row: Row): number {
  const chance = Math.min(1 - LOG_LOSS_CLIP, Math.max(LOG_LOSS_CLIP, chanceOf(row)));
  return -Math.log(row.truth ? chance : 1 - chance);
}

export interface QuestionMetric {
  fits(question: Pick<Graded, 'kind'>): boolean;
  of(rows: List<Row>): Measure | null;
  /** The decimals that it is given to. */
  digits: number;
  lowerIsBetter?: boolean;
  readsChances?: boolean;
}

const percentage = { fits: isRate, digits: 2 } as const;
const fraction = { fits: isRate, digits: 4, readsChances: true } as const;

/** The mean of one of a choice's figures, over the rows that have it. */
export function rankMean(rows: List<Row>, name: keyof Ranks): Measure | null {
  const having = rows.filter(({ ranks }) => ranks?.()[name] !== undefined);
  return rowMean(having, ({ ranks }) => ranks?.()[name] ?? 0, name === 'brier' ? undefined : 1);
}

const ranking = (name: keyof Ranks) =>
  ({ fits: isChoice, digits: 4, of: (rows: List<Row>) => rankMean(rows, name) }) as const;

/** The metrics of one question that have an interval, and so can be compared. */
export const METRICS = {
  f1: { ...percentage, of: (rows) => hitsAmong(rows, ({ truth, answer }) => (truth + answer) / 2) },
  precision: { ...percentage, of: (rows) => hitsAmong(rows, ({ answer }) => answer) },
  recall: { ...percentage, of: (rows) => hitsAmong(rows, ({ truth }) => truth) },
  accuracy: { ...percentage, of: (rows) => rowMean(rows, ({ truth, answer }) => (truth === answer ? 100 : 0), 100) },
  auc: { ...fraction, of: auc },
  userAuc: { ...fraction, of: userAuc },
  logLoss: { ...fraction, lowerIsBetter: true, of: (rows) => rowMean(rows, logLoss) },
  brier: {
    ...fraction,
    lowerIsBetter: true,
    of: (rows) => rowMean(rows, (row) => (chanceOf(row) - row.truth) ** 2, 1),
  },
  mae: {
    fits: isAmount,
    digits: 2,
    lowerIsBetter: true,
    of: (rows) => rowMean(rows, ({ truth, answer }) => Math.abs(answer - truth)),
  },
  top1: ranking('top1'),
  mrr: ranking('mrr'),
  ndcg: ranking('ndcg'),
  score: {
    fits: (question) => !isRate(question),
    digits: 2,
    of: (rows) => rowMean(credited(rows), ({ credit = 0 }) => credit, 100),
  },
} as const satisfies Record<string, QuestionMetric>;

export function credited(rows: List<Row>): List<Row> {
  return rows.filter(({ credit }) => credit !== undefined);
}

interface ReliabilityBin {
  /** The mean probability in the bin, and the real rate of a yes there. */
  probability: number;
  rate: number;
  count: number;
  weight: number;
  rows: List<Row>;
}

/** Yes-or-no rows in ten equal bins of probability. Empty bins are left out. */
export function reliabilityBins(rows: List<Row>): ReliabilityBin[] {
  const bins = grouped(rows, (row) => Math.min(CALIBRATION_BINS - 1, Math.floor(chanceOf(row) * CALIBRATION_BINS)));
  return [...bins]
    .sort(([a], [b]) => a - b)
    .map(([, bin]) => {
      const weight = sumBy(bin, (row) => row.weight);
      const mean = (value: (row: Row) => number): number => sumBy(bin, (row) => row.weight * value(row)) / weight;
      return { probability: mean(chanceOf), rate: mean(({ truth }) => truth), count: bin.length, weight, rows: bin };
    });
}

/** The expected calibration error: how far, on average, a bin's probability is from its real rate. */
export function calibrationError(rows: List<Row>): number {
  const gaps = sumBy(reliabilityBins(rows), ({ weight, probability, rate }) => weight * Math.abs(probability - rate));
  return gaps / sumBy(rows, ({ weight }) => weight);
}

/** The mean of a metric over the questions that have it. */
export function metricMean(columns: readonly Graded[], metric: QuestionMetric): Measure | null {
  return averageOf(columns.map(({ kind, rows }) => (metric.fits({ kind }) ? metric.of(rows) : null)));
}

export function judgedComponents(columns: readonly Graded[]): string[] {
  return [...new Set(columns.flatMap(({ component, needsJudge }) => (needsJudge && component) || []))];
}

/** Each component of the protocol, then `behavior` and `overall`. One that was not measured is null. */
export function headlineMeasures(columns: readonly Graded[]): Map<string, Measure | null> {
  const components = [...groupBy(columns, ({ component }) => component)].flatMap(([name, questions]) => {
    if (name === undefined) return [];
    const measure = averageOf(questions.map(({ kind, rows }) => METRICS[isRate({ kind }) ? 'f1' : 'score'].of(rows)));
    return [{ name, measure, needsJudge: questions.some(({ needsJudge }) => needsJudge) }];
  });
  const all = components.map(({ measure }) => measure);
  return new Map([
    ...components.map(({ name, measure }) => [name, measure] as const),
    ['behavior', averageOf(components.map(({ measure, needsJudge }) => (needsJudge ? null : measure)))],
    ['overall', all.includes(null) ? null : averageOf(all)],
  ]);
}
