import { isObject, type Json, type JsonObject } from '../../../src/base/json.js';
import { pick, type Random } from '../../../src/base/random.js';
import type { BAD_CALLS } from '../world/tool-error.js';
import { replaced, type Schema, type Site, sitesOf } from './schema.js';
import { IDENTITIES, UNUSED_NUMBER } from './values.js';

export type BadCall = (typeof BAD_CALLS)[number];

type Edit = [path: Site['path'], value: Json | undefined];

const LONG_TEXT = 2000;
const MAX_EXCESS = 100_000;

const OPPOSITES = [
  ['start', 'end'],
  ['from', 'to'],
  ['min', 'max'],
  ['after', 'before'],
  ['since', 'until'],
  ['source', 'destination'],
  ['include', 'exclude'],
  ['add', 'remove'],
  ['head', 'tail'],
] as const;

/** For each kind, the ways to spoil a call at one place. */
const SPOILERS: Record<BadCall, (site: Site) => Edit[]> = {
  wrong_type: ({ path, value }) =>
    path.length > 0 ? [[path, typeof value === 'string' ? UNUSED_NUMBER : 'omni-probe']] : [],
  missing_field: ({ path, schema }) => (schema.required ?? []).map((key) => [[...path, key], undefined]),
  out_of_range: (site) => outOfRange(site).map((value) => [site.path, value]),
  contradictory: (site) => contradictions(site).map((value) => [site.path, value]),
};

function outOfRange({ value, schema }: Site): Json[] {
  const { minimum, maximum, maxLength = LONG_TEXT, minItems = 0 } = schema;
  if (schema.enum) return ['omni-probe-unlisted'];
  if (typeof value === 'number') {
    const isBounded = maximum !== undefined && maximum < Number.MAX_SAFE_INTEGER;
    return [isBounded ? maximum + 1 : Math.max(minimum ?? 0, -MAX_EXCESS) - 1];
  }
  // Never an empty text or list, which some servers take to mean everything.
  if (typeof value === 'string') return [`${value}-`.padEnd(Math.min(maxLength, MAX_EXCESS) + 1, 'x')];
  return Array.isArray(value) && minItems > 1 ? [value.slice(0, 1)] : [];
}

function contradictions({ value }: Site): Json[] {
  if (Array.isArray(value))
    return value.slice(0, 1).flatMap((first: Json) => rivalsOf(first).map((rival) => [first, rival]));
  if (!isObject(value)) return [];
  return Object.keys(value).flatMap((key) =>
    OPPOSITES.flatMap(([one, other]) => {
      const opposite = Object.keys(value).find(
        (each) => each !== key && each.toLowerCase() === key.toLowerCase().replace(one, other),
      );
      if (!opposite) return [];
      const [a, b] = [value[key], value[opposite]];
      // A range is turned round. Anything else is made to start and end at one place.
      const isRange = typeof a === 'number' || /^\d{4}-/.test(String(a));
      return [{ ...value, [key]: isRange ? b : a, [opposite]: a }];
    }),
  );
}

/** The same thing again, with something else said of it. */
function rivalsOf(item: Json): JsonObject[] {
  if (!isObject(item) || !IDENTITIES.some((field) => field in item)) return [];
  const field = Object.keys(item).find((key) => !IDENTITIES.includes(key) && typeof item[key] === 'string');
  return field ? [{ ...item, [field]: `not-${item[field]}` }] : [];
}

/** A valid call, spoilt in one way. Undefined where the tool has no place for that kind of fault. */
export function spoil(kind: BadCall, input: JsonObject, schema: Schema, random: Random): JsonObject | undefined {
  const edits = sitesOf(input, schema).flatMap(SPOILERS[kind]);
  return edits.length > 0 ? replaced(input, ...pick(edits, random)) : undefined;
}
