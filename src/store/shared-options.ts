// The same items fill slate after slate, and a copy in each would be most of a run's memory.
import { isObject, type Json, type JsonObject } from '../base/json.js';

const MOST_KNOWN = 100_000;
const known = new Map<string, JsonObject>();

function shared(option: Json): Json {
  if (!isObject(option) || typeof option.id !== 'string') return option;
  const [earlier, keys] = [known.get(option.id), Object.keys(option)];
  const theirs = Object.keys(earlier ?? {});
  if (
    earlier &&
    keys.length === theirs.length &&
    keys.every((key, place) => key === theirs[place] && option[key] === earlier[key])
  )
    return earlier;
  if (known.size >= MOST_KNOWN) known.clear();
  known.set(option.id, Object.freeze(option));
  return option;
}

/** In a context that was just parsed, puts one frozen object for the records in its lists that are alike. */
export function withSharedOptions(context: JsonObject): JsonObject {
  for (const key in context) {
    const value = context[key];
    if (Array.isArray(value) && isObject(value[0])) Object.assign(context, { [key]: value.map(shared) });
  }
  return context;
}
