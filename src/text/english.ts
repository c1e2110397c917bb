// Whether a list of English words can read some texts.
import { keywordsOf, wordsOf } from '../base/words.js';

/** Running English is over a third stop words, and other languages in the same alphabet stay under a tenth. */
const MIN_STOP_WORD_SHARE = 0.15;
const WORDS_TO_TELL = 200;

export function isLatin(text: string): boolean {
  const others = text.match(/(?!\p{Script=Latin})\p{L}/gu)?.length ?? 0;
  // A Chinese character says as much as about three letters.
  return 3 * others <= (text.match(/\p{Script=Latin}/gu)?.length ?? 0);
}

export function isEnglish(texts: readonly string[]): boolean {
  const latin = texts.filter(isLatin);
  if (latin.length < texts.length / 2) return false;
  const sample = [...new Set(latin)].join('\n');
  const words = wordsOf(sample).length;
  return words < WORDS_TO_TELL || 1 - keywordsOf(sample).length / words >= MIN_STOP_WORD_SHARE;
}
