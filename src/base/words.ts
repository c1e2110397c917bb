import { once } from './collections.js';
import { codeReader, LONGEST_SHORT_TEXT, ShortTexts } from './short-texts.js';

const segmenter = once(() => new Intl.Segmenter('zh', { granularity: 'word' }));
const WORD = /\p{Script=Han}{1,256}|(?:(?!\p{Script=Han})[\p{L}\p{N}][\p{M}]*)+(?:['’][a-z]{1,2}\b)?/gu;
const PLAIN_WORD = /[a-z0-9]+(?:'[a-z]{1,2}\b)?/g;
const ENDING = /^'[a-z]{1,2}\b/i;
const HAN = /^\p{Script=Han}/u;
const BEYOND_ASCII = /[\u0080-\uffff]/;

/** A text's words in lower case. Chinese is segmented by ICU's dictionary. */
export function wordsOf(text: string): string[] {
  if (!BEYOND_ASCII.test(text)) return text.toLowerCase().match(PLAIN_WORD) ?? [];
  const words: string[] = [];
  for (const run of text.normalize('NFKC').toLowerCase().match(WORD) ?? []) {
    if (run.length > 1 && HAN.test(run)) for (const { segment } of segmenter().segment(run)) words.push(segment);
    else words.push(run.replace('’', "'"));
  }
  return words;
}

const STOP_WORDS = new Set(
  `a about after again all also am an and any are as at be because been before but by can could did do does for from get
  got had has have he her here him his how i if in into is it it's its just me more most my no not now of off on one only
  or other our out over she so some than that the their them then there these they this those to too up us very was we
  were what when where which while who why will with would you your
  的 了 是 在 我 你 他 她 它 们 我们 你们 他们 这 那 这个 那个 一个 有 和 与 就 都 也 还 很 不 没 吗 呢 吧 啊 呀 哦 嗯 着 过 把 被
  给 让 对 从 到 为 上 下 里 中 个 要 会 能 可以 什么 怎么 没有 就是 还是 但是 因为 所以 一 来 去 说 好`.split(/\s+/),
);

const APOSTROPHE = 39;
/** What a shortened text ends in. */
const ELLIPSIS = 0x2026;
/** For each ASCII letter and digit, its code in lower case. */
const LOWERED = Uint8Array.from({ length: 128 }, (_, code) =>
  /[a-z0-9]/i.test(String.fromCharCode(code)) ? code | 32 : 0,
);
/** A stop word is kept as the empty text. */
const scanning = once(() => ({ codesOf: codeReader(), known: new ShortTexts<string>() }));
const unlessStopWord = (word: string): string => (STOP_WORDS.has(word) ? '' : word);

/** Undefined unless the text is ASCII. A word that comes again is the same string, which a map finds soonest. */
function plainKeywords(text: string): string[] | undefined {
  const { codesOf, known } = scanning();
  const codes = codesOf(text);
  const words: string[] = [];
  for (let start = 0, end = 0; start < text.length; start = ++end) {
    let high = 0;
    let middle = 0;
    let low = 0;
    let code = codes[end] as number;
    for (; code < 128 && LOWERED[code] !== 0; code = codes[++end] as number) {
      high = (high << 7) | (middle >>> 21);
      middle = ((middle << 7) | (low >>> 21)) & 0xfffffff;
      low = ((low << 7) | (LOWERED[code] as number)) & 0xfffffff;
    }
    if (end < text.length && code >= 128 && code !== ELLIPSIS) return undefined;
    if (end === start) continue;
    const ending = code === APOSTROPHE ? (ENDING.exec(text.slice(end, end + 4))?.[0].length ?? 0) : 0;
    end += ending;
    const word =
      ending > 0 || end - start > LONGEST_SHORT_TEXT
        ? unlessStopWord(text.slice(start, end).toLowerCase())
        : (known.find(high, middle, low) ?? known.keep(unlessStopWord(text.slice(start, end).toLowerCase())));
    if (word) words.push(word);
    // What follows an ending has yet to be looked at.
    if (ending > 0) end--;
  }
  return words;
}

/** The words that can tell one topic from another. */
export function keywordsOf(text: string): string[] {
  return plainKeywords(text) ?? wordsOf(text).filter((word) => !STOP_WORDS.has(word));
}
