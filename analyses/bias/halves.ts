import { mean, shuffle } from 'simple-statistics';
import { at } from '../../src/base/collections.js';
import { joined, numbersOf, sliced } from '../../src/base/lists.js';
import type { Random } from '../../src/base/random.js';
import { inKeyOrder } from '../../src/scoring/inference.js';
import type { Column, Side } from './columns.js';

/** One user's rate of each feature in the earlier and the later half of their targets. NaN: asked under twice. */
export interface Halves {
  readonly user: string;
  readonly earlier: readonly number[];
  readonly later: readonly number[];
}

/** Gives one side's halves. With `random`, the answers are first dealt out among the users anew. */
export type Dealer = (side: Side, random?: Random) => Halves[];

/** For the users who were asked some question at least twice. The cutting is done once, for any number of deals. */
export function dealerOf(columns: readonly Column[]): Dealer {
  const asked = columns.map(({ users }) => inKeyOrder(users).filter(([, own]) => own.length > 1));
  const users = [...new Set(asked.flatMap((owners) => owners.map(([user]) => user)))];
  const placeOf = new Map(users.map((user, place) => [user, place]));
  const piles = asked.flatMap((owners, feature) =>
    (['earlier', 'later'] as const).map((half) => {
      const parts = owners.map(([, own]) =>
        half === 'earlier' ? sliced(own, 0, own.length >> 1) : sliced(own, own.length >> 1),
      );
      const entries = joined(parts);
      return {
        feature,
        half,
        hands: owners.map(([user], hand) => ({ place: placeOf.get(user) ?? 0, size: at(parts, hand).length })),
        weights: numbersOf(entries, ({ weight }) => weight),
        real: entries.map(({ real }) => real),
        simulated: entries.map(({ simulated }) => simulated),
      };
    }),
  );
  const unknown = (): number[] => new Array<number>(columns.length).fill(Number.NaN);
  return (side, random) => {
    const halves = users.map((user) => ({ user, earlier: unknown(), later: unknown() }));
    for (const { feature, half, hands, weights, ...sides } of piles) {
      const answers = random ? shuffle(sides[side], random) : sides[side];
      let next = 0;
      for (const { place, size } of hands) {
        let [yes, all] = [0, 0];
        for (const end = next + size; next < end; next++) {
          yes += (weights[next] ?? 0) * (answers[next] ?? 0);
          all += weights[next] ?? 0;
        }
        at(halves, place)[half][feature] = yes / all;
      }
    }
    return halves;
  };
}

/** The root mean square gap over the features that both have; NaN with none. */
export function distanceBetween(first: readonly number[], second: readonly number[]): number {
  let squares = 0;
  let shared = 0;
  for (let feature = 0; feature < first.length; feature++) {
    const gap = (first[feature] ?? Number.NaN) - (second[feature] ?? Number.NaN);
    if (Number.isNaN(gap)) continue;
    squares += gap * gap;
    shared += 1;
  }
  return Math.sqrt(squares / shared);
}

/**
 * Each user's part in the lasting variance between users, summed over the features. It is the covariance of the two
 * halves: their sampling errors are independent, so they cancel, and only what a user does in both is left.
 */
export function spreadParts(users: readonly Halves[]): number[] {
  const parts = users.map(() => 0);
  for (let feature = 0; feature < (users[0]?.earlier.length ?? 0); feature++) {
    const known = users
      .map(({ earlier, later }, place) => ({ place, earlier: at(earlier, feature), later: at(later, feature) }))
      .filter(({ earlier }) => !Number.isNaN(earlier));
    if (known.length < 2) continue;
    const earlierMean = mean(known.map(({ earlier }) => earlier));
    const laterMean = mean(known.map(({ later }) => later));
    // Dividing by all users lets a feature count by how many were asked it, so a rare one cannot swamp the rest.
    const factor = known.length / (known.length - 1) / users.length;
    for (const { place, earlier, later } of known) {
      parts[place] = at(parts, place) + factor * (earlier - earlierMean) * (later - laterMean);
    }
  }
  return parts;
}
