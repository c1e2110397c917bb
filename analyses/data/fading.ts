// The figures of drift that a day's size does not move, over many users.

import { sumBy } from '../../src/base/collections.js';
import { type Difference, MIN_CLUSTERS, steady, tTest } from '../../src/scoring/inference.js';
import { contrast, type Measure, ratioOf, sumOf } from '../../src/scoring/measure.js';
import type { Engagement } from './interests.js';
import { type Overlaps, overlapsOf, type UserOverlaps, WEEKS } from './overlap.js';

/** Less drift than this is not worth the name. */
export const DRIFT_MARGIN = 0.1;

/** Each is a share of the overlap that is lost: 0 for none, and 1 for all. Chance can take it below 0. */
export interface Fading {
  /** From days up to a week apart to days 5 to 8 weeks apart. */
  lasting: Difference & { finding: 'drifting' | 'steady' | 'unclear' | 'untested' };
  /** The same on keywords alone, for setting data that has categories beside data that has none. */
  lastingKeywords: Difference;
  /** From days up to a week apart to days in this week apart. */
  byWeek: (Difference & { week: number })[];
  /** From two events of one day to events of one active day and the next. A day's binge raises it, as drift does. */
  turnover: Difference;
}

export interface UserFading {
  user: string;
  all: UserOverlaps;
  keywords: UserOverlaps;
}

export const FADINGS = {
  lasting: ({ all }) => all.lasting,
  lastingKeywords: ({ keywords }) => keywords.lasting,
  turnover: ({ all }) => all.turnover,
} satisfies Record<string, Reading>;

type Reading = (user: UserFading) => Overlaps | undefined;

export function userFading(user: string, engagements: readonly Engagement[]): UserFading {
  return {
    user,
    all: overlapsOf(engagements, ({ category, keywords }) => [`#${category}`, ...keywords.map((word) => ` ${word}`)]),
    keywords: overlapsOf(engagements, ({ keywords }) => keywords),
  };
}

/** A ratio of sums, since one quiet user's own ratio is biased, and often undefined. `side` keeps datasets unpaired. */
export function lossOf(users: readonly UserFading[], read: Reading, side = ''): Measure | null {
  const known = users.flatMap((each) => {
    const overlaps = read(each);
    return overlaps ? [{ user: each.user, ...overlaps }] : [];
  });
  return ratioOf(known, {
    cluster: ({ user }) => side + user,
    top: ({ near, far }) => near - far,
    bottom: ({ near }) => near,
  });
}

function againstNone(users: readonly UserFading[], read: Reading): Difference {
  const loss = lossOf(users, read);
  if (!loss) return tTest(null, 0);
  // With a handful of users whose interests ever recur, the rest add no evidence.
  const recurring = sumBy(users, (user) => Number((read(user)?.near ?? 0) + (read(user)?.far ?? 0) > 0));
  const tested = contrast(loss, sumOf([[0, loss]]));
  if (!tested.interval || recurring < MIN_CLUSTERS) return tTest(steady(loss.value), recurring);
  return { ...tested, clusters: recurring, interval: [tested.interval[0], Math.min(1, tested.interval[1])] };
}

function findingOf({ interval }: Difference): Fading['lasting']['finding'] {
  if (!interval) return 'untested';
  if (interval[1] < DRIFT_MARGIN) return 'steady';
  return interval[0] > 0 ? 'drifting' : 'unclear';
}

export function fadingOf(users: readonly UserFading[]): Fading {
  const lasting = againstNone(users, FADINGS.lasting);
  return {
    lasting: { ...lasting, finding: findingOf(lasting) },
    lastingKeywords: againstNone(users, FADINGS.lastingKeywords),
    byWeek: Array.from({ length: WEEKS }, (_, place) => ({
      week: place + 1,
      ...againstNone(users, ({ all }) => all.byWeek[place]),
    })),
    turnover: againstNone(users, FADINGS.turnover),
  };
}
