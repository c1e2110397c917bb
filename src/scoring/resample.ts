import { quantileSorted, sampleStandardDeviation } from 'simple-statistics';
import { at } from '../base/collections.js';
import { seeded } from '../base/random.js';
import { ALPHA, type Difference, type Estimate, inKeyOrder, MIN_CLUSTERS, steady, tTest } from './inference.js';
import { studentCritical, studentTail } from './student.js';

/**
 * By id: what a statistic needs of each user, persona or task. The statistic runs once for each draw, so sum a
 * cluster's rows beforehand where that is possible. For a mean or a ratio of sums, `measure.ts` needs no draws.
 */
type Clusters<T> = ReadonlyMap<string, T>;

/** A sample may hold a cluster more than once. Null, NaN and infinity all mean undefined. */
type Statistic<T> = (sample: readonly T[]) => number | null;

const DRAWS = 1000;

/** Seeded samples of whole clusters, with replacement. */
export function* resamples<T>(clusters: Clusters<T>, draws = DRAWS): Generator<T[]> {
  const whole = wholeOf(clusters);
  const random = seeded('resample', whole.length);
  for (let draw = 0; draw < draws; draw++) yield whole.map(() => at(whole, Math.floor(random() * whole.length)));
}

/** Any statistic with its 95% interval, by the cluster bootstrap. */
export function estimateOf<T>(clusters: Clusters<T>, statistic: Statistic<T>, draws = DRAWS): Estimate {
  return estimatesOf(clusters, (sample) => ({ only: statistic(sample) }), draws).only;
}

/** Several statistics from the same draws. */
export function estimatesOf<T, K extends string>(
  clusters: Clusters<T>,
  statistics: (sample: readonly T[]) => Readonly<Record<K, number | null>>,
  draws = DRAWS,
): Record<K, Estimate> {
  const whole = statistics(wholeOf(clusters));
  const drawn = clusters.size < MIN_CLUSTERS ? [] : Array.from(resamples(clusters, draws), statistics);
  const entries = (Object.keys(whole) as K[]).map((key) => {
    const value = defined(whole[key]);
    const values = value === null ? undefined : usable(drawn.map((draw) => draw[key]));
    return [key, { value, interval: values ? percentiles(values, clusters.size) : null, clusters: clusters.size }];
  });
  return Object.fromEntries(entries);
}

/** `first` less `second`, both on the same draws. Pass a family of these to `corrected`. */
export function differenceOf<T>(
  clusters: Clusters<T>,
  first: Statistic<T>,
  second: Statistic<T>,
  draws = DRAWS,
): Difference {
  const gap: Statistic<T> = (sample) => (first(sample) ?? Number.NaN) - (second(sample) ?? Number.NaN);
  const { size } = clusters;
  const values = size < MIN_CLUSTERS ? undefined : usable(Array.from(resamples(clusters, draws), gap));
  const error = values && sampleStandardDeviation(values) * Math.sqrt(size / (size - 1));
  return tTest(defined(gap(wholeOf(clusters))), size, error);
}

function wholeOf<T>(clusters: Clusters<T>): T[] {
  return inKeyOrder(clusters).map(([, cluster]) => cluster);
}

function defined(value: number | null): number | null {
  return value !== null && Number.isFinite(value) ? steady(value) : null;
}

/** Sorted, or nothing where so many draws are undefined that the rest would mislead. */
function usable(draws: readonly (number | null)[]): number[] | undefined {
  const values = draws.filter((value): value is number => Number.isFinite(value));
  return values.length > draws.length * (1 - ALPHA) ? values.sort((a, b) => a - b) : undefined;
}

/** Plain percentiles are too narrow for few clusters, so they are expanded to what Student's t would give. */
function percentiles(sorted: number[], clusters: number): [number, number] {
  const reach = studentCritical(ALPHA, clusters - 1) * Math.sqrt(clusters / (clusters - 1));
  const tail = studentTail(reach, 1e4) / 2;
  return [steady(quantileSorted(sorted, tail)), steady(quantileSorted(sorted, 1 - tail))];
}
