// What the compact rendering keeps of a past event. Each rule reads one event and its fields' roles, so an event is
// the same in every prompt, and no later event can shape it.

import { remembered } from '../base/collections.js';
import type { Json } from '../base/json.js';
import { significant } from '../base/significant.js';
import { cutText, oneLine } from '../base/strings.js';
import type { FieldValue } from '../trace/content.js';
import type { Event } from '../trace/event.js';
import { seenFields } from '../trace/scene.js';
import type { Field, Scenario } from '../trace/taxonomy.js';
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
const COLON = /[:：]/;
const PLAIN_PART_NAME = /^\p{Lu}\p{Ll}+(?: \p{Ll}+){1,2}:\s/u;
/** A form's second part starts within this many characters. */
const FORM_START = 500;

/** Anything but single spaces between printable characters. Most text has none, and is spared the tidying. */
const UNTIDY = /[^!-~ \u3001-\ud7a3\uff01-\uff5e]| {2}/;
const ENDING = /[\s,;:.，、；：。]/;

const BEYOND_TIDY_ASCII = /[^ -~]| {2}/;

/** How much of a line's start fits a width. */
function lengthWithin(line: string, width: number): number {
  let length = 0;
  for (let used = 0; length < line.length; ) {
    const code = line.codePointAt(length) ?? 0;
    used += code >= WIDE.from ? WIDE.letters : 1;
    if (used > width) break;
    length += code > 0xffff ? 2 : 1;
  }
  return length;
}

/** The start of a text, on one line, ending at a word where the text has spaces. */
export function clipped(text: string, width: number): string {
  // A tidy start that is too wide even when trimmed settles it, and the rest is never read.
  const start = text.slice(0, width + 4);
  const isPlain = !BEYOND_TIDY_ASCII.test(start);
  const line = (isPlain || !UNTIDY.test(start) ? start : oneLine(text).replace(/\s{2,}/g, ' ')).trim();
  const length = isPlain ? Math.min(line.length, Math.floor(width)) : lengthWithin(line, width);
  if (length === line.length) return line;
  const space = line.lastIndexOf(' ', length);
  let end = space > 0.75 * length ? space : length;
  if (!isPlain) end = cutText(line, end).length;
  while (end > 0 && ENDING.test(line.charAt(end - 1))) end--;
  return `${line.slice(0, end)}…`;
}

/** A description's start. The names of a form's parts are the same on every event, so they go first. */
export function gistOf(value: Json, width: number): string {
  const text = textIn(value);
  if (!COLON.test(text.slice(0, WIDTH.prose.least))) return clipped(text, width);
  const [before, ...parts] = text.slice(0, FORM_START + width).split(PART_NAME);
  const isForm = before === '' && (parts.length > 1 || PLAIN_PART_NAME.test(text));
  return clipped(isForm ? parts.map((part) => part.replace(/[\s.。;；]+$/, '')).join('; ') : text, width);
}

/** What a field's name and its entry in the taxonomy say of it. */
export interface FieldKind {
  readonly key: string;
  readonly field: Field;
  readonly role: Field['role'];
  readonly isProse: boolean;
  /** Only a whole number that is named as a count is rounded: an id, a year or a price must stay as it is. */
  readonly isCount: boolean;
  /** One of a family that the taxonomy lists by a pattern and gives no label, such as `*_cnt`. */
  readonly isUnnamed: boolean;
}

export interface ShortField extends FieldValue {
  readonly kind: FieldKind;
  readonly value: string | number | boolean;
}

const kindOf = (key: string, field: Field): FieldKind => ({
  key,
  field,
  role: field.role,
  isProse: field.role === 'text' || field.role === 'transcript',
  isCount: COUNT.test(key) && !ID.test(key),
  isUnnamed: key !== field.key && !field.label && !ID.test(key),
});

function shortValue({ role, isProse, isCount }: FieldKind, value: Json, proseWidth: number): ShortField['value'] {
  if (typeof value === 'boolean') return value;
  if (typeof value === 'number') {
    if (Number.isInteger(value)) return isCount && Math.abs(value) >= EXACT_COUNTS ? significant(value, 2) : value;
    return Number(Math.abs(value) < 1 ? value.toPrecision(3) : value.toFixed(2));
  }
  if (isProse) return gistOf(value, proseWidth);
  if (role) return clipped(textIn(value), WIDTH.title);
  return clipped(typeof value === 'string' ? value : JSON.stringify(value), WIDTH.other);
}

const isFirst = (seen: string[], key: string): boolean => !seen.includes(key) && seen.push(key) > 0;

/** Gives the fields of a scenario's past event that say something new, each shortened. */
export function compactor(scenario: Scenario): (event: Event) => ShortField[] {
  const known = new Map<string, FieldKind>();
  // Where the user writes, the prose is what they answer.
  const isAnswered = scenario.questions.some(({ kind }) => kind === 'text');
  const { prose } = WIDTH;

  return (event) => {
    const all: (FieldValue & { kind: FieldKind })[] = [];
    let isTitled = false;
    let isDescribed = false;
    for (const { key, field, value } of seenFields(event, scenario)) {
      const kind = known.get(key) ?? remembered(known, key, () => kindOf(key, field));
      isTitled ||= kind.role === 'title';
      isDescribed ||= isTitled || kind.isProse;
      all.push({ key, field, kind, value });
    }
    const said = [''];
    const families: string[] = [];
    let proseFields = 0;
    const kept = all.filter(({ kind, value }) => {
      if (kind.role) {
        const isNew = isFirst(said, textIn(value).trim());
        if (isNew && kind.isProse) proseFields += 1;
        return isNew;
      }
      if (value === false || (isTitled && event.item !== undefined && String(value) === event.item)) return false;
      // Such counts rise together, so the first stands for all where words tell what the event was.
      return !(isDescribed && kind.isUnnamed && Number.isInteger(value)) || isFirst(families, kind.field.key);
    });
    const shared = isAnswered ? prose.answered : isTitled ? prose.titled : prose.untitled;
    const proseWidth = Math.max(prose.least, shared / proseFields);
    for (const each of kept) each.value = shortValue(each.kind, each.value, proseWidth);
    return kept as ShortField[];
  };
}
