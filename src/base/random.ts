import { hash } from 'node:crypto';
import { at } from './collections.js';

export const DEFAULT_SEED = 42;

/** Gives numbers in [0, 1). */
export type Random = () => number;

/** A quick generator (sfc32), seeded by its parts. */
export function seeded(...parts: readonly (string | number)[]): Random {
  // As text, since a buffer takes longer to make than the hash.
  const digest = hash('sha256', JSON.stringify(parts));
  const word = (place: number): number => Number.parseInt(digest.slice(8 * place, 8 * place + 8), 16) | 0;
  let a = word(0);
  let b = word(1);
  let c = word(2);
  let d = word(3);
  return () => {
    const next = (((a + b) | 0) + d) | 0;
    d = (d + 1) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + next) | 0;
    return (next >>> 0) / 2 ** 32;
  };
}

export function pick<T>(items: readonly T[], random: Random): T {
  if (items.length === 0) throw new RangeError('There is nothing to pick from.');
  return items[Math.floor(random() * items.length)] as T;
}

/** A whole number from `low` to `high`, both included. */
export function between(low: number, high: number, random: Random): number {
  return low + Math.floor(random() * (high - low + 1));
}

/** The first `count` of a shuffle, so that a larger sample holds a smaller one. All of them, if there are fewer. */
export function drawn<T>(items: readonly T[], count: number, random: Random): T[] {
  const pool = [...items];
  for (let place = 0; place < Math.min(count, pool.length); place++) {
    const other = place + Math.floor(random() * (pool.length - place));
    [pool[place], pool[other]] = [at(pool, other), at(pool, place)];
  }
  return pool.slice(0, count);
}
