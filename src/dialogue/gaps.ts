// One figure on each side, and whether the gap between them is shown and large enough to matter.
import { gammaln } from 'simple-statistics';
import { remembered, sumBy } from '../base/collections.js';
import { ALPHA, type Interval, MIN_CLUSTERS } from '../scoring/inference.js';
import { errorOf, type Measure, ratioOf, sumOf } from '../scoring/measure.js';
import { studentCritical, studentTail } from '../scoring/student.js';
import { FEATURE_NAMES } from './features.js';
import type { Row } from './sides.js';

/** One side's ratio of sums. */
export interface Level {
  measure: Measure;
  /** The sum below the line, such as a count of turns. */
  size: number;
  clusters: number;
}

export interface Part {
  cluster: string;
  top: number;
  bottom: number;
}

export function levelOf(parts: readonly Part[], isShare: boolean): Level | undefined {
  const counted = parts.filter(({ bottom }) => bottom > 0);
  const measure = ratioOf(counted, {
    cluster: ({ cluster }) => cluster,
    top: ({ top }) => top,
    bottom: ({ bottom }) => bottom,
    max: isShare ? 1 : undefined,
  });
  const clusters = new Set(counted.map(({ cluster }) => cluster)).size;
  return measure ? { measure, size: sumBy(counted, ({ bottom }) => bottom), clusters } : undefined;
}

export interface ClusterSums {
  cluster: string;
  sums: Float64Array;
}

/** Each cluster's tallies, weighed and added up. */
export function sumsOf(rows: readonly Row[]): ClusterSums[] {
  const byCluster = new Map<string, Float64Array>();
  for (const { cluster, weight, tally } of rows) {
    const sums = remembered(byCluster, cluster, () => new Float64Array(2 * FEATURE_NAMES.length));
    for (let place = 0; place < sums.length; place++) (sums[place] as number) += weight * (tally[place] as number);
  }
  return [...byCluster].map(([cluster, sums]) => ({ cluster, sums }));
}

/** `place` is the feature's among all of them. */
export const partsOf = (clusters: readonly ClusterSums[], place: number): Part[] =>
  clusters.map(({ cluster, sums }) => ({ cluster, top: sums[2 * place] ?? 0, bottom: sums[2 * place + 1] ?? 0 }));

/** By cluster: how far a measure moves when it is left out. */
export function shiftsOf({ terms }: Measure): Map<string, number> {
  const shifts = new Map<string, number>();
  for (const { factor, ratio } of terms)
    for (const [cluster, shift] of ratio.shifts) shifts.set(cluster, (shifts.get(cluster) ?? 0) + factor * shift);
  return shifts;
}

/** A function of some measures, given its value and its slope in each. */
export function linearised(value: number, slopes: readonly (readonly [number, Measure])[]): Measure {
  const shifts = shiftsOf(sumOf(slopes));
  return { value, terms: [{ factor: 1, ratio: { value, shifts, support: shifts.size, unseen: 0 } }] };
}

export interface Gap {
  /** Simulated less real. */
  measure: Measure;
  error: number;
  /** 95%. */
  interval: Interval;
  /** Against no gap. */
  p: number;
  /** On the side that has fewer. */
  clusters: number;
}

export function gapWith(measure: Measure, error: number, freedom: number, clusters: number): Gap {
  const { value } = measure;
  const half = studentCritical(ALPHA, freedom) * error;
  const p = value === 0 ? 1 : studentTail(value / error, freedom);
  return { measure, error, interval: [value - half, value + half], p, clusters };
}

/** Nothing where a side has too few clusters. */
export function gapOf(real: Level | undefined, simulated: Level | undefined, isShare: boolean): Gap | undefined {
  const clusters = Math.min(real?.clusters ?? 0, simulated?.clusters ?? 0);
  if (!real || !simulated || clusters < MIN_CLUSTERS) return undefined;
  const measure = sumOf([
    [1, simulated.measure],
    [-1, real.measure],
  ]);
  const { error, freedom } = errorOf(measure);
  // A sample that happened to miss a rare habit is low and also seems sure. So the side that is further from a half is
  // given at least the other's spread, as it would have if the two were alike.
  const spread = ({ measure: { value } }: Level): number => (isShare ? Math.min(value, 1 - value) : value);
  const [low, high] = spread(real) < spread(simulated) ? [real, simulated] : [simulated, real];
  const unseen = (errorOf(high.measure).error ** 2 * high.size) / low.size - errorOf(low.measure).error ** 2;
  const grain = isShare ? Math.hypot(1 / real.size, 1 / simulated.size) : 0;
  const widened = Math.max(grain, Math.sqrt(error ** 2 + Math.max(0, unseen)));
  // Heavy tails leave few degrees of freedom, which the widening has already allowed for.
  return gapWith(measure, widened, Math.min(clusters - 1, Math.max(freedom, MIN_CLUSTERS - 1)), clusters);
}

/** The chance of at least this many in so many tries. */
function binomialTail(count: number, tries: number, chance: number): number {
  let tail = 0;
  for (let hits = count; hits <= tries; hits++) {
    const ways = gammaln(tries + 1) - gammaln(hits + 1) - gammaln(tries - hits + 1);
    tail += Math.exp(ways + hits * Math.log(chance) + (tries - hits) * Math.log1p(-chance));
  }
  return Math.min(1, tail);
}

/** With no people to go by: an exact test that a share is over `allowed`, at the sample size that its clusters imply. */
export function excessOf({ measure, size, clusters }: Level, allowed: number): Gap {
  const { value } = measure;
  const { error, freedom } = errorOf(measure);
  const tries = Math.round(
    error > 0 ? Math.max(clusters, Math.min(size, (value * (1 - value)) / error ** 2)) : clusters,
  );
  const gap = gapWith(measure, Math.max(error, 1 / tries), freedom, clusters);
  return { ...gap, p: binomialTail(Math.round(value * tries), tries, allowed) };
}
