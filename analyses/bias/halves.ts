import { mean, shuffle } from 'simple-statistics';
import { at, sumBy } from '../../src/base/collections.js';
import type { Random } from '../../src/base/random.js';
import type { Column, Entry, Side } from './columns.js';

/** One user's rate of each feature in the earlier and the later half of their targets. NaN: asked under twice. */
export interface Halves {
  readonly user: string;
  readonly earlier: Float64Array;
  readonly later: Float64Array;
}

/** The users who were asked some question at least twice. With `random`, their answers are first dealt out anew. */
export function halvesOf(columns: readonly Column[], side: Side, random?: Random): Halves[] {
  const unknown = (): Float64Array => new Float64Array(columns.length).fill(Number.NaN);
  const byUser = new Map<string, Halves>();
  for (const [feature, { users }] of columns.entries()) {
    const asked = [...users].filter(([, own]) => own.length > 1).sort(([a], [b]) => (a < b ? -1 : 1));
    for (const half of ['earlier', 'later'] as const) {
      const parts = asked.map(([, own]) =>
        half === 'earlier' ? own.slice(0, own.length >> 1) : own.slice(own.length >> 1),
      );
      const inOrder = parts.flatMap((part) => part.map((entry) => entry[side]));
      const answers = random ? shuffle(inOrder, random) : inOrder;
      let next = 0;
      for (const [place, [user]] of asked.entries()) {
        const part: readonly Entry[] = at(parts, place);
        const halves = byUser.get(user) ?? { user, earlier: unknown(), later: unknown() };
        byUser.set(user, halves);
        halves[half][feature] =
          sumBy(part, ({ weight }) => weight * at(answers, next++)) / sumBy(part, ({ weight }) => weight);
      }
    }
  }
  return [...byUser.values()];
}

/** The root mean square gap over the features that both have; NaN with none. */
export function distanceBetween(first: Float64Array, second: Float64Array): number {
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
