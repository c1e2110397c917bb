import { at, groupBy, sumBy } from '../../src/base/collections.js';
import type { Estimate } from '../../src/scoring/inference.js';
import { estimateOf } from '../../src/scoring/resample.js';
import { blindOrder, type Pair, type Tier } from './pairs.js';

/** A pair, with the votes for each of its answers in their blind order. */
export interface Voted {
  readonly pair: Pair;
  readonly votes: readonly [number, number];
  /** Votes that neither is better. They count against the winner's share. */
  readonly ties?: number;
  /** Where each judge votes in both orders: how many of them gave the same vote twice. */
  readonly steady?: number;
}

type Tally = Omit<Voted, 'pair'>;

export function votesIn({ votes: [a, b], ties = 0 }: Tally): number {
  return a + b + ties;
}

/** The share of the votes that the winner needs. Of nine, that is 9 for easy, 7 or 8 for medium, and 6 for hard. */
const TIER_SHARES: readonly (readonly [Tier, number])[] = [
  ['easy', 0.9],
  ['medium', 0.75],
  ['hard', 0.6],
];
export const MIN_VOTES = 2;

/** The pair as the majority has it, in the tier of their agreement. Undefined with too few votes, or too even a split. */
export function decided(voted: Voted, labels: 'people' | 'model'): (Pair & { votes: [number, number] }) | undefined {
  const { pair, votes } = voted;
  const [a, b] = votes;
  const [most, fewest] = [Math.max(a, b), Math.min(a, b)];
  const tier = TIER_SHARES.find(([, share]) => most / votesIn(voted) >= share)?.[0];
  if (votesIn(voted) < MIN_VOTES || !tier) return undefined;
  const [first, second] = blindOrder(pair);
  const [chosen, rejected] = a > b ? [first, second] : [second, first];
  return { ...pair, chosen, rejected, tier, labels, votes: [most, fewest] };
}

const countsOf = ({ votes, ties = 0 }: Tally): number[] => [...votes, ties];

/** How often the votes of two different raters agree. A judge that agrees with itself shows no agreement. */
function agreementIn(tally: Tally): number {
  const all = votesIn(tally);
  const alike = sumBy(countsOf(tally), (count) => count * (count - 1));
  return tally.steady === undefined ? alike / (all * (all - 1)) : (alike - 2 * tally.steady) / (all * (all - 2));
}

/** Fleiss' kappa over A, B and tie, for items that may have different numbers of votes. */
export function fleissKappa(items: readonly Tally[]): number {
  const meanOf = (value: (tally: Tally) => number): number => sumBy(items, value) / items.length;
  const byChance = sumBy([0, 1, 2], (choice) => meanOf((tally) => at(countsOf(tally), choice) / votesIn(tally)) ** 2);
  return (meanOf(agreementIn) - byChance) / (1 - byChance);
}

/** Over every pair with enough votes, the undecided ones included. The interval resamples personas. */
export function kappaOf(voted: readonly Voted[]): Omit<Estimate, 'clusters'> {
  const rated = voted.filter((one) => votesIn(one) >= MIN_VOTES);
  const { value, interval } = estimateOf(
    groupBy(rated, ({ pair }) => pair.persona),
    (sample) => fleissKappa(sample.flat()),
  );
  return { value, interval };
}
