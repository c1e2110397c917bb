import { loadVocabulary, type Vocabulary } from './vocabulary.js';

/** Merging is quadratic in a piece's length, so a longer run of like characters is counted in parts. */
const LONGEST_RUN = 512;
/** Charged for each such cut, so that the count errs high and a budget still holds. */
const CUT_TOKENS = 2;
const LONGEST_KEPT_PIECE = 24;
const MOST_KEPT_PIECES = 200_000;
const NO_RANK = 2 ** 30;

const [NEWLINE, SPACE, APOSTROPHE] = [10, 32, 39];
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

/** The end of the piece at `start` if it is a plain word, number or mark, on which all encodings agree; else `start`. */
function plainEnd(text: string, start: number): number {
  const first = text.charCodeAt(start);
  let end = start;
  if (isDigit(first)) {
    while (end < start + 3 && isDigit(text.charCodeAt(end))) end++;
    return end === start + 3 || text.charCodeAt(end) < 128 ? end : start;
  }
  if (first === SPACE) end++;
  if (isUpper(text.charCodeAt(end))) end++;
  const lettersFrom = end;
  while (isLower(text.charCodeAt(end))) end++;
  const next = text.charCodeAt(end);
  if (end > lettersFrom)
    return next < 128 && next !== APOSTROPHE && !isUpper(next) && end - start < LONGEST_RUN ? end : start;
  const second = text.charCodeAt(start + 1);
  if (first > 126 || isUpper(first)) return start;
  const standsAlone =
    isDigit(second) || (first > SPACE && second === SPACE) || (first === NEWLINE && second > SPACE && second < 127);
  return standsAlone ? start + 1 : start;
}

/** Counts tokens exactly as tiktoken's `encode_ordinary` does, which the tests hold it to, without making them. */
export function tiktokenCounter(encoding: string): (text: string) => number {
  const vocabulary = loadVocabulary(encoding);
  const { rankOf } = vocabulary;
  const splitter = splitterOf(vocabulary);
  const known = new Map<string, number>();
  // A piece is at most two runs and a few more characters, of four bytes each.
  const bytes = Buffer.alloc(8 * LONGEST_RUN + 32);
  const starts = new Int32Array(bytes.length + 1);
  const ranks = new Int32Array(bytes.length + 1);

  /** Joins the neighbours whose token ranks lowest, until none has one. */
  function merged(length: number): number {
    let parts = length;
    const rankAt = (part: number): number => {
      const rank = part + 2 <= parts ? rankOf(bytes, starts[part] as number, starts[part + 2] as number) : -1;
      return rank < 0 ? NO_RANK : rank;
    };
    for (let part = 0; part <= parts; part++) starts[part] = part;
    for (let part = 0; part < parts; part++) ranks[part] = rankAt(part);
    for (;;) {
      let best = 0;
      for (let part = 1; part < parts - 1; part++) if ((ranks[part] as number) < (ranks[best] as number)) best = part;
      if (ranks[best] === NO_RANK) return parts;
      for (let part = best + 1; part < parts; part++) {
        starts[part] = starts[part + 1] as number;
        ranks[part] = ranks[part + 1] as number;
      }
      parts -= 1;
      ranks[best] = rankAt(best);
      if (best > 0) ranks[best - 1] = rankAt(best - 1);
    }
  }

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

  return (text) => {
    let total = 0;
    for (let start = 0; start < text.length; ) {
      let end = plainEnd(text, start);
      for (let place = start; place < end; place++) bytes[place - start] = text.charCodeAt(place);
      if (end === start) {
        splitter.lastIndex = start;
        end = splitter.test(text) ? splitter.lastIndex : start + 1;
        total += countPiece(text.slice(start, end));
      } else total += end - start === 1 || rankOf(bytes, 0, end - start) >= 0 ? 1 : countPiece(text.slice(start, end));
      start = end;
    }
    return total;
  };
}
