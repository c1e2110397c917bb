import { createRequire } from 'node:module';
import { remembered } from '../../src/base/collections.js';
import { cutText } from '../../src/base/strings.js';
import { isEnglish, isLatin } from '../../src/text/english.js';
import { MAX_MESSAGE_LENGTH, type Marker, type Tone } from './tone.js';

const require = createRequire(import.meta.url);

/** The sign of a message's AFINN score, which puts it on the judge's scale. */
function toneOf(text: string): Tone | undefined {
  if (!isLatin(text)) return undefined;
  const sentiment = require('wink-sentiment') as (text: string) => { score: number };
  // Its tokenizer takes quadratic time on one long run of characters, and misses a negation with a curly apostrophe.
  const plain = cutText(text, MAX_MESSAGE_LENGTH)
    .replace(/\S{64}/gu, '$& ')
    .replaceAll('’', "'");
  // It looks words up in plain objects, so this one would find a function.
  return { sentiment: Math.sign(sentiment(plain.replace(/constructor|__proto__/gi, 'x')).score) || 0 };
}

/** Nothing unless people's messages are in English, since it would call those in any other language neutral. */
export function lexiconMarker(realTexts: readonly string[]): Marker | undefined {
  const known = new Map<string, Tone | undefined>();
  return isEnglish(realTexts) ? (text) => remembered(known, text, () => toneOf(text)) : undefined;
}
