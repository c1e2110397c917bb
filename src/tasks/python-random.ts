import { at } from '../base/collections.js';

/** The parts of Python's `random` that the official protocol draws with. They give the same numbers, draw for draw. */
export interface PythonRandom {
  random(): number;
  /** `randint(0, limit - 1)`. */
  below(limit: number): number;
  shuffle(items: unknown[]): void;
  sample<T>(items: readonly T[], count: number): T[];
}

const SIZE = 624;

/** MT19937's `init_by_array`, on the seed's 32-bit words. */
function seedState(seed: number): Uint32Array {
  const key = seed < 2 ** 32 ? [seed] : [seed % 2 ** 32, Math.floor(seed / 2 ** 32)];
  const state = new Uint32Array(SIZE);
  const stir = (place: number, factor: number): number => {
    const previous = at(state, place - 1);
    return Math.imul(previous ^ (previous >>> 30), factor);
  };
  state[0] = 19650218;
  for (let place = 1; place < SIZE; place++) state[place] = stir(place, 1812433253) + place;
  let place = 1;
  const mix = (factor: number, added: number): void => {
    state[place] = (at(state, place) ^ stir(place, factor)) + added;
    if (++place < SIZE) return;
    state[0] = at(state, SIZE - 1);
    place = 1;
  };
  for (let step = 0; step < SIZE; step++) mix(1664525, at(key, step % key.length) + (step % key.length));
  for (let step = 1; step < SIZE; step++) mix(1566083941, -place);
  state[0] = 0x80000000;
  return state;
}

function twist(state: Uint32Array): void {
  for (let place = 0; place < SIZE; place++) {
    const joined = (at(state, place) & 0x80000000) | (at(state, (place + 1) % SIZE) & 0x7fffffff);
    state[place] = at(state, (place + 397) % SIZE) ^ (joined >>> 1) ^ (joined & 1 ? 0x9908b0df : 0);
  }
}

export function pythonRandom(seed: number): PythonRandom {
  const state = seedState(Math.abs(seed));
  let used = SIZE;

  function nextWord(): number {
    if (used === SIZE) {
      twist(state);
      used = 0;
    }
    let word = at(state, used++);
    word ^= word >>> 11;
    word ^= (word << 7) & 0x9d2c5680;
    word ^= (word << 15) & 0xefc60000;
    return (word ^ (word >>> 18)) >>> 0;
  }

  function below(limit: number): number {
    for (;;) {
      const drawn = nextWord() >>> Math.clz32(limit);
      if (drawn < limit) return drawn;
    }
  }

  return {
    below,
    random: () => ((nextWord() >>> 5) * 2 ** 26 + (nextWord() >>> 6)) / 2 ** 53,
    shuffle(items) {
      for (let place = items.length - 1; place > 0; place--) {
        const other = below(place + 1);
        [items[place], items[other]] = [items[other], items[place]];
      }
    },
    sample(items, count) {
      // Python keeps a pool where that takes less memory than a set would, and the two draw differently.
      const setSize = 21 + (count > 5 ? 4 ** Math.ceil(Math.log(count * 3) / Math.log(4)) : 0);
      if (items.length > setSize) {
        const chosen = new Set<number>();
        while (chosen.size < count) chosen.add(below(items.length));
        return [...chosen].map((place) => at(items, place));
      }
      const pool = [...items];
      return Array.from({ length: count }, (_, taken) => {
        const place = below(pool.length - taken);
        const item = at(pool, place);
        pool[place] = at(pool, pool.length - taken - 1);
        return item;
      });
    },
  };
}
