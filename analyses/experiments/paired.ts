// The difference between two scenes that were put to the same users.
import { sumBy } from '../../src/base/collections.js';
import { type Difference, type Finding, type Interval, tTest } from '../../src/scoring/inference.js';
import { errorOf, type Measure, meanOf, sumOf } from '../../src/scoring/measure.js';
import { rounded, roundedInterval } from '../../src/scoring/rounding.js';
import type { Case, Prediction } from '../../src/tasks/target.js';
import { isRate, type Question } from '../../src/trace/taxonomy.js';

export const DIGITS = 6;

/** By repeat, then by case. */
export type Repeats = readonly ReadonlyMap<string, Prediction>[];

export interface Pair<Of extends Case = Case> {
  arm: Of;
  control: Of;
}

/** One occasion's answers under both scenes. */
export interface Gap<Of extends Case = Case> extends Pair<Of> {
  value: number;
  base: number;
  /** It rests on a bare yes or no. */
  isDrawn: boolean;
}

/** As scores hold a difference. */
export interface Effect extends Pick<Finding, 'adjustedP' | 'outcome'> {
  effect: number;
  interval: Interval | null;
  standardError: number | null;
  users: number;
}

export function pairUp<Of extends Case>(
  arms: readonly Of[],
  controls: readonly Of[],
  occasionOf: (each: Of) => string,
): Pair<Of>[] {
  const byOccasion = new Map(controls.map((control) => [occasionOf(control), control]));
  return arms.flatMap((arm) => {
    const control = byOccasion.get(occasionOf(arm));
    return control ? [{ arm, control }] : [];
  });
}

/** A stated chance has none of a draw's noise, so it is taken where there is one. */
export function expectationOf(prediction: Prediction | undefined, key: string): number | undefined {
  const answer = prediction?.answers[key];
  return prediction?.probabilities?.[key] ?? (answer === undefined ? undefined : Number(answer));
}

/** A repeat counts only where both scenes were answered, so that each draw meets its twin. */
export function gapsOf<Of extends Case>(pairs: readonly Pair<Of>[], repeats: Repeats, question: Question): Gap<Of>[] {
  const { key } = question;
  return pairs.flatMap((pair) => {
    const both = repeats.flatMap((outputs) => {
      const made = [outputs.get(pair.arm.id), outputs.get(pair.control.id)];
      const [value, base] = made.map((each) => expectationOf(each, key));
      const isDrawn = isRate(question) && made.some((each) => each?.probabilities?.[key] === undefined);
      return value === undefined || base === undefined ? [] : [{ value, base, isDrawn }];
    });
    if (both.length === 0) return [];
    const mean = (side: 'value' | 'base'): number => sumBy(both, (each) => each[side]) / both.length;
    return [{ ...pair, value: mean('value'), base: mean('base'), isDrawn: both.some(({ isDrawn }) => isDrawn) }];
  });
}

export function meanOver(gaps: readonly Gap[], value: (gap: Gap) => number): Measure | null {
  return meanOf(gaps, { cluster: ({ arm }) => arm.user, weight: ({ arm }) => arm.weight, value });
}

const usersIn = (gaps: readonly Gap[]): number => new Set(gaps.map(({ arm }) => arm.user)).size;

/**
 * Under common draws few answers change, and a sample may hold none that do. So one change each way is added to the
 * variance, as in Bonett and Price's interval for paired rates. With none seen, only the users count as evidence.
 */
function unseenVariance(gaps: readonly Gap[]): number {
  if (!gaps.some(({ isDrawn }) => isDrawn)) return 0;
  const occasions = sumBy(gaps, ({ arm }) => arm.weight) ** 2 / sumBy(gaps, ({ arm }) => arm.weight ** 2);
  return 2 / (gaps.some(({ value, base }) => value !== base) ? occasions : usersIn(gaps)) ** 2;
}

/** The mean gap, with users as the unit. With `rest`, less the mean gap of those. */
export function pairedDifference(gaps: readonly Gap[], rest?: readonly Gap[]): Difference {
  const groups = rest ? [gaps, rest] : [gaps];
  const means = groups.flatMap((group) => meanOver(group, ({ value, base }) => value - base) ?? []);
  if (means.length < groups.length) return tTest(null, 0);
  const measure = sumOf(means.map((mean, place) => [place === 0 ? 1 : -1, mean]));
  const { error, freedom } = errorOf(measure);
  const users = Math.min(...groups.map(usersIn));
  return tTest(measure.value, users, Math.sqrt(error ** 2 + sumBy(groups, unseenVariance)), freedom);
}

export function effectOf({ value, interval, standardError, clusters, adjustedP, outcome }: Finding): Effect {
  return {
    effect: rounded(value ?? 0, DIGITS),
    interval: roundedInterval(interval, DIGITS),
    standardError: rounded(standardError, DIGITS),
    users: clusters,
    adjustedP: rounded(adjustedP, DIGITS),
    outcome,
  };
}
