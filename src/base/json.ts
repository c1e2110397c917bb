export type Json = string | number | boolean | null | readonly Json[] | JsonObject;
export type JsonObject = { readonly [key: string]: Json | undefined };

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Well above what any format here needs, and well below what would overflow the stack of code that walks a value. */
export const MAX_JSON_DEPTH = 200;

/** For one reply, message or line of JSON Lines, whoever sends it. */
export const MAX_MESSAGE_SIZE = 16 * 2 ** 20;

/** For a value that other code has parsed. */
export function isShallow(value: unknown, depth = MAX_JSON_DEPTH): boolean {
  if (typeof value !== 'object' || value === null) return true;
  return depth > 0 && Object.values(value).every((part) => isShallow(part, depth - 1));
}

/** Looks at the text, since parsing a million open brackets would itself take the memory. */
export function isTooDeep(text: string): boolean {
  let depth = 0;
  let isQuoted = false;
  for (let place = 0; place < text.length && depth <= MAX_JSON_DEPTH; place++) {
    const character = text[place];
    if (character === '"') isQuoted = !isQuoted;
    else if (isQuoted) place += character === '\\' ? 1 : 0;
    else if (character === '[' || character === '{') depth++;
    else if (character === ']' || character === '}') depth--;
  }
  return depth > MAX_JSON_DEPTH;
}

/** Undefined where the text is not JSON, or is nested too deeply. */
export function jsonOrNothing(text: string): Json | undefined {
  if (isTooDeep(text)) return undefined;
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Python writes a missing number as NaN and an endless one as Infinity, which are not JSON. They become null. */
export function withoutNonNumbers(text: string): string {
  if (!/NaN|Infinity/.test(text)) return text;
  let isQuoted = false;
  return text.replace(/\\.|["\n]|NaN|-?Infinity/g, (token) => {
    if (token === '"' || token === '\n') isQuoted = token === '"' && !isQuoted;
    return token.length > 2 && !isQuoted ? 'null' : token;
  });
}

/** JSON with sorted keys, so that equal values give equal text. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(value, (_, part: unknown) =>
    isObject(part) ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1))) : part,
  );
}

export function jsonLines(rows: Iterable<unknown>): string {
  let text = '';
  for (const row of rows) text += `${JSON.stringify(row)}\n`;
  return text;
}
