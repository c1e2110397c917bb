// How alike two sides are, from 0 to 100, feature by feature. People against people show how high it can go.
import { groupBy, sumBy } from '../base/collections.js';
import type { Measure } from '../scoring/measure.js';
import { type Family, FEATURE_NAMES, type FeatureName, featureOf, STYLE_FAMILIES } from './features.js';
import { type ClusterSums, linearised } from './gaps.js';
import { halvesOf } from './sides.js';
import type { Study } from './study.js';

const SPLITS = 20;

/** Between two shares under this, the ratio is mostly chance. */
const RARE = 0.01;

const areRare = (name: FeatureName, real: number, simulated: number): boolean =>
  Math.max(real, simulated) <= (featureOf(name).isShare ? RARE : 0);

/** The User-Sim Index's score of one feature. What is rare on both sides counts as alike. */
export const likenessOf = (name: FeatureName, real: number, simulated: number): number =>
  areRare(name, real, simulated) ? 100 : (200 * Math.min(real, simulated)) / (real + simulated);

/** Each family weighs the same, and so does each feature within one. */
export function sharesOf(names: readonly FeatureName[], family?: Family): [FeatureName, number][] {
  const wanted: readonly Family[] = family ? [family] : STYLE_FAMILIES;
  const families = groupBy(
    names.filter((name) => wanted.includes(featureOf(name).family)),
    (name) => featureOf(name).family,
  );
  return [...families.values()].flatMap((own) =>
    own.map((name): [FeatureName, number] => [name, 1 / own.length / families.size]),
  );
}

/** The features that both sides show. */
export const comparedIn = ({ features }: Study): FeatureName[] =>
  FEATURE_NAMES.filter((name) => features[name]?.real && features[name].simulated);

export function likenessMeasure(study: Study, family?: Family): Measure | null {
  const parts = sharesOf(comparedIn(study), family).flatMap(([name, share]) => {
    const { real, simulated } = study.features[name] ?? {};
    if (!real || !simulated) return [];
    const [theirs, ours] = [real.measure.value, simulated.measure.value];
    const slope = areRare(name, theirs, ours) ? 0 : ((ours < theirs ? 200 : -200) * share) / (theirs + ours) ** 2;
    const moves: [number, Measure][] = [
      [slope * theirs, simulated.measure],
      [-slope * ours, real.measure],
    ];
    return [{ value: share * likenessOf(name, theirs, ours), moves }];
  });
  return parts.length === 0
    ? null
    : linearised(
        sumBy(parts, ({ value }) => value),
        parts.flatMap(({ moves }) => moves),
      );
}

/** By feature: the mean likeness of two random halves of the people. */
export function peopleLikeness(people: readonly ClusterSums[]): Partial<Record<FeatureName, number>> {
  const splits = Array.from({ length: SPLITS }, (_, split) => halvesOf(people, split));
  const entries = FEATURE_NAMES.flatMap((name, place) => {
    const figureOf = (half: readonly ClusterSums[]): number =>
      sumBy(half, ({ sums }) => sums[2 * place] ?? 0) / sumBy(half, ({ sums }) => sums[2 * place + 1] ?? 0);
    const scores = splits.flatMap(([first, second]) => {
      const [one, other] = [figureOf(first), figureOf(second)];
      return Number.isNaN(one + other) ? [] : likenessOf(name, one, other);
    });
    return scores.length > 0 ? [[name, sumBy(scores, Number) / scores.length]] : [];
  });
  return Object.fromEntries(entries);
}
