// What the compact rendering keeps of a past event. Each rule reads one event and its fields' roles, so an event is
// the same in every prompt, and no later event can shape it.
import { remembered } from '../base/collections.js';
import type { Json } from '../base/json.js';
import { cutText, oneLine } from '../base/strings.js';
import type { FieldValue } from '../trace/content.js';
import type { Event } from '../trace/event.js';
import { seenFields } from '../trace/scene.js';
import type { Scenario } from '../trace/taxonomy.js';
import { textIn } from '../trace/values.js';

/** In Latin letters. An event's descriptions and transcripts share one of the three widths of prose. */
const WIDTH = { title: 120, other: 80, prose: { titled: 48, untitled: 120, answered: 400, least: 30 } };
/** A Chinese character costs about as many tokens as three Latin letters, and says as much. */
const WIDE = { from: 0x2e80, letters: 3 };
/** Up to here a count is as short in digits as it would be rounded. */
export const EXACT_COUNTS = 10_000;
const COUNT = /(?:^|_)(?:cnt|count|views|plays|likes|followers|fans|sales)(?:_|$)/i;
const ID = /(?:^|_)(?:id|code)$/i;
/**
 * The name of one part of a description that is laid out as a form, such as "Scene description:". One that starts no
 * line or sentence must have that case, or it could be a title's.
 */
const PART_NAME =
  /(?:^|(?<=[.。;；\n]))\s*(?:\p{Lu}\p{L}+(?: \p{L}+){0,3}:\s|\p{Script=Han}{2,8}[:：])|\s\p{Lu}\p{Ll}+(?: \p{Ll}+){1,2}:\s/u;
const PLAIN_PART_NAME = /^\p{Lu}\p{Ll}+(?: \p{Ll}+){1,2}:\s/u;
/** A form's second part starts within this many characters. */
const FORM_START = 500;

/** Anything but single spaces between printable characters. Most text has none, and is spared the tidying. */
const UNTIDY = /[^!-~ \u3001-\ud7a3\uff01-\uff5e]| {2}/;
const ENDING = /[\s,;:.，、；：。]/;

/** The start of a text, on one line, ending at a word where the text has spaces. */
export function clipped(text: string, width: number): string {
  const line = (UNTIDY.test(text) ? oneLine(text).replace(/\s{2,}/g, ' ') : text).trim();
  let length = 0;
  for (let used = 0; length < line.length; ) {
    const code = line.codePointAt(length) ?? 0;
    used += code >= WIDE.from ? WIDE.letters : 1;
    if (used > width) break;
    length += code > 0xffff ? 2 : 1;
  }
  if (length === line.length) return line;
  const space = line.lastIndexOf(' ', length);
  let end = cutText(line, space > 0.75 * length ? space : length).length;
  while (end > 0 && ENDING.test(line.charAt(end - 1))) end--;
  return `${line.slice(0, end)}…`;
}

/** A description's start. The names of a form's parts are the same on every event, so they go first. */
export function gistOf(value: Json, width: number): string {
  const text = textIn(value);
  if (!/[:：]/.test(text.slice(0, WIDTH.prose.least))) return clipped(text, width);
  const [before, ...parts] = text.slice(0, FORM_START + width).split(PART_NAME);
  const isForm = before === '' && (parts.length > 1 || PLAIN_PART_NAME.test(text));
  return clipped(isForm ? parts.map((part) => part.replace(/[\s.。;；]+$/, '')).join('; ') : text, width);
}

export const isProse = ({ field }: FieldValue): boolean => field.role === 'text' || field.role === 'transcript';

/** One of a family that the taxonomy lists by a pattern and gives no label, such as `*_cnt`. */
const isUnnamedCount = ({ key, field, value }: FieldValue): boolean =>
  key !== field.key && !field.label && Number.isInteger(value) && !ID.test(key);

const countNames = new Map<string, boolean>();

/** Only a field that is named as a count is rounded: an id, a year or a price must stay as it is. */
export function isCount({ key, value }: FieldValue): boolean {
  return Number.isInteger(value) && remembered(countNames, key, () => COUNT.test(key) && !ID.test(key));
}

function shortValue(each: FieldValue, proseWidth: number): Json {
  const { field, value } = each;
  if (typeof value === 'boolean') return value;
  if (typeof value === 'number') {
    if (isCount(each)) return Math.abs(value) < EXACT_COUNTS ? value : Number(value.toPrecision(2));
    if (Number.isInteger(value)) return value;
    return Number(Math.abs(value) < 1 ? value.toPrecision(3) : value.toFixed(2));
  }
  if (isProse(each)) return gistOf(value, proseWidth);
  return clipped(field.role || typeof value === 'string' ? textIn(value) : JSON.stringify(value), widthFor(each));
}

const widthFor = ({ field }: FieldValue): number => (field.role ? WIDTH.title : WIDTH.other);

/** The fields of a past event that say something new, each shortened. */
export function compactFields(event: Event, scenario: Scenario): FieldValue[] {
  const all = seenFields(event, scenario);
  const isTitled = all.some(({ field }) => field.role === 'title');
  const isDescribed = isTitled || all.some(isProse);
  const [said, families]: [string[], string[]] = [[''], []];
  const isFirst = (seen: string[], key: string): boolean => !seen.includes(key) && seen.push(key) > 0;
  const kept = all.filter((each) => {
    const { field, value } = each;
    if (field.role) return isFirst(said, textIn(value).trim());
    if (value === false || (isTitled && String(value) === event.item)) return false;
    // Such counts rise together, so the first stands for all where words tell what the event was.
    return !(isDescribed && isUnnamedCount(each)) || isFirst(families, field.key);
  });

  const { prose } = WIDTH;
  // Where the user writes, the prose is what they answer.
  const isAnswered = scenario.questions.some(({ kind }) => kind === 'text');
  const shared = isAnswered ? prose.answered : isTitled ? prose.titled : prose.untitled;
  const proseWidth = Math.max(prose.least, shared / kept.filter(isProse).length);
  return kept.map((each) => ({ key: each.key, field: each.field, value: shortValue(each, proseWidth) }));
}
