import { MOST_BYTES, mergeCounter } from './merging.js';
import { loadVocabulary, type Vocabulary } from './vocabulary.js';

/** A longer run of like characters is counted in parts, so that a piece has a bounded size. */
const LONGEST_RUN = 512;
/** Charged for each such cut, so that the count errs high and a budget still holds. */
const CUT_TOKENS = 2;
const LONGEST_KEPT_PIECE = 24;
const MOST_KEPT_PIECES = 200_000;

const WORD_BITS = 16;
/** Twelve digits of five bits, less one for the mark of a capital. */
const LONGEST_PACKED_WORD = 11;

const NEWLINE = 10;
const SPACE = 32;
const APOSTROPHE = 39;
const UNDERSCORE = 95;
const isLower = (code: number): boolean => code >= 97 && code <= 122;
const isUpper = (code: number): boolean => code >= 65 && code <= 90;
const isDigit = (code: number): boolean => code >= 48 && code <= 57;

function splitterOf({ pattern }: Vocabulary): RegExp {
  const anyCase = (endings: string): string =>
    endings.replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}${letter === 's' ? 'ſ' : ''}]`);
  const source = pattern
    .replace(/\(\?i:([^)]*)\)/g, (_, endings: string) => `(?:${anyCase(endings)})`)
    .replaceAll('\\s', '\\p{White_Space}')
    .replaceAll('\\S', '\\P{White_Space}')
    .replaceAll('+', `{1,${LONGEST_RUN}}`)
    .replaceAll('*', `{0,${LONGEST_RUN}}`);
  return new RegExp(source, 'uy');
}

/** Follows a text's last code. It is beyond ASCII, so a piece that reaches it is left to the pattern. */
const END_MARK = 0xffff;
const KEPT_CODES = 2 ** 15;

/** Gives a text's UTF-16 codes as an array, which is about twice as quick to scan. Each call reuses the last one's. */
function codeReader(): (text: string) => Uint16Array {
  const room = (length: number): { codes: Uint16Array; bytes: Buffer } => {
    const codes = new Uint16Array(length + 1);
    return { codes, bytes: Buffer.from(codes.buffer) };
  };
  const kept = room(KEPT_CODES);
  return (text) => {
    const { codes, bytes } = text.length <= KEPT_CODES ? kept : room(text.length);
    bytes.write(text, 'utf16le');
    codes[text.length] = END_MARK;
    return codes;
  };
}

/** The end of the piece at `start` if it is a number or a lone mark, which is one token in every encoding; else `start`. */
function simpleEnd(codes: Uint16Array, start: number): number {
  const first = codes[start] as number;
  const second = codes[start + 1] as number;
  if (isDigit(first)) {
    const end = start + (isDigit(second) ? (isDigit(codes[start + 2] as number) ? 3 : 2) : 1);
    return end === start + 3 || (codes[end] as number) < 128 ? end : start;
  }
  if (first > 126 || isUpper(first) || isLower(first)) return start;
  const standsAlone =
    isDigit(second) || (first > SPACE && second === SPACE) || (first === NEWLINE && second > SPACE && second < 127);
  return standsAlone ? start + 1 : start;
}

/**
 * Counts tokens exactly as tiktoken's `encode_ordinary` does, which the tests hold it to, without making them.
 * Building the library's own encoder takes a third of a small run.
 */
export function tiktokenCounter(encoding: string): (text: string) => number {
  const vocabulary = loadVocabulary(encoding);
  const { rankOf } = vocabulary;
  const splitter = splitterOf(vocabulary);
  const known = new Map<string, number>();
  // A piece is at most two runs and a few more characters, of four bytes each.
  const bytes = Buffer.alloc(MOST_BYTES);
  const merged = mergeCounter(vocabulary, bytes);

  let lastLong = { piece: '', count: 0 };
  function countPiece(piece: string): number {
    const kept = piece === lastLong.piece ? lastLong.count : known.get(piece);
    if (kept !== undefined) return kept;
    const length = bytes.write(piece);
    const count = (rankOf(bytes, 0, length) < 0 ? merged(length) : 1) + (piece.length >= LONGEST_RUN ? CUT_TOKENS : 0);
    if (known.size >= MOST_KEPT_PIECES) known.clear();
    // The key is made anew, since a slice would keep its whole source text alive.
    if (piece.length <= LONGEST_KEPT_PIECE) known.set(bytes.toString('utf8', 0, length), count);
    else lastLong = { piece, count };
    return count;
  }

  // Most pieces are a short word after a space. Its letters fit two integers, which find its count with no string made.
  const words = new Int32Array(3 << WORD_BITS);

  const codesOf = codeReader();

  return (text) => {
    const { length } = text;
    const codes = codesOf(text);
    let total = 0;
    for (let start = 0; start < length; ) {
      let end = start;
      let code = codes[end] as number;
      let low = 0;
      let high = 0;
      // Digits 27 to 31 are no letter's, so they can mark the character before the word, and a capital.
      if (code === SPACE || code === UNDERSCORE) {
        low = code === SPACE ? 27 : 28;
        code = codes[++end] as number;
      }
      if (isUpper(code)) {
        low = (((low << 5) | 29) << 5) | (code & 31);
        code = codes[++end] as number;
      }
      const lettersFrom = end;
      // Bounded, or each piece of a long run of letters would scan the rest of it.
      while (isLower(code) && end - start <= LONGEST_PACKED_WORD) {
        high = (high << 5) | (low >>> 25);
        low = ((low << 5) | (code & 31)) & 0x3fffffff;
        code = codes[++end] as number;
      }
      const endsThere = code < 128 && code !== APOSTROPHE && !isLower(code) && !isUpper(code);
      if (end > lettersFrom && endsThere && end - start <= LONGEST_PACKED_WORD) {
        const slot = 3 * (Math.imul(low ^ Math.imul(high, 31), 0x9e3779b1) >>> (32 - WORD_BITS));
        if (words[slot] !== low || words[slot + 1] !== high) {
          words[slot] = low;
          words[slot + 1] = high;
          words[slot + 2] = countPiece(text.slice(start, end));
        }
        total += words[slot + 2] as number;
      } else {
        end = simpleEnd(codes, start);
        if (end > start) total += 1;
        else {
          splitter.lastIndex = start;
          end = splitter.test(text) ? splitter.lastIndex : start + 1;
          total += countPiece(text.slice(start, end));
        }
      }
      start = end;
    }
    return total;
  };
}
