// The metering server's answers. They are well formed and mean nothing.
import { between, pick } from '../dist/src/base/random.js';

const MESSAGES = ['my order is late', 'is this still in stock', 'thanks'];

/** A value that fits a JSON Schema. */
export function filled(schema, random, root = schema) {
  const part = (inner) => filled(inner ?? {}, random, root);
  if (schema.$ref)
    return part(
      schema.$ref
        .split('/')
        .slice(1)
        .reduce((node, key) => node[key], root),
    );
  if ('const' in schema) return schema.const;
  if (schema.enum) return pick(schema.enum, random);
  if (schema.anyOf ?? schema.oneOf) return part((schema.anyOf ?? schema.oneOf)[0]);
  const { minimum = Math.min(0, schema.maximum ?? 0), maximum = minimum + 90 } = schema;
  switch ([schema.type].flat()[0]) {
    case 'object':
      return Object.fromEntries(Object.entries(schema.properties ?? {}).map(([key, field]) => [key, part(field)]));
    case 'array':
      return Array.from({ length: schema.minItems ?? Math.min(1, schema.maxItems ?? 1) }, () => part(schema.items));
    case 'boolean':
      return random() < 0.4;
    case 'integer':
      return between(minimum, maximum, random);
    case 'number':
      return minimum + (between(0, 100, random) * (maximum - minimum)) / 100;
    case 'null':
      return null;
    default:
      return pick(MESSAGES, random);
  }
}

/** For a request with no schema, the prompt's last words tell what is asked. */
export function freeAnswer(prompt, random) {
  const ending = prompt.slice(-300);
  if (/\byes\b/i.test(ending) && /\bno\b/i.test(ending)) return random() < 0.4 ? 'Yes' : 'No';
  return /seconds|number|秒|整数/.test(ending) ? String(between(0, 90, random)) : pick(MESSAGES, random);
}
