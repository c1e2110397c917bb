import { isObject, type Json, type JsonObject } from '../../base/json.js';
import { fieldsOf } from '../../trace/content.js';
import type { Taxonomy } from '../../trace/taxonomy.js';

/** A name without what typing varies: letter case, full-width letters, outer spaces and a final full stop. */
export const folded = (name: string): string =>
  name
    .normalize('NFKC')
    .trim()
    .toLowerCase()
    .replace(/[.。]$/, '');

/** The parts of a taxonomy that hold no names from the data. */
const PROSE = ['label', 'text', 'names', 'exclude'];
const LAYOUT_NAMES = ['type', 'timestamp', 'context', 'action', 'role', 'content'];
const MAX_REMEMBERED = 10_000;

/** Every name that a taxonomy, or a part of one, uses. */
export function namesIn(part: unknown): string[] {
  if (typeof part === 'string') return [part];
  if (typeof part !== 'object' || part === null) return [];
  return Object.entries(part).flatMap(([key, value]) => (PROSE.includes(key) ? [] : namesIn(value)));
}

/** Gives a field's or an action's name as the taxonomy spells it, whatever its letter case. Others stay as they are. */
export function speller(taxonomy: Taxonomy): (name: string) => string {
  const exact = new Set([...namesIn(taxonomy), ...LAYOUT_NAMES]);
  const known = new Map([...exact].map((name) => [folded(name), name]));
  const listed = (key: string): boolean => taxonomy.scenarios.some((one) => fieldsOf({ [key]: 1 }, one).length > 0);
  const spell = (name: string): string =>
    exact.has(name) ? name : (known.get(folded(name)) ?? (listed(folded(name)) ? folded(name) : name));
  const seen = new Map<string, string>();
  return (name) => {
    let spelt = seen.get(name);
    if (spelt === undefined) {
      spelt = spell(name);
      if (seen.size < MAX_REMEMBERED) seen.set(name, spelt);
    }
    return spelt;
  };
}

/** An object with its keys respelt, unless that would make two of them one. */
export function respelt(object: JsonObject, spell: (name: string) => string): JsonObject {
  const entries = Object.entries(object);
  return Object.fromEntries(
    entries.map(([key, value]) => [Object.hasOwn(object, spell(key)) ? key : spell(key), value]),
  );
}

export function respeltThroughout(value: Json | undefined, spell: (name: string) => string): Json {
  if (Array.isArray(value)) return value.map((item) => respeltThroughout(item, spell));
  if (!isObject(value)) return value ?? null;
  const entries = Object.entries(respelt(value, spell));
  return Object.fromEntries(entries.map(([key, part]) => [key, respeltThroughout(part, spell)]));
}

/** How many keys a value has at every depth, or NaN if one of them needs respelling. */
export function plainKeys(value: unknown, spell: (name: string) => string): number {
  let count = 0;
  if (Array.isArray(value)) for (const item of value) count += plainKeys(item, spell);
  else if (isObject(value))
    for (const key in value) count += spell(key) === key ? 1 + plainKeys(value[key], spell) : NaN;
  return count;
}
