import { remembered } from '../base/collections.js';
import { portable } from '../base/portable.js';
import { cutText } from '../base/strings.js';
import { tiktokenCounter } from './tiktoken/counter.js';

export interface Tokenizer {
  readonly name: string;
  /** Special tokens, such as `<|endoftext|>`, count as plain text. */
  count(text: string): number;
  /** Whole lines count the same apart as joined, so a prompt's count is the sum of its parts. */
  readonly additive: boolean;
}

export const DEFAULT_TOKENIZER = 'o200k_base';
const ENCODINGS = ['o200k_base', 'cl100k_base'] as const;

const loaded = new Map<string, Promise<Tokenizer>>();

/** A tiktoken encoding by name, or a Hugging Face tokenizer by its file, its folder or its name on the hub. */
export function loadTokenizer(name: string = DEFAULT_TOKENIZER): Promise<Tokenizer> {
  return remembered(loaded, name, async () => {
    const encoding = ENCODINGS.find((known) => known === name);
    const tokenizer = encoding
      ? loadTiktoken(encoding)
      : { name, additive: false, count: await (await import('./hugging-face.js')).loadHuggingFace(name) };
    return portable(tokenizer, { maker: 'tokenizer', values: [name], identity: name });
  });
}

/** Many commands are handed a tokenizer and never count, so its table is read on first use. */
function loadTiktoken(name: string): Tokenizer {
  let counter: Tokenizer['count'] | undefined;
  return {
    name,
    additive: true,
    count(text) {
      counter ??= tiktokenCounter(name);
      return counter(text);
    },
  };
}

/** The length of a start of the text that is far past a number of tokens, if any is. The rest need not be counted. */
function pastTokens(text: string, tokens: number, tokenizer: Tokenizer): number | undefined {
  for (let length = 16 * Math.max(tokens, 64); length < text.length; length *= 4) {
    if (tokenizer.count(text.slice(0, length)) > tokens + 64) return length;
  }
  return undefined;
}

export function fitsTokens(text: string, tokens: number, tokenizer: Tokenizer): boolean {
  return pastTokens(text, tokens, tokenizer) === undefined && tokenizer.count(text) <= tokens;
}

/** The longest start of a text that fits a number of tokens, cut between characters. */
export function cutToTokens(text: string, tokens: number, tokenizer: Tokenizer): string {
  const past = pastTokens(text, tokens, tokenizer);
  if (past === undefined && tokenizer.count(text) <= tokens) return text;
  let fits = 0;
  let over = text.length;
  while (over - fits > 1) {
    const middle = (fits + over) >>> 1;
    if (middle < (past ?? over) && tokenizer.count(cutText(text, middle)) <= tokens) fits = middle;
    else over = middle;
  }
  return cutText(text, fits);
}
