// Lexical diversity, by three measures that depend little on a text's length.

/** All three are taken on texts of at least this many words, which is also MATTR's window. */
export const FEWEST_WORDS = 50;
const DRAWS = 42;

export interface Diversity {
  /** The mean share of distinct words in a moving window. */
  mattr: number;
  /** The expected share of distinct words among 42 drawn without replacement. */
  hdd: number;
  /** Yule's K: 10,000 times the chance that two words are the same one. It falls as diversity rises. */
  yuleK: number;
}

export function diversityOf(words: readonly string[]): Diversity | undefined {
  const { length } = words;
  if (length < FEWEST_WORDS) return undefined;
  const windows = length - FEWEST_WORDS + 1;
  const seen = new Map<string, { count: number; last: number }>();
  let distinct = 0;
  for (const [place, word] of words.entries()) {
    const own = seen.get(word) ?? { count: 0, last: -1 };
    // The windows in which this is the word's first use.
    distinct += Math.max(0, Math.min(place, windows - 1) - Math.max(own.last + 1, place - FEWEST_WORDS + 1) + 1);
    if (own.count++ === 0) seen.set(word, own);
    own.last = place;
  }
  let [drawn, squares] = [0, 0];
  for (const { count } of seen.values()) {
    let missed = 1;
    for (let use = 0; use < count && missed > 0; use++) missed *= (length - DRAWS - use) / (length - use);
    drawn += 1 - missed;
    squares += count * count;
  }
  return {
    mattr: distinct / windows / FEWEST_WORDS,
    hdd: drawn / DRAWS,
    yuleK: (1e4 * (squares - length)) / length ** 2,
  };
}
