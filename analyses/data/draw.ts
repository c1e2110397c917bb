import { at } from '../../src/base/collections.js';
import type { Random } from '../../src/base/random.js';

/** `count` of the items, without replacement and in random order. */
export function drawn<T>(items: readonly T[], count: number, random: Random): T[] {
  const pool = [...items];
  for (let place = 0; place < count; place++) {
    const other = place + Math.floor(random() * (pool.length - place));
    const item = at(pool, other);
    pool[other] = at(pool, place);
    pool[place] = item;
  }
  return pool.slice(0, count);
}
