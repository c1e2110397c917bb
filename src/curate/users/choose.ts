import { at, sumBy } from '../../base/collections.js';
import { InputError } from '../../base/errors.js';
import { seeded } from '../../base/random.js';
import { counted } from '../../base/strings.js';
import type { Database } from '../../store/database.js';
import type { Taxonomy } from '../../trace/taxonomy.js';
import { type Feature, GROUPS, type Group, userFeatures } from './features.js';
import { type Cluster, clustersOf } from './k-means.js';

/** How the chosen users compare with all users. `weighted` counts each as the size of their cluster. */
export interface Match {
  population: number;
  /** How far the means of a group's features are from the population's, in its standard deviations. */
  groups: { group: Group; features: number; chosen: number; weighted: number; random: number }[];
  /** The means themselves, for the features that are no one's text. */
  features: { name: string; population: number | null; chosen: number | null; weighted: number | null }[];
}

function meanOf(values: readonly (number | null)[], members?: readonly Cluster[]): number | null {
  const known = (members ?? values.map((_, nearest) => ({ nearest, size: 1 }))).filter(
    ({ nearest }) => values[nearest] !== null,
  );
  return known.length
    ? sumBy(known, ({ nearest, size }) => size * (values[nearest] ?? 0)) / sumBy(known, ({ size }) => size)
    : null;
}

const varianceOf = (centred: readonly number[]): number => sumBy(centred, (value) => value ** 2) / centred.length;

/** Centred, with an unknown at the mean. Shares keep their sizes, so that a rare term does not count as much as a common one. */
function axisOf({ values, scale }: Feature): number[] {
  const shaped = values.map((value) => (value !== null && scale === 'count' ? Math.asinh(value) : value));
  const mean = meanOf(shaped) ?? 0;
  const centred = shaped.map((value) => (value === null ? 0 : value - mean));
  const spread = Math.sqrt(varianceOf(centred));
  if (spread < 1e-9) return [];
  return scale === 'share' ? centred : centred.map((value) => value / spread);
}

/** A group's axes, scaled so that their variances add up to 1: each group then counts the same. */
function axesOf(features: readonly Feature[]): number[][] {
  const axes = features.map(axisOf).filter((axis) => axis.length > 0);
  const spread = Math.sqrt(sumBy(axes, varianceOf));
  return axes.map((axis) => axis.map((value) => value / spread));
}

function gapOf(axes: readonly number[][], members: readonly Cluster[]): number {
  return Math.sqrt(sumBy(axes, (axis) => (meanOf(axis, members) ?? 0) ** 2));
}

/** Picks the user nearest each centre of `count` clusters. */
export async function chooseUsers(
  db: Database,
  taxonomy: Taxonomy,
  count: number,
  seed: number,
): Promise<{ chosen: { user: string; represents: number }[]; match: Match }> {
  const { users, features } = await userFeatures(db, taxonomy);
  if (count > users.length)
    throw new InputError(`--users ${count} is more than the data's ${counted(users.length, 'user')}. Ask for fewer.`);
  const groups = GROUPS.map((group) => ({
    group,
    axes: axesOf(features.filter((feature) => feature.group === group)),
  })).filter(({ axes }) => axes.length > 0);
  const all = groups.flatMap(({ axes }) => axes);
  const points = users.map((_, user) => Float64Array.from(all, (axis) => at(axis, user)));
  const clusters = clustersOf(points, count, seeded('clusters', seed));
  const unweighted = clusters.map(({ nearest }) => ({ nearest, size: 1 }));
  // The root mean square gap of a simple random sample, when the variances add up to 1.
  const random = Math.sqrt((users.length - count) / Math.max(1, users.length - 1) / count);
  return {
    chosen: clusters.map(({ nearest, size }) => ({ user: at(users, nearest), represents: size })),
    match: {
      population: users.length,
      groups: groups.map(({ group, axes }) => ({
        group,
        features: axes.length,
        chosen: gapOf(axes, unweighted),
        weighted: gapOf(axes, clusters),
        random,
      })),
      features: features
        .filter((feature): feature is Feature & { name: string } => feature.name !== undefined)
        .map(({ name, values }) => ({
          name,
          population: meanOf(values),
          chosen: meanOf(values, unweighted),
          weighted: meanOf(values, clusters),
        }))
        .filter(({ population }) => population !== null),
    },
  };
}
