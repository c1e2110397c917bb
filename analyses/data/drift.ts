import { mean, median } from 'simple-statistics';
import { groupBy, remembered, sumBy } from '../../src/base/collections.js';
import type { Feedback } from '../../src/base/feedback.js';
import { seeded } from '../../src/base/random.js';
import { type Difference, type Estimate, MIN_CLUSTERS, steady, tTest } from '../../src/scoring/inference.js';
import { contrast, type Measure, meanOf, withInterval } from '../../src/scoring/measure.js';
import { type About, aboutOf } from './about.js';
import { GAPS, LAGS, readingsOf } from './day-pairs.js';
import { FADINGS, type Fading, fadingOf, lossOf, type UserFading, userFading } from './fading.js';
import { type InterestTimeline, timelineOf } from './interest-timeline.js';
import { eachUsersInterests, type InterestReader, type Scope, type Sources } from './interests.js';

export const DEFAULT_SIZE = 5;
const SIZES = [1, 2, 3, 5, 10, 20];

/** A mean of users' means, from 0 (the same interests) to 1 (none shared), with the pairs of days behind it. */
export interface Drift extends Estimate {
  pairs: number;
}

export interface DataDrift extends Fading {
  data: About;
  sources: Sources;
  /** The median number of engaged events on an active day. */
  eventsPerDay: number;
  /** Of the user with the most engaged events. */
  timeline: InterestTimeline;
  /** The paper's 1 − Jaccard, between each active day and the next: on categories and keywords together, and on each apart. */
  drift: Drift;
  categories: Drift;
  keywords: Drift;
  /** What the same pairs of days give with their events dealt at random between them: drift with no change. */
  shuffled: Drift;
  /** `drift` less `shuffled`. */
  excess: Difference;
  /** The excess between days exactly so far apart, which shows change too slow for adjacent days. */
  apart: (Difference & { days: number; pairs: number })[];
  /** With `size` events drawn from each day, where both days have so many. */
  matched: (Drift & { size: number })[];
  byGap: (Drift & { gap: string })[];
  /** Each user's `drift`, from the lowest up. */
  perUser: number[];
}

export interface DriftStudy extends DataDrift {
  study: 'drift';
  /** The matched size that is compared. */
  size: number;
  against?: DataDrift;
  /** This dataset less the other. */
  difference?: Record<'drift' | 'matched' | 'excess' | keyof typeof FADINGS, Difference>;
}

interface DriftSettings {
  size: number;
  seed: number;
}

interface UserMean {
  user: string;
  value: number;
  pairs: number;
}

/** A dataset's figures, with the users' means that a comparison needs. */
export interface MeasuredDrift {
  figures: DataDrift;
  fadings: readonly UserFading[];
  means(reading: string): readonly UserMean[];
}

function measureOf(means: readonly UserMean[], side = '', max?: number): Measure | null {
  return meanOf(means, { cluster: ({ user }) => side + user, value: ({ value }) => value, max });
}

export async function measureDrift(
  scope: Scope,
  read: InterestReader,
  { size, seed }: DriftSettings,
  feedback: Feedback = {},
): Promise<MeasuredDrift> {
  const sizes = [...new Set([...SIZES, size])].sort((a, b) => a - b);
  const byReading = new Map<string, UserMean[]>();
  const daySizes: number[] = [];
  const fadings: UserFading[] = [];
  let timeline = timelineOf([]);
  const sources = await eachUsersInterests(scope, read, feedback, (user, engagements) => {
    fadings.push(userFading(user, engagements));
    if (engagements.length > timeline.events) timeline = timelineOf(engagements);
    for (const events of groupBy(engagements, ({ day }) => day).values()) daySizes.push(events.length);
    const readings = new Map(
      Array.from(readingsOf(engagements, sizes, seeded('drift', seed, user)), ([name, values]) => [
        name,
        { user, value: mean(values), pairs: values.length },
      ]),
    );
    for (const [name, reading] of readings) remembered(byReading, name, () => []).push(reading);
  });
  const means = (reading: string): UserMean[] => byReading.get(reading) ?? [];
  const driftOf = (reading: string): Drift => ({
    ...withInterval(measureOf(means(reading), '', 1)),
    pairs: sumBy(means(reading), ({ pairs }) => pairs),
  });
  const excessOf = (reading: string): Difference =>
    contrast(measureOf(means(reading)), measureOf(means(`${reading}, shuffled`)));
  const figures = {
    data: aboutOf(scope),
    sources,
    eventsPerDay: median(daySizes),
    ...fadingOf(fadings),
    timeline,
    drift: driftOf('drift'),
    categories: driftOf('categories'),
    keywords: driftOf('keywords'),
    shuffled: driftOf('drift, shuffled'),
    excess: excessOf('drift'),
    apart: LAGS.map((days) => ({ days, ...excessOf(`${days} apart`), pairs: driftOf(`${days} apart`).pairs })),
    matched: sizes.map((each) => ({ size: each, ...driftOf(`size ${each}`) })),
    byGap: GAPS.map(({ gap }) => ({ gap, ...driftOf(gap) })),
    perUser: means('drift')
      .map(({ value }) => steady(value))
      .sort((a, b) => a - b),
  };
  return { figures, fadings, means };
}

/** Two datasets hold different people, even under the same ids, so they are compared unpaired. */
export function driftStudy(own: MeasuredDrift, other: MeasuredDrift | undefined, size: number): DriftStudy {
  if (!other) return { study: 'drift', size, ...own.figures };
  const gap = (reading: string): Difference =>
    contrast(measureOf(own.means(reading), 'own '), measureOf(other.means(reading), 'other '));
  const lossGap = (key: keyof typeof FADINGS): Difference => {
    const found = contrast(lossOf(own.fadings, FADINGS[key], 'own '), lossOf(other.fadings, FADINGS[key], 'other '));
    const clusters = Math.min(own.figures[key].clusters, other.figures[key].clusters);
    return clusters < MIN_CLUSTERS ? tTest(found.value, clusters) : found;
  };
  const difference = {
    lasting: lossGap('lasting'),
    lastingKeywords: lossGap('lastingKeywords'),
    turnover: lossGap('turnover'),
    drift: gap('drift'),
    matched: gap(`size ${size}`),
    excess: gap('drift, excess'),
  };
  return { study: 'drift', size, ...own.figures, against: other.figures, difference };
}
