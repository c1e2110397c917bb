/** Byte-pair encoding is quadratic in a run of like characters, so a longer stretch is counted in pieces. */
const LONGEST_RUN = 512;
const LONGEST_KEPT_WORD = 48;
const MOST_KEPT_WORDS = 500_000;

// Lookbehind keeps the search linear: a match can start only where a run does.
const LONG_RUN = new RegExp(
  ['[\\p{L}\\p{M}]', '\\s', '[^\\s\\p{L}\\p{N}]'].map((kind) => `(?<!${kind})${kind}{${LONGEST_RUN},}`).join('|'),
  'gu',
);
const RUN_PIECE = new RegExp(`[^]{1,${LONGEST_RUN}}`, 'gu');

/**
 * Speeds up a tiktoken encoding by remembering words. Its tokens never join a space to a visible character before it,
 * so a text's count is exactly the sum over the pieces cut there.
 */
export function wordCounter(encode: (text: string) => number): (text: string) => number {
  const known = new Map<string, number>();

  function countWord(word: string): number {
    if (word.length > LONGEST_KEPT_WORD) return word.length > LONGEST_RUN ? countLong(word, encode) : encode(word);
    let count = known.get(word);
    if (count === undefined) {
      if (known.size >= MOST_KEPT_WORDS) known.clear();
      count = encode(word);
      // A slice would keep its whole source text alive.
      known.set(Buffer.from(word).toString(), count);
    }
    return count;
  }

  return (text) => {
    let total = 0;
    let start = 0;
    for (let space = text.indexOf(' ', 1); space > 0; space = text.indexOf(' ', space + 1)) {
      const before = text.charCodeAt(space - 1);
      if (before > 32 && (before < 0x85 || !/[\s\u0085]/.test(text.charAt(space - 1)))) {
        total += countWord(text.slice(start, space));
        start = space;
      }
    }
    return start < text.length ? total + countWord(text.slice(start)) : total;
  };
}

/** Each cut is charged two tokens, so the count errs high and a budget still holds. */
function countLong(text: string, encode: (text: string) => number): number {
  let total = 0;
  let start = 0;
  const pieces = new Map<string, number>();
  for (const run of text.matchAll(LONG_RUN)) {
    total += encode(text.slice(start, run.index)) + 2;
    for (const [piece] of run[0].matchAll(RUN_PIECE)) {
      const count = pieces.get(piece) ?? encode(piece);
      pieces.set(piece, count);
      total += count + 2;
    }
    start = run.index + run[0].length;
  }
  return total + encode(text.slice(start));
}
