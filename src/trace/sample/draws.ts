import { at, sumBy } from '../../base/collections.js';
import type { Random } from '../../base/random.js';
import { logistic } from '../scale.js';

export function normal(random: Random): number {
  return Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
}

/** A whole number of at least 1, log-normal around `median`. */
export function around(median: number, spread: number, random: Random): number {
  return Math.max(1, Math.round(median * Math.exp(spread * normal(random))));
}

export function happens(logOdds: number, random: Random): boolean {
  return random() < logistic(logOdds);
}

export function weighted<T>(items: readonly T[], weightOf: (item: T) => number, random: Random): T {
  let left = random() * sumBy(items, weightOf);
  for (const item of items) {
    left -= weightOf(item);
    if (left < 0) return item;
  }
  return at(items, items.length - 1);
}
