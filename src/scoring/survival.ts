// Figures of sessions, some of which were cut short while the user was still there.
import { at, sumBy } from '../base/collections.js';
import { LEAVES } from '../trace/sessions.js';

/** What a user did at one step, by question. A yes is 1, `leaves` is among them, and null was asked and is not known. */
export type Deeds = Readonly<Record<string, number | null | undefined>>;

/** A session as far as it was seen. It is censored unless its last step leaves. */
export interface Path {
  readonly weight: number;
  readonly steps: readonly Deeds[];
}

export interface Depth {
  /** The weight of the sessions that were seen at this step. */
  seen: number;
  /** The share of sessions that get this far (Kaplan and Meier), and the share of those that leave here. */
  reached: number;
  leaving: number;
  mean: number;
}

const leavesAt = (deeds: Deeds): number => deeds[LEAVES] ?? 0;

/** Each step up to the cap. Past the last one that was seen, the averages of all steps stand in. */
export function depthsOf(paths: readonly Path[], cap: number, amountOf: (deeds: Deeds) => number = () => 1): Depth[] {
  const sums: { seen: number; left: number; amount: number }[] = [];
  for (const { weight, steps } of paths) {
    for (const [step, deeds] of steps.entries()) {
      sums[step] ??= { seen: 0, left: 0, amount: 0 };
      const own = at(sums, step);
      own.seen += weight;
      own.left += weight * leavesAt(deeds);
      own.amount += weight * amountOf(deeds);
    }
  }
  const total = (key: 'seen' | 'left' | 'amount'): number => sumBy(sums, (own) => own[key]);
  const usual = { seen: total('seen') || 1, left: total('left'), amount: total('amount') };
  const depths: Depth[] = [];
  for (let [step, reached] = [0, 1]; step < cap && (step < sums.length || reached > 1e-9); step++) {
    const { seen, left, amount } = sums[step] ?? usual;
    depths.push({ seen: sums[step]?.seen ?? 0, reached, leaving: left / seen, mean: amount / seen });
    reached *= 1 - left / seen;
  }
  return depths;
}

export const totalOver = (depths: readonly Depth[]): number => sumBy(depths, ({ reached, mean }) => reached * mean);

/**
 * For each session, its total of an amount up to the cap; by default, its length. A censored one gets what it could be
 * expected to add. These are pseudo-values: their weighted mean is the Kaplan-Meier estimate and their spread gives its
 * error, so they pair and resample as plain totals do. With no censoring they are the plain totals.
 */
export function sessionTotals(
  paths: readonly Path[],
  cap: number,
  amountOf: (deeds: Deeds) => number = () => 1,
): number[] {
  const depths = depthsOf(paths, cap, amountOf);
  const toCome = depths.map(() => 0);
  for (let step = depths.length - 2; step >= 0; step--) {
    const { mean, leaving } = at(depths, step + 1);
    toCome[step] = mean + (1 - leaving) * at(toCome, step + 1);
  }
  const [usual, whole] = [totalOver(depths), depths[0]?.seen ?? 0];
  return paths.map(({ steps }) => {
    const surprises = steps.map((deeds, step) => {
      const { seen, reached, leaving, mean } = at(depths, step);
      return ((whole * reached) / seen) * (amountOf(deeds) - mean - (leavesAt(deeds) - leaving) * at(toCome, step));
    });
    return steps.length > 0 ? usual + sumBy(surprises, Number) : 0;
  });
}
