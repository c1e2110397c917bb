import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';

/** One of tiktoken's encodings, from the table that its package ships. */
export interface Vocabulary {
  /** Splits a text into the pieces that are encoded apart, in Rust's syntax. */
  pattern: string;
  /** The rank of the token with these bytes, or -1. */
  rankOf(bytes: Uint8Array, start: number, end: number): number;
}

const BASE64 = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/';
const SPACE = 32;
/** Over twice the largest vocabulary, so that a search ends soon. */
const SLOT_BITS = 19;

function slotOf(bytes: Uint8Array, start: number, end: number): number {
  let hash = 0;
  for (let place = start; place < end; place++) hash = Math.imul(hash + (bytes[place] as number) + 1, 0x9e3779b1);
  return hash >>> (32 - SLOT_BITS);
}

/** Tokens in rank order, each in base 64 with a space between, as one run of bytes and where each ends. */
function decode(text: Uint8Array): { tokens: Uint8Array; ends: Uint32Array; count: number } {
  const values = new Int8Array(128).fill(-1);
  for (let value = 0; value < 64; value++) values[BASE64.charCodeAt(value)] = value;
  const tokens = new Uint8Array(text.length);
  const ends = new Uint32Array(2 ** SLOT_BITS);
  let count = 0;
  let length = 0;
  let bits = 0;
  let held = 0;
  for (let place = 0; place < text.length; place++) {
    const code = text[place] as number;
    const value = values[code] as number;
    if (code === SPACE) {
      ends[++count] = length;
      held = 0;
    } else if (value >= 0) {
      bits = ((bits << 6) | value) & 0xffff;
      held += 6;
      if (held < 8) continue;
      held -= 8;
      tokens[length++] = bits >>> held;
    }
  }
  ends[++count] = length;
  return { tokens, ends, count };
}

/** In flat arrays, this loads twenty times faster than tiktoken's own encoder, which every command would wait for. */
export function loadVocabulary(name: string): Vocabulary {
  const file = createRequire(import.meta.url).resolve(`tiktoken/encoders/${name}.json`);
  const table = JSON.parse(readFileSync(file, 'utf8')) as { pat_str: string; bpe_ranks: string };
  const { tokens, ends, count } = decode(Buffer.from(table.bpe_ranks.slice('! 0 '.length), 'latin1'));
  const slots = new Int32Array(2 ** SLOT_BITS).fill(-1);
  const mask = slots.length - 1;
  for (let rank = 0; rank < count; rank++) {
    let slot = slotOf(tokens, ends[rank] as number, ends[rank + 1] as number);
    while (slots[slot] !== -1) slot = (slot + 1) & mask;
    slots[slot] = rank;
  }
  return {
    pattern: table.pat_str,
    rankOf(bytes, start, end) {
      for (let slot = slotOf(bytes, start, end); ; slot = (slot + 1) & mask) {
        const rank = slots[slot] as number;
        if (rank < 0) return rank;
        const offset = (ends[rank] as number) - start;
        if ((ends[rank + 1] as number) - offset !== end) continue;
        let place = start;
        while (place < end && tokens[place + offset] === bytes[place]) place++;
        if (place === end) return rank;
      }
    },
  };
}
