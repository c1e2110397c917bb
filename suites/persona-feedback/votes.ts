import { groupBy, sumBy } from '../../src/base/collections.js';
import type { Estimate } from '../../src/scoring/inference.js';
import { estimateOf } from '../../src/scoring/resample.js';
import { blindOrder, type Pair, type Tier } from './pairs.js';

/** A pair, with the votes for each of its answers in their blind order. */
export interface Voted {
  readonly pair: Pair;
  readonly votes: readonly [number, number];
}

/** The share of the votes that the winner needs. Of nine, that is 9 for easy, 7 or 8 for medium, and 6 for hard. */
const TIER_SHARES: readonly (readonly [Tier, number])[] = [
  ['easy', 0.9],
  ['medium', 0.75],
  ['hard', 0.6],
];
export const MIN_VOTES = 2;

/** The pair as the majority has it, in the tier of their agreement. Undefined with too few votes, or too even a split. */
export function decided(
  { pair, votes: [a, b] }: Voted,
  labels: 'people' | 'model',
): (Pair & { votes: [number, number] }) | undefined {
  const [most, fewest] = [Math.max(a, b), Math.min(a, b)];
  const tier = TIER_SHARES.find(([, share]) => most / (a + b) >= share)?.[0];
  if (a + b < MIN_VOTES || !tier) return undefined;
  const [first, second] = blindOrder(pair);
  const [chosen, rejected] = a > b ? [first, second] : [second, first];
  return { ...pair, chosen, rejected, tier, labels, votes: [most, fewest] };
}

/** Fleiss' kappa, for items that may have different numbers of votes. */
export function fleissKappa(items: readonly Voted['votes'][]): number {
  const agreement = sumBy(items, ([a, b]) => (a * (a - 1) + b * (b - 1)) / ((a + b) * (a + b - 1))) / items.length;
  const first = sumBy(items, ([a, b]) => a / (a + b)) / items.length;
  const byChance = first ** 2 + (1 - first) ** 2;
  return (agreement - byChance) / (1 - byChance);
}

/** Over every pair with enough votes, the undecided ones included. The interval resamples personas. */
export function kappaOf(voted: readonly Voted[]): Omit<Estimate, 'clusters'> {
  const rated = voted.filter(({ votes: [a, b] }) => a + b >= MIN_VOTES);
  const { value, interval } = estimateOf(
    groupBy(rated, ({ pair }) => pair.persona),
    (sample) => fleissKappa(sample.flatMap((own) => own.map(({ votes }) => votes))),
  );
  return { value, interval };
}
