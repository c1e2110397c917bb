import { groupBy } from '../../src/base/collections.js';
import type { Engagement } from './interests.js';

const MOST_CATEGORIES = 6;
const MOST_PERIODS = 26;

/** One user's commonest categories over time. */
export interface InterestTimeline {
  events: number;
  /** A week, or several where the timeline is long. */
  periodDays: number;
  /** For each period with an event: its first day, counted from the user's first, and the category's share of it. */
  categories: { category: string; shares: { day: number; share: number }[] }[];
}

export function timelineOf(engagements: readonly Engagement[]): InterestTimeline {
  const first = engagements[0]?.day ?? 0;
  const span = (engagements.at(-1)?.day ?? first) - first + 1;
  const periodDays = 7 * Math.ceil(span / (7 * MOST_PERIODS));
  const periods = [...groupBy(engagements, ({ day }) => periodDays * Math.floor((day - first) / periodDays))];
  const commonest = [...groupBy(engagements, ({ category }) => category)]
    .sort(([, a], [, b]) => b.length - a.length)
    .slice(0, MOST_CATEGORIES);
  return {
    events: engagements.length,
    periodDays,
    categories: commonest.map(([category]) => ({
      category,
      shares: periods.map(([day, events]) => ({
        day,
        share: events.filter((event) => event.category === category).length / events.length,
      })),
    })),
  };
}
