import { canonicalJson, type JsonObject, jsonOrNothing } from '../base/json.js';

/** Outermost bracketed stretches, in one pass. One that never closes hides the rest, so a cut reply gives no part. */
function* bracketed(text: string): Generator<string> {
  // Only a bracket that could begin JSON opens a stretch, so that `:-[` in prose hides nothing.
  const opening = /\{\s*["}]|\[\s*(?:[-\d"{[\]]|true|false|null)/g;
  for (let found = opening.exec(text); found; found = opening.exec(text)) {
    let depth = 0;
    let quoted = false;
    let end = found.index;
    do {
      const character = text[end++];
      if (quoted && character === '\\') end++;
      else if (character === '"') quoted = !quoted;
      else if (!quoted && (character === '{' || character === '[')) depth++;
      else if (!quoted && (character === '}' || character === ']')) depth--;
    } while (depth > 0 && end < text.length);
    if (depth > 0) return;
    yield text.slice(found.index, end);
    opening.lastIndex = end;
  }
}

/** The JSON in a reply: all of it, or the one value inside fences or prose. Undefined with none, or two that differ. */
export function jsonIn(text: string): unknown {
  const whole = jsonOrNothing(/^\s*```[a-z]{0,20}([\s\S]*)```\s*$/i.exec(text)?.[1] ?? text);
  if (whole !== undefined) return whole;
  const values = [...bracketed(text)].map(jsonOrNothing).filter((value) => value !== undefined);
  // Beside an object, a list such as [1] or [0, 10] is a note or a range in the prose.
  const objects = values.filter((value) => !Array.isArray(value) || value.some((item) => typeof item === 'object'));
  const candidates = objects.length > 0 ? objects : values;
  return candidates.length < 2 || new Set(candidates.map(canonicalJson)).size === 1 ? candidates[0] : undefined;
}

/** The schema of an object with exactly these fields, which is the only kind that every provider enforces. */
export function objectSchema(properties: JsonObject): JsonObject {
  return { type: 'object', properties, required: Object.keys(properties), additionalProperties: false };
}
