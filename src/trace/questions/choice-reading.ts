// What a model's reply says of a choice. It is shown numbered options, and names them by number.
import { sumBy } from '../../base/collections.js';
import { isObject, type Json } from '../../base/json.js';
import { fitted } from './chances.js';
import { answerOf, type Count } from './options.js';

const NOTHING = /^(?:none(?: of (?:them|these|the options))?|nothing|no options?|0|\[\s*\]|无|没有|都不选?)$/i;
const LEAD_IN = /^(?:(?:the|my|final)\s+)*(?:answer|choice|pick|答案|回答)\s*(?:is\b|是|为)?\s*[:：]?\s*/i;
const NUMBERED = /^(?:options?|选项|第|#)?\s*\[?(\d+)\]?(?:$|[.):个项]?(?:\s|$))/i;
const LONGEST_LINE = 400;

function placeOf(value: Json | undefined, ids: readonly string[]): number | undefined {
  if (typeof value !== 'string' && typeof value !== 'number') return undefined;
  const text = String(value).trim();
  const number = Number(NUMBERED.exec(text)?.[1]);
  const named = ids.findIndex((id) => id.toLowerCase() === text.toLowerCase());
  const isNumber = number >= 1 && number <= ids.length && (named < 0 || text === String(number));
  return isNumber ? number - 1 : named >= 0 ? named : undefined;
}

/** The parts of a line such as `Options 2 and 5.` */
function partsOf(text: string, ids: readonly string[]): Json[] {
  const [first = ''] = text.trim().split('\n', 1);
  const line = first
    .slice(0, LONGEST_LINE)
    .replace(/[*`"“”]/g, '')
    .trim()
    .replace(LEAD_IN, '')
    .replace(/[.。]$/, '');
  if (ids.includes(line) || /\bor\b|或/.test(line)) return ids.includes(line) ? [line] : [null];
  if (NOTHING.test(line)) return [];
  const parts = line.replace(/^\[(.*)\]$/, '$1').split(/\s*(?:[,，、;]\s*(?:and\b)?|\band\b|和)\s*/);
  return parts.every((part) => placeOf(part, ids) !== undefined) ? parts : [line];
}

/** Undefined unless every pick is an option, and as many as the question allows. */
function picksIn(value: Json | undefined, { several, none }: Count, ids: readonly string[]): string | undefined {
  if (value === undefined || value === null) return undefined;
  const parts = Array.isArray(value) ? value : typeof value === 'object' ? [null] : partsOf(String(value), ids);
  const picks = parts.map((part) => ids[placeOf(part, ids) ?? -1]);
  const count = new Set(picks).size;
  const fits = count === 1 || (count === 0 ? none : several);
  return fits && picks.every((id) => id !== undefined) ? answerOf(picks) : undefined;
}

function numberOf(value: Json | undefined): number {
  if (typeof value !== 'string') return typeof value === 'number' ? value : Number.NaN;
  return value.trim().endsWith('%') ? Number.parseFloat(value) / 100 : Number(value.trim() || Number.NaN);
}

function chancesIn(value: Json | undefined, count: Count, ids: readonly string[]): number[] | undefined {
  const entryOf = (entry: Json, place: number, all: readonly Json[]): [Json | undefined, Json | undefined] =>
    isObject(entry)
      ? [entry.option ?? entry.id, entry.chance ?? entry.probability]
      : [all.length === ids.length ? place + 1 : null, entry];
  const entries = Array.isArray(value) ? value.map(entryOf) : isObject(value) ? Object.entries(value) : undefined;
  const read = (entries ?? []).map(([option, chance]) => ({ place: placeOf(option, ids), chance: numberOf(chance) }));
  const usable = read.filter(({ place, chance }) => place !== undefined && chance >= 0 && chance <= 100);
  // A stray entry is passed over, but a list that is mostly wrong says nothing.
  if (usable.length === 0 || usable.length <= read.length / 2) return undefined;
  const unit = usable.some(({ chance }) => chance > 1) ? 100 : 1;
  const stated = ids
    .map((_, place) => usable.find((each) => each.place === place))
    .map((each) => each && each.chance / unit);
  return count.none || sumBy(stated, (chance = 0) => chance) > 0 ? fitted(count, stated) : undefined;
}

export function readChoice(value: Json, count: Count, ids: readonly string[]): { answer?: string; chances?: number[] } {
  if (Array.isArray(value) && value.some(isObject)) return { chances: chancesIn(value, count, ids) };
  if (!isObject(value)) return { answer: picksIn(value, count, ids) };
  const isPaired = 'answer' in value || 'chances' in value;
  return {
    answer: picksIn(value.answer, count, ids),
    chances: chancesIn(isPaired ? value.chances : value, count, ids),
  };
}
