import { sumBy } from '../../base/collections.js';
import { isObject, type Json } from '../../base/json.js';

/** Answers come first or last in a reply, so a long one is read only at its ends. */
const LONGEST_LINE = 400;
const LEAD_IN = /^(?:(?:the|my|final)\s+)*(?:answer|prediction|答案|回答|预测)\s*(?:is\b|是|为)?\s*[:：]?\s*/i;
const END = String.raw`\s*(?:$|[.,!;:(—–。，！；：、（]|-\s)`;
const YES = new RegExp(
  String.raw`^(?:(?:yes|true|y|1|是的?|对的?|有)${END}|yes\s+(?!or\b|and\s+no\b|/)|会(?!不))`,
  'i',
);
const NO = new RegExp(
  String.raw`^(?:(?:no|false|n|0|否|不|不是|没有)${END}|no\s+(?:the user|they|he|she|because)\b|不会)`,
  'i',
);

function plainLines(text: string): string[] {
  const lines = text.split('\n').filter((line) => line.trim());
  return [lines[0] ?? '', lines.at(-1) ?? ''].map((line) =>
    line
      .slice(0, LONGEST_LINE)
      .normalize('NFKC')
      .replace(/[*_`"“”「」#>[\]]/g, '')
      .trim()
      .replace(/^'|'$/g, '')
      .replace(LEAD_IN, ''),
  );
}

/** The one value that the first and last lines agree on, where they give any. */
function agreed<T>(text: string, read: (line: string) => T | undefined): T | undefined {
  const values = new Set(plainLines(text).flatMap((line) => read(line) ?? []));
  return values.size === 1 ? [...values][0] : undefined;
}

/** "Not sure", "Nothing" and "No idea" are not a no. */
export function readYesNo(text: string): boolean | undefined {
  return agreed(text, (line) => {
    // "0.8" is a chance, and "1." opens a list.
    if (/^\d./.test(line)) return undefined;
    return YES.test(line) || (NO.test(line) ? false : undefined);
  });
}

const NUMBER = String.raw`-?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?(?:e[+-]?\d+)?|\.\d+`;
const UNITS: readonly (readonly [RegExp, number])[] = [
  [/^(?:milliseconds?|ms|毫秒)/, 0.001],
  [/^(?:hours?|hrs?|h(?![a-z])|个?小时)/, 3600],
  [/^(?:minutes?|mins?|m(?![a-z])|分)/, 60],
  [/^(?:seconds?|secs?|s(?![a-z])|秒)/, 1],
];
const MULTIPLES: readonly (readonly [RegExp, number])[] = [
  [/^(?:thousand|k(?![a-z])|千)/, 1e3],
  [/^万/, 1e4],
  [/^million/, 1e6],
];
const CHINESE_DIGITS = '零一二三四五六七八九';
const CHINESE_PLACES: Readonly<Record<string, number>> = { 十: 10, 百: 100, 千: 1000 };

function fromChinese(numeral: string): number {
  let total = 0;
  let digit = 0;
  for (const character of numeral.replaceAll('两', '二')) {
    const place = CHINESE_PLACES[character];
    if (place) total += (digit || 1) * place;
    digit = place ? 0 : CHINESE_DIGITS.indexOf(character);
  }
  return total + digit;
}

function numberInLine(line: string, seconds: boolean): number | undefined {
  const text = line
    .toLowerCase()
    // Here 十分 is "very", and not ten minutes.
    .replace(/(?<![零一二两三四五六七八九百千])十分(?=\p{L})(?![钟半零一二三四五六七八九十左])/gu, '')
    .replace(/[零一二两三四五六七八九十百千]+(?=秒|分|个?小时|[。.]?$)/g, (numeral) => String(fromChinese(numeral)))
    .replace(/分钟?半/, '分30秒')
    .replace(/(?<=\d)\s*(?:\/|out of)\s*\d+/, '');
  const clock = seconds && /^\D*(\d+(?::[0-5]\d){1,2})\D*$/.exec(text)?.[1];
  if (clock) return clock.split(':').reduce((total, part) => total * 60 + Number(part), 0);
  if (text.includes('%')) return undefined;
  const found = [...text.matchAll(new RegExp(NUMBER, 'g'))].map((match) => {
    const after = text.slice(match.index + match[0].length).trimStart();
    const unit = seconds ? UNITS.find(([pattern]) => pattern.test(after))?.[1] : undefined;
    const size = MULTIPLES.find(([pattern]) => pattern.test(after))?.[1] ?? 1;
    return { value: Number(match[0].replaceAll(',', '')) * size, unit };
  });
  // Several numbers are one answer only as a duration, such as "1 min 30 s". A range is no answer.
  const isDuration = found.every(
    ({ unit = 0 }, place) => unit > 0 && unit < (found[place - 1]?.unit ?? Number.POSITIVE_INFINITY),
  );
  if (found.length === 0 || (found.length > 1 && (!isDuration || /[-~到至]|\b(to|or)\b/.test(text)))) return undefined;
  const total = sumBy(found, ({ value, unit = 1 }) => value * unit);
  return Number.isFinite(total) ? total : undefined;
}

export function readNumber(text: string, seconds = false): number | undefined {
  const alone = agreed(text, (line) => (/^[\d.]+$/.test(line) ? numberInLine(line, seconds) : undefined));
  return alone ?? agreed(text, (line) => numberInLine(line, seconds));
}

/** An object's value under the first of some names, however it spells them: `P_10` is `p10`. */
export function partOf(value: Json, names: readonly string[]): Json | undefined {
  if (!isObject(value)) return undefined;
  const parts = new Map(Object.entries(value).map(([key, part]) => [key.toLowerCase().replace(/[\s_-]/g, ''), part]));
  return names.map((name) => parts.get(name)).find((part) => part !== undefined && part !== null);
}

const DECIMAL = String.raw`(?:\d+(?:[.,]\d+)?|\.\d+)(?:e-?\d+)?`;
const CHANCE = new RegExp(
  String.raw`^([^\d.<>]*?)([<>]=?|under|below|less than|over|above|more than)?\s*(${DECIMAL})\s*(?:(%|percent)|(?:/|in|out of)\s*(\d+))?\D*$`,
);

/** `0.35`, `35`, `"35%"`, `"7 in 20"` or `"<1%"`. A range, or a word such as "likely", is no chance. */
export function readChance(value: Json | undefined, inPercent = false): number | undefined {
  if (typeof value !== 'number' && typeof value !== 'string') return undefined;
  const text = String(value).slice(0, LONGEST_LINE).normalize('NFKC').toLowerCase().trim();
  const [, before = '', side, digits, percent, outOf] = CHANCE.exec(text) ?? [];
  if (digits === undefined || /[-−]$/.test(before)) return undefined;
  const number = Number(digits.replace(',', '.'));
  const chance = number / (outOf ? Number(outOf) : percent || inPercent || number > 1 ? 100 : 1);
  if (!(chance <= 1)) return undefined;
  // The middle of what the words leave open.
  const middle = side === undefined ? chance : /^(<|under|below|less)/.test(side) ? chance / 2 : (1 + chance) / 2;
  return Number(middle.toPrecision(6));
}

/** Whether a reply's bare chances run to 100, so that its 1 is 1%. */
export function areInPercent(chances: readonly (Json | undefined)[]): boolean {
  const numbers = chances.map((each) => (typeof each === 'number' || typeof each === 'string' ? Number(each) : 0));
  const over = numbers.filter((each) => each > 1 && each <= 100).length;
  return over > 0 && over >= numbers.filter((each) => each > 0 && each < 1).length;
}
