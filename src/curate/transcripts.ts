const SENTENCE = /[^.!?。！？;；|\n]*(?:\.(?=\S)[^.!?。！？;；|\n]*)*[.!?。！？;；|\n]*\s*/gy;
const HAS_BREAK = /[.!?。！？;；|\n]/;
const UNUSUAL = /[^a-zA-Z\d ,.'?]| {2}/;
const INVISIBLE = /[^\P{Cc}\n\t]|[\u200b\u200e\u200f\ufeff\ufffc\ufffd]/gu;
const LONG_RUN = /([^\p{N}\s])\1{3,}/gu;
const HAN_REPEAT = /([\u4e00-\u9fff]{2,8}?)(?:[，、 ]?\1){2,}/g;
const HAN_FILLER = /(?<![\u4e00-\u9fff])[嗯呃额啊哦]+(?:[，、。 ]|$)/g;
const FILLER = /^(?:u+[hm]+|erm?|h+m+)[,.]?$/i;
const LONGEST_PHRASE = 4;
/** OCR reads one caption again in each frame, a little differently each time. */
const NEARLY_SAME = 0.75;
const LOOK_BACK = 12;

/** Drops fillers, and keeps one of a word or short phrase that comes three times in a row. */
function withoutStutter(sentence: string): string {
  const words = sentence.split(' ');
  const kept: string[] = [];
  for (let at = 0; at < words.length; at++) {
    const word = words[at] ?? '';
    if (word.length <= 5 && FILLER.test(word)) continue;
    for (let size = 1; size <= LONGEST_PHRASE; size++) {
      if (words[at + size] !== word || /^[\d<]|^$/.test(word)) continue;
      let same = 0;
      while (at + size + same < words.length && words[at + same] === words[at + size + same]) same++;
      if (same >= 2 * size) at += Math.floor(same / size) * size;
    }
    kept.push(word);
  }
  return kept.length === words.length ? sentence : kept.join(' ');
}

function pairsIn(letters: string): Set<number> {
  const pairs = new Set<number>();
  for (let at = 1; at < letters.length; at++) pairs.add(letters.charCodeAt(at - 1) * 31_337 + letters.charCodeAt(at));
  return pairs;
}

interface Seen {
  letters: string;
  digits: string;
  pairs?: Set<number>;
}

/** Two lines with different numbers, such as prices, are never the same line. */
function isMisreading(a: Seen, b: Seen): boolean {
  const [shorter, longer] = [
    Math.min(a.letters.length, b.letters.length),
    Math.max(a.letters.length, b.letters.length),
  ];
  if (a.digits !== b.digits || shorter < 6 || shorter < NEARLY_SAME * longer) return false;
  a.pairs ??= pairsIn(a.letters);
  b.pairs ??= pairsIn(b.letters);
  let shared = 0;
  for (const pair of a.pairs) if (b.pairs.has(pair)) shared++;
  return shared >= NEARLY_SAME * Math.max(a.pairs.size, b.pairs.size);
}

/** OCR or ASR text without invisible marks, long runs, fillers, stutter and repeated lines. It only ever removes. */
export function cleanTranscript(given: string): string {
  const text = UNUSUAL.test(given)
    ? given
        .replace(INVISIBLE, '')
        .replace(/[^\S\n]+/g, ' ')
        .replace(LONG_RUN, '$1$1')
        .replace(HAN_REPEAT, '$1')
        .replace(HAN_FILLER, '')
    : given;
  if (!HAS_BREAK.test(text)) return /[\p{L}\p{N}]/u.test(text) ? withoutStutter(text).trim() : '';
  const seen: Seen[] = [];
  const exact = new Set<string>();
  let cleaned = '';
  for (const [found] of text.matchAll(SENTENCE)) {
    const sentence = withoutStutter(found);
    const letters = sentence.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '');
    if (!letters || exact.has(letters)) continue;
    exact.add(letters);
    const line = { letters, digits: letters.replace(/\D+/g, '') };
    if (seen.slice(-LOOK_BACK).some((earlier) => isMisreading(earlier, line))) continue;
    seen.push(line);
    cleaned += sentence;
  }
  return cleaned.trim();
}
