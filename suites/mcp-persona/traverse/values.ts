import { isObject, type Json, type JsonObject } from '../../../src/base/json.js';
import { between, pick, type Random } from '../../../src/base/random.js';
import { type Schema, sitesOf } from './schema.js';

/** Objects seen in successful calls, and the tool that each came from. */
export type Seen = { tool: string; object: JsonObject }[];

const MAX_OBJECTS_A_CALL = 200;

export function objectsIn(tool: string, value: Json): Seen {
  const objects = sitesOf(value, {}).flatMap((site) => (isObject(site.value) ? [{ tool, object: site.value }] : []));
  return objects.slice(0, MAX_OBJECTS_A_CALL);
}

interface Making {
  tool: string;
  random: Random;
  /** What a value may refer to. With nothing here, every value is new. */
  seen: Seen;
  /** Gives a text that the server has never met. */
  fresh(): string;
  /** The chance that an optional field is filled. */
  optional: number;
}

export const wordsOf = (text: string): string[] =>
  (
    text
      .replace(/([a-z])([A-Z])/g, '$1 $2')
      .toLowerCase()
      .match(/[a-z]+/g) ?? []
  ).map((word) => word.replace(/s$/, ''));

/** Fields that say which thing an object is. */
export const IDENTITIES = ['id', 'name', 'key', 'title', 'path'];
/** A small number could be the id of something real. */
export const UNUSED_NUMBER = 1_987_654_321;
const MAX_MADE_LENGTH = 1000;

/** Arguments that fit a schema. */
export function makeValue(schema: Schema, making: Making, key = ''): Json {
  const { random } = making;
  if (schema.enum) return pick(schema.enum, random);
  if (schema.type === 'object') return makeObject(schema, making);
  if (schema.type === 'array') {
    const length = Math.min(Math.max(schema.minItems ?? 1, 1), schema.maxItems ?? 20, 20);
    const items = { description: schema.description, ...schema.items };
    return Array.from({ length }, () => makeValue(items, making, key));
  }
  if (schema.type === 'boolean') return random() < 0.5;
  const known = knownValues(schema, making, key);
  if (known.length > 0) return pick(known, random);
  if (schema.default !== undefined) return schema.default;
  if (schema.type !== 'number' && schema.type !== 'integer') return makeText(schema, making, key);
  if (['id', 'number', 'pid'].includes(wordsOf(key).at(-1) ?? '')) return UNUSED_NUMBER + between(0, 999, random);
  const low = Math.min(Math.max(schema.minimum ?? 1, 1), schema.maximum ?? Number.POSITIVE_INFINITY);
  return Math.min(between(low, low + 4, random), schema.maximum ?? Number.POSITIVE_INFINITY);
}

function makeObject({ properties = {}, required = [] }: Schema, making: Making): JsonObject {
  const keys = Object.keys(properties).filter((key) => required.includes(key) || making.random() < making.optional);
  // What another tool made is named whole, as a relation has to be to delete it.
  const whole = making.seen.filter(
    ({ tool, object }) => tool !== making.tool && keys.length > 1 && keys.every((key) => object[key] !== undefined),
  );
  const source = whole.length > 0 ? pick(whole, making.random).object : {};
  return Object.fromEntries(keys.map((key) => [key, source[key] ?? makeValue(properties[key] ?? {}, making, key)]));
}

/** Values that a field may refer to: the identities that its name or description speaks of, or its namesakes. */
function knownValues({ description = '', type = 'string' }: Schema, { tool, seen }: Making, key: string): Json[] {
  const own = wordsOf(key);
  const others = seen.filter((each) => each.tool !== tool);
  const under = (field: string, from: Seen): Json[] =>
    from
      .flatMap(({ object }) => object[field] ?? [])
      .filter((value) => typeof value === type.replace('integer', 'number'));
  const spoken = [own.at(-1), ...wordsOf(description), own.includes('query') ? 'name' : undefined];
  const identity = IDENTITIES.find((field) => spoken.includes(field));
  // `event_id` is more likely the id of something that `list_events` gave than of anything else.
  const kindred = others.filter((each) => own.some((word) => word !== identity && wordsOf(each.tool).includes(word)));
  const candidates = [
    identity ? under(identity, kindred) : [],
    under(key, others),
    identity ? under(identity, others) : [],
  ];
  return candidates.find((values) => values.length > 0) ?? [];
}

function makeText({ format, description = '', minLength = 0, maxLength }: Schema, making: Making, key: string): string {
  const hint = `${format} ${description}`;
  const isEnd = wordsOf(key).some((word) => ['end', 'to', 'until', 'before'].includes(word));
  const day = `2026-03-${isEnd ? 20 : 10 + between(0, 9, making.random)}`;
  if (/date-time|YYYY-MM-DDT|ISO 8601/.test(hint)) return `${day}T10:00:00Z`;
  if (format === 'date' || hint.includes('YYYY-MM-DD')) return day;
  if (format === 'email' || wordsOf(key).at(-1) === 'email') return `${making.fresh()}@example.com`;
  if (format === 'uri' || wordsOf(key).at(-1) === 'url') return `https://example.com/${making.fresh()}`;
  if (format === 'uuid') return `00000000-0000-4000-8000-${String(between(0, 1e9, making.random)).padStart(12, '0')}`;
  return making
    .fresh()
    .padEnd(Math.min(minLength, MAX_MADE_LENGTH), 'x')
    .slice(-(maxLength ?? MAX_MADE_LENGTH));
}
