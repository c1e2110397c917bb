import { counted } from '../base/strings.js';
import { studentCritical, studentTail } from './student.js';

/** Intervals are 95%, and tests are at 5%. */
export const ALPHA = 0.05;

/** With fewer clusters, the spread between them is itself too uncertain to give an interval. */
export const MIN_CLUSTERS = 10;

export type Interval = readonly [number, number];

export interface Estimate {
  value: number | null;
  /** Null with too few clusters, or where the statistic is too often undefined. */
  interval: Interval | null;
  clusters: number;
}

export interface Difference extends Estimate {
  standardError: number | null;
  /** The degrees of freedom of its t test. */
  freedom: number | null;
  /** Two-sided, against no difference. */
  p: number | null;
}

/** The sentence that stands in for a missing interval. */
export function tooFew(clusters: number, noun = 'user'): string {
  return `No intervals: they need at least ${counted(MIN_CLUSTERS, noun)}, and this has ${clusters}.`;
}

/** Drops the last digits of a sum, which depend on the order of its terms. */
export function steady(value: number): number {
  return Math.abs(value) < 1e-12 ? 0 : Number(value.toPrecision(12));
}

export function tTest(value: number | null, clusters: number, error?: number, freedom = clusters - 1): Difference {
  if (value === null || error === undefined || clusters < MIN_CLUSTERS) {
    return { value, interval: null, clusters, standardError: null, freedom: null, p: null };
  }
  const [difference, standardError] = [steady(value), steady(error)];
  const reach = studentCritical(ALPHA, freedom) * standardError;
  return {
    value: difference,
    interval: [steady(difference - reach), steady(difference + reach)],
    clusters,
    standardError,
    freedom: steady(freedom),
    p: difference === 0 ? 1 : steady(studentTail(difference / standardError, freedom)),
  };
}

/**
 * Wilson's interval for a rate, at the sample size that its standard error implies. At 0 or 1 the error says nothing,
 * so the size is `support`.
 */
export function wilson(rate: number, error: number | undefined, t: number, support: number): Interval {
  const share = Math.min(1, Math.max(0, steady(rate)));
  const variance = share * (1 - share);
  const size = variance > 0 && error !== undefined ? variance / error ** 2 : support;
  if (size === 0) return [share, share];
  const pull = t ** 2 / size;
  const centre = (share + pull / 2) / (1 + pull);
  const half = Math.sqrt(pull * variance + pull ** 2 / 4) / (1 + pull);
  return [steady(centre - half), steady(centre + half)];
}

/** Holm's correction: the chance of any false finding among the p values below 0.05 is then at most 5%. */
export function holm(values: readonly (number | null)[]): (number | null)[] {
  const tested = values.filter((p) => p !== null).sort((a, b) => a - b);
  const adjusted = new Map<number, number>();
  let highest = 0;
  for (const [rank, p] of tested.entries()) {
    highest = Math.max(highest, Math.min(1, p * (tested.length - rank)));
    adjusted.set(p, highest);
  }
  return values.map((p) => (p === null ? null : (adjusted.get(p) ?? null)));
}

export interface Finding extends Difference {
  /** After Holm's correction. The interval stays that of the one comparison. */
  adjustedP: number | null;
  /** `tie`: no difference was shown. `untested`: there are too few clusters to tell. */
  outcome: 'higher' | 'lower' | 'tie' | 'untested';
}

/** Decides a family of comparisons together. Other fields of each are kept. */
export function corrected<D extends Difference>(family: readonly D[]): (D & Finding)[] {
  const adjusted = holm(family.map(({ p }) => p));
  return family.map((difference, index) => {
    const adjustedP = adjusted[index] ?? null;
    const side = (difference.value ?? 0) > 0 ? 'higher' : 'lower';
    return { ...difference, adjustedP, outcome: adjustedP === null ? 'untested' : adjustedP < ALPHA ? side : 'tie' };
  });
}

/** The clusters that would show a difference of this size 4 times in 5, as one of `comparisons`. */
export function clustersToSettle({ value, standardError, clusters }: Difference, comparisons = 1): number | null {
  if (!value || !standardError) return null;
  const reach = studentCritical(ALPHA / comparisons, 1e4) + studentCritical(0.4, 1e4);
  return Math.max(clusters + 1, Math.ceil(clusters * ((reach * standardError) / value) ** 2));
}

/** Entries in the order of their keys, so that no result depends on the order of its input. */
export function inKeyOrder<T>(entries: Iterable<readonly [string, T]>): (readonly [string, T])[] {
  return [...entries].sort(([a], [b]) => (a < b ? -1 : a > b ? 1 : 0));
}
