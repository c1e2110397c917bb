import { at } from '../base/collections.js';
import { ranked } from '../base/ranked.js';

const SATURATION = 1.2;
const LENGTH_WEIGHT = 0.75;

/** Okapi BM25 over documents that are added one at a time. Scores rest only on the documents added so far. */
interface Bm25 {
  readonly size: number;
  add(words: readonly string[]): void;
  /**
   * A score for each document from `from` up to but not including `to`, in the order added. One that shares no word
   * with the query has 0. Words are weighed over all documents, whatever the range.
   */
  scores(query: readonly string[], from?: number, to?: number): Float64Array;
}

/** Where in a word's postings the first document at or after this one is. */
function placeOf(document: number, list: readonly number[]): number {
  let [low, high] = [0, list.length / 2];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((list[2 * middle] as number) < document) low = middle + 1;
    else high = middle;
  }
  return 2 * low;
}

export function createBm25(): Bm25 {
  /** For each word: document, count, document, count. */
  const postings = new Map<string, number[]>();
  const lengths: number[] = [];
  let totalLength = 0;
  return {
    get size() {
      return lengths.length;
    },
    add(words) {
      const document = lengths.length;
      lengths.push(words.length);
      totalLength += words.length;
      for (const word of words) {
        const list = postings.get(word);
        if (!list) postings.set(word, [document, 1]);
        else if (list[list.length - 2] === document) list[list.length - 1] = (list[list.length - 1] as number) + 1;
        else list.push(document, 1);
      }
    },
    scores(query, from = 0, to = lengths.length) {
      const scores = new Float64Array(to - from);
      const perWord = (SATURATION * LENGTH_WEIGHT * lengths.length) / totalLength;
      const fixed = SATURATION * (1 - LENGTH_WEIGHT);
      for (const word of new Set(query)) {
        const list = postings.get(word) ?? [];
        const found = list.length / 2;
        const weight = (SATURATION + 1) * Math.log(1 + (lengths.length - found + 0.5) / (found + 0.5));
        for (let place = placeOf(from, list), end = placeOf(to, list); place < end; place += 2) {
          const document = list[place] as number;
          const count = list[place + 1] as number;
          const gain = (weight * count) / (count + fixed + perWord * (lengths[document] as number));
          scores[document - from] = (scores[document - from] as number) + gain;
        }
      }
      return scores;
    },
  };
}

/** The places of the `count` highest scores, best first. Of equal scores, the later place wins. */
export function topPlaces(scores: ArrayLike<number>, count: number): number[] {
  const bar = count > 0 && scores.length >= count ? ranked(scores, scores.length - count) : Number.NEGATIVE_INFINITY;
  const above: number[] = [];
  const level: number[] = [];
  for (let place = scores.length - 1; place >= 0; place--) {
    const score = scores[place] as number;
    if (score > bar) above.push(place);
    else if (score === bar && level.length < count) level.push(place);
  }
  return [...above.sort((a, b) => at(scores, b) - at(scores, a)), ...level].slice(0, count);
}

export function dot(a: Float32Array, b: Float32Array): number {
  let total = 0;
  for (let place = 0; place < a.length; place++) total += (a[place] as number) * (b[place] as number);
  return total;
}
