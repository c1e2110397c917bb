import type { List } from '../base/lists.js';
import type { Graded, Row } from './grade.js';
import type { Measure } from './measure.js';
import { rowMean } from './metrics.js';

/** The contract of a metric. From its `Measure` come an interval, paired tests, a rank and a check. */
export interface Metric {
  /** As `--metric` takes it. */
  readonly name: string;
  /** As it is shown, where that says more. */
  readonly label?: string;
  /** Where it reads one question alone. */
  readonly question?: string;
  /** Null where these answers do not measure it. */
  of(graded: readonly Graded[]): Measure | null;
  /** `neither` is for a figure with no right value, such as a forecast: a check then fails a move either way. */
  readonly better: 'higher' | 'lower' | 'neither';
  /** The decimals that it is given to. */
  readonly digits: number;
  /** Every leaderboard shows it. */
  readonly listed?: boolean;
  /** It may rank when no metric is named. The last such one that can be measured does. */
  readonly ranks?: boolean;
  /** Where it is the size of a gap: whether these answers have a fault in it. Faults rank before any score. */
  isFault?(graded: readonly Graded[]): boolean;
  /** How much worse it may get in a check, where `--margin` is not in its units. */
  readonly margin?: number;
  /** A simple baseline's figure would not compare, as where a judge marks the answers. */
  readonly hasNoFloor?: boolean;
  /** It is a gain over a floor of its own, which so scores 0. */
  readonly isOverFloor?: boolean;
  /** What a reader must know when it ranks these entrants, each with all its answers and those that are shared. */
  caveat?(entrants: readonly { name: string; whole: readonly Graded[]; shared: readonly Graded[] }[]): string | false;
}

export function labelOf({ name, label }: Metric): string {
  return label ?? name;
}

/** A column of marks from 0 to 100, for a benchmark whose cases are not questions. A case with no mark is unanswered. */
export function markColumn(
  key: string,
  cases: readonly { id: string; cluster: string; mark?: number; truth?: number }[],
  extra: boolean,
): Graded {
  const asked = cases.toSorted((a, b) => (a.id < b.id ? -1 : 1));
  return {
    key,
    kind: 'number',
    needsJudge: false,
    extra,
    rows: asked.flatMap(({ id, cluster, mark, truth = 0 }) =>
      mark === undefined ? [] : [{ id, user: cluster, weight: 1, truth, answer: mark }],
    ),
    unanswered: asked.flatMap(({ id, cluster, mark }) => (mark === undefined ? [{ id, user: cluster }] : [])),
  };
}

export function rowsOf(graded: readonly Graded[], key: string): List<Row> {
  return graded.find((column) => column.key === key)?.rows ?? [];
}

/** The mean of a column of marks. */
export function meanMark(name: string, more: Partial<Metric> = {}): Metric {
  const of: Metric['of'] = (graded) => rowMean(rowsOf(graded, name), ({ answer }) => answer, 100);
  return { name, of, better: 'higher', digits: 2, listed: true, ...more };
}
