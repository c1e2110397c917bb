// How alike one user's days are, in a way that their sizes cannot move. The overlap of two days is the number of terms
// that an event of one shares with an event of the other, on average. More events only make that mean steadier, whereas
// they widen the sets that Jaccard compares.

import { mean } from 'simple-statistics';
import { at, groupBy, remembered } from '../../src/base/collections.js';
import type { Engagement } from './interests.js';

export const WEEKS = 8;
/** Days are far apart from this week on, and near in the first. */
export const FIRST_FAR_WEEK = 5;

/** A user's mean overlap at two distances. What fades is 1 − far / near. */
export interface Overlaps {
  near: number;
  far: number;
}

export interface UserOverlaps {
  /** Days up to a week apart, and days 5 to 8 weeks apart. */
  lasting?: Overlaps;
  /** For each week from the first: days up to a week apart, and days in that week apart. */
  byWeek: (Overlaps | undefined)[];
  /** Two events of one day, and events of that day and the next active one. */
  turnover?: Overlaps;
}

interface Day {
  day: number;
  terms: number[];
  /** Of the day's events, the share with each term. */
  shares: number[];
  /** Between two of its own events. An event is never paired with itself, so a day of one has none. */
  within?: number;
}

function dayOf(day: number, events: readonly (readonly number[])[]): Day {
  const counts = new Map<number, number>();
  for (const terms of events) for (const term of terms) counts.set(term, (counts.get(term) ?? 0) + 1);
  const size = events.length;
  let matches = 0;
  for (const count of counts.values()) matches += count * (count - 1);
  return {
    day,
    terms: [...counts.keys()],
    shares: Array.from(counts.values(), (count) => count / size),
    within: size > 1 ? matches / (size * (size - 1)) : undefined,
  };
}

function meansOf(near: readonly number[], far: readonly number[]): Overlaps | undefined {
  return near.length > 0 && far.length > 0 ? { near: mean([...near]), far: mean([...far]) } : undefined;
}

/** `engagements` are in time order. Every pair of days counts once, however busy. */
export function overlapsOf(
  engagements: readonly Engagement[],
  termsOf: (engagement: Engagement) => readonly string[],
): UserOverlaps {
  const ids = new Map<string, number>();
  const idsOf = (engagement: Engagement): number[] =>
    termsOf(engagement).map((term) => remembered(ids, term, () => ids.size));
  const days = Array.from(
    groupBy(engagements, ({ day }) => day),
    ([day, events]) => dayOf(day, events.map(idsOf)),
  );
  const weeks = Array.from({ length: WEEKS }, (): number[] => []);
  const [within, across]: [number[], number[]] = [[], []];
  const held = new Float64Array(ids.size);
  const overlapWithHeld = ({ terms, shares }: Day): number =>
    terms.reduce((sum, term, place) => sum + (held[term] ?? 0) * (shares[place] ?? 0), 0);
  for (const [place, first] of days.entries()) {
    for (const [index, term] of first.terms.entries()) held[term] = at(first.shares, index);
    for (const second of days.slice(place + 1, place + 1 + 7 * WEEKS)) {
      weeks[Math.ceil((second.day - first.day) / 7) - 1]?.push(overlapWithHeld(second));
    }
    const next = days[place + 1];
    if (first.within !== undefined && next?.within !== undefined) {
      within.push((first.within + next.within) / 2);
      across.push(overlapWithHeld(next));
    }
    for (const term of first.terms) held[term] = 0;
  }
  const near = at(weeks, 0);
  return {
    lasting: meansOf(near, weeks.slice(FIRST_FAR_WEEK - 1).flat()),
    byWeek: weeks.map((far) => meansOf(near, far)),
    turnover: meansOf(within, across),
  };
}
