import { isObject, type Json, type JsonObject } from '../../../src/base/json.js';

/** The part of JSON Schema that probing reads. */
export interface Schema {
  type?: string;
  description?: string;
  properties?: Record<string, Schema>;
  required?: readonly string[];
  items?: Schema;
  enum?: readonly Json[];
  default?: Json;
  format?: string;
  minimum?: number;
  maximum?: number;
  minLength?: number;
  maxLength?: number;
  minItems?: number;
  maxItems?: number;
}

const MAX_SCHEMA_DEPTH = 8;

/** One plain reading of a tool's schema: local references are followed, and of several choices the first is taken. */
export function plainSchema(node: unknown, root: unknown = node, depth = 0): Schema {
  if (!isObject(node) || depth > MAX_SCHEMA_DEPTH) return {};
  const { $ref, anyOf, oneOf, allOf, ...own } = node;
  const choices = [anyOf, oneOf, allOf].find(Array.isArray) as readonly Json[] | undefined;
  const target =
    typeof $ref === 'string'
      ? $ref
          .split('/')
          .slice(1)
          .reduce<unknown>((part, key) => (isObject(part) ? part[key] : undefined), root)
      : choices?.find((choice) => isObject(choice) && choice.type !== 'null');
  const inner = (part: unknown): Schema => plainSchema(part, root, depth + 1);
  const number = (value: unknown): number | undefined => (typeof value === 'number' ? value : undefined);
  const past = (bound: unknown, step: number): number | undefined =>
    typeof bound === 'number' ? bound + step : undefined;
  const read: Schema = {
    type: [own.type ?? (own.properties && 'object')]
      .flat()
      .find((type): type is string => typeof type === 'string' && type !== 'null'),
    description: typeof own.description === 'string' ? own.description : undefined,
    properties: isObject(own.properties)
      ? Object.fromEntries(Object.entries(own.properties).map(([key, part]) => [key, inner(part)]))
      : undefined,
    required: Array.isArray(own.required) ? own.required.map(String) : undefined,
    items: own.items === undefined ? undefined : inner(own.items),
    enum: own.const !== undefined ? [own.const] : Array.isArray(own.enum) && own.enum.length > 0 ? own.enum : undefined,
    default: own.default ?? undefined,
    format: typeof own.format === 'string' ? own.format : undefined,
    minimum: number(own.minimum) ?? past(own.exclusiveMinimum, 1),
    maximum: number(own.maximum) ?? past(own.exclusiveMaximum, -1),
    minLength: number(own.minLength),
    maxLength: number(own.maxLength),
    minItems: number(own.minItems),
    maxItems: number(own.maxItems),
  };
  return { ...inner(target), ...Object.fromEntries(Object.entries(read).filter(([, value]) => value !== undefined)) };
}

/** A place in a call's arguments. */
export interface Site {
  path: readonly (string | number)[];
  value: Json;
  schema: Schema;
}

/** Every place in a value, the whole of it first. */
export function sitesOf(value: Json, schema: Schema, path: Site['path'] = []): Site[] {
  const parts: Site[] = Array.isArray(value)
    ? value.flatMap((part: Json, index) => sitesOf(part, schema.items ?? {}, [...path, index]))
    : Object.entries(isObject(value) ? value : {}).flatMap(([key, part = null]) =>
        sitesOf(part, schema.properties?.[key] ?? {}, [...path, key]),
      );
  return [{ path, value, schema }, ...parts];
}

/** A copy with one place replaced, or with undefined left out. */
export function replaced(whole: JsonObject, path: Site['path'], value: Json | undefined): JsonObject {
  const put = (part: Json | undefined, [key, ...rest]: Site['path']): Json | undefined => {
    if (key === undefined) return value;
    if (Array.isArray(part)) return part.map((each: Json, index) => (index === key ? (put(each, rest) ?? null) : each));
    const { [key]: old, ...others } = isObject(part) ? part : ({} as JsonObject);
    const next = put(old, rest);
    return next === undefined ? others : { ...(part as JsonObject), [key]: next };
  };
  return put(whole, path) as JsonObject;
}
