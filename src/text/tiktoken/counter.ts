import { codeReader, LONGEST_SHORT_TEXT, ShortTexts } from '../../base/short-texts.js';
import { MOST_BYTES, mergeCounter } from './merging.js';
import { loadVocabulary, type Vocabulary } from './vocabulary.js';

/** A longer run of like characters is counted in parts, so that a piece has a bounded size. */
const LONGEST_RUN = 512;
/** Charged for each such cut, so that the count errs high and a budget still holds. */
const CUT_TOKENS = 2;
const LONGEST_KEPT_PIECE = 24;
const MOST_KEPT_PIECES = 200_000;

const NEWLINE = 10;
const SPACE = 32;
const isDigit = (code: number): boolean => code >= 48 && code <= 57;

/** Each is common in a rendered event, and borrows the seven bits of a control character. */
const BORROWERS = '…×';

/** For each code, its seven bits within a stretch. With 0, it is in none. */
const STRETCH_CODES = new Uint8Array(2 ** 16);
for (let code = SPACE + 1; code < 127; code++) if (!isDigit(code)) STRETCH_CODES[code] = code;
for (const [place, sign] of [...BORROWERS].entries()) STRETCH_CODES[sign.charCodeAt(0)] = place + 1;
STRETCH_CODES[NEWLINE] = NEWLINE;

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

  // A stretch runs from one space or digit to the next. No piece crosses its ends, so it has the same count anywhere.
  const stretches = new ShortTexts<number>();
  const codesOf = codeReader();

  function pieceEnd(text: string, start: number): number {
    splitter.lastIndex = start;
    return splitter.test(text) ? splitter.lastIndex : start + 1;
  }

  function countStretch(text: string, from: number, to: number): number {
    let count = 0;
    for (let start = from, end = from; start < to; start = end) {
      end = pieceEnd(text, start);
      count += countPiece(text.slice(start, end));
    }
    return count;
  }

  return (text) => {
    const { length } = text;
    const codes = codesOf(text);
    let total = 0;
    for (let start = 0, end = 0; start < length; start = end) {
      if (isDigit(codes[start] as number)) {
        while (end - start < 3 && isDigit(codes[end] as number)) end++;
        // Up to three digits are one token in every encoding, but other scripts have digits too.
        if (end - start === 3 || end === length || (codes[end] as number) < 128) {
          total += 1;
          continue;
        }
      } else {
        let high = 0;
        let middle = 0;
        let low = 0;
        let bits = codes[start] === SPACE ? SPACE : (STRETCH_CODES[codes[start] as number] as number);
        for (; bits !== 0 && end - start < LONGEST_SHORT_TEXT; bits = STRETCH_CODES[codes[++end] as number] as number) {
          high = (high << 7) | (middle >>> 21);
          middle = ((middle << 7) | (low >>> 21)) & 0xfffffff;
          low = ((low << 7) | bits) & 0xfffffff;
        }
        const next = codes[end] as number;
        // White space can run on into a space.
        if (end === length || isDigit(next) || (next === SPACE && (codes[end - 1] as number) > SPACE)) {
          total += stretches.find(high, middle, low) ?? stretches.keep(countStretch(text, start, end));
          continue;
        }
      }
      end = pieceEnd(text, start);
      total += countPiece(text.slice(start, end));
    }
    return total;
  };
}
