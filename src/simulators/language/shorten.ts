import { shorten } from '../../base/strings.js';
import { fitsTokens } from '../../text/tokenizer.js';
import type { CountedText, RenderCache } from './render-cache.js';

const SHORTEST_LINE = 40;
/** Few tokens are longer, so the search for a line's length starts here. */
const CHARACTERS_IN_A_TOKEN = 8;

/** A block of at most so many tokens. Its longest lines lose their ends, and if that is too little, its middle lines go. With `keepsLines` they stay, and it may be too long. */
export function shortenedBlock(
  text: string,
  tokens: number,
  { block, tokenizer }: RenderCache,
  keepsLines = false,
): CountedText {
  const fits = (candidate: string): boolean => fitsTokens(`${candidate}\n\n`, tokens, tokenizer);
  if (fits(text)) return block(text);
  let lines = text.split('\n');
  for (let length = tokens * CHARACTERS_IN_A_TOKEN; length >= SHORTEST_LINE; length = Math.floor(length * 0.9)) {
    lines = lines.map((line) => shorten(line, length));
    if (fits(lines.join('\n'))) return block(lines.join('\n'));
  }
  if (keepsLines) return block(lines.join('\n'));
  for (let kept = Math.floor(lines.length / 2); ; kept = Math.floor(kept * 0.9)) {
    const ends = [...lines.slice(0, kept), '…', ...lines.slice(lines.length - kept)].join('\n');
    if (kept === 0 || fits(ends)) return block(ends);
  }
}
