import type { Vocabulary } from './vocabulary.js';

const PLACE_BITS = 13;
/** A rank has 18 bits, so a rank and a place fit one integer, and the lowest such is the next to merge. */
export const MOST_BYTES = 2 ** PLACE_BITS;
const PAIR_BITS = 16;
const NEVER = 2 ** 31 - 1;

/** Byte-pair encoding: counts the tokens in the first bytes of a buffer, by joining the neighbours that rank lowest. */
export function mergeCounter({ rankOf }: Vocabulary, bytes: Uint8Array): (length: number) => number {
  // By the place where a part starts.
  const next = new Int32Array(MOST_BYTES + 1);
  const previous = new Int32Array(MOST_BYTES + 1);
  /** A tree of minimums. Its leaves are each part's merge with the next. Chinese has long pieces, too long to search. */
  const lowest = new Int32Array(2 * MOST_BYTES);

  const tokens = new Int32Array(MOST_BYTES + 1);
  /** Two tokens and their joint rank, for the pairs met lately. A byte stands as -1 less its value. */
  const pairs = new Int32Array(4 << PAIR_BITS);

  function mergeOf(start: number, middle: number, end: number): number {
    const left = tokens[start] as number;
    const right = tokens[middle] as number;
    const slot = 4 * (Math.imul(Math.imul(left, 0x85ebca6b) ^ right, 0x9e3779b1) >>> (32 - PAIR_BITS));
    if (pairs[slot] !== left || pairs[slot + 1] !== right) {
      pairs[slot] = left;
      pairs[slot + 1] = right;
      pairs[slot + 2] = rankOf(bytes, start, end);
    }
    const rank = pairs[slot + 2] as number;
    return rank < 0 ? NEVER : (rank << PLACE_BITS) | start;
  }

  function update(leaf: number, merge: number): void {
    for (let node = leaf, least = merge; node > 0; node >>= 1) {
      lowest[node] = least;
      // The lesser of the two, with no branch to mispredict.
      const lead = (lowest[node ^ 1] as number) - least;
      least += lead & (lead >> 31);
    }
  }

  return (length) => {
    for (let place = 0; place < length; place++) tokens[place] = ~(bytes[place] as number);
    for (let place = 0; place < length; place++) {
      next[place] = place + 1;
      previous[place] = place - 1;
      lowest[length + place] = place + 1 < length ? mergeOf(place, place + 1, place + 2) : NEVER;
    }
    for (let node = length - 1; node > 0; node--)
      lowest[node] = Math.min(lowest[2 * node] as number, lowest[2 * node + 1] as number);
    let parts = length;
    for (; lowest[1] !== NEVER; parts--) {
      const start = (lowest[1] as number) & (MOST_BYTES - 1);
      const joined = next[start] as number;
      const end = next[joined] as number;
      tokens[start] = (lowest[1] as number) >> PLACE_BITS;
      next[start] = end;
      previous[end] = start;
      update(length + joined, NEVER);
      update(length + start, end < length ? mergeOf(start, end, next[end] as number) : NEVER);
      if (start > 0) update(length + (previous[start] as number), mergeOf(previous[start] as number, start, end));
    }
    return parts;
  };
}
