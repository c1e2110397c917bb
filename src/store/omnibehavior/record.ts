import { isObject, type JsonObject } from '../../base/json.js';
import type { Scenario, Taxonomy } from '../../trace/taxonomy.js';
import { rewriteJson } from '../exact-json.js';
import type { Slice } from './cursor.js';
import { Fault, parseSlice, shown } from './fault.js';

export interface CheckedEvent {
  scenario: Scenario;
  timeText: string;
  /** One line of JSON with `context` and `action`, and `extra` if the record has other fields. */
  json: string | Buffer;
}

const FIELDS = ['type', 'timestamp', 'context', 'action'];
const SURROGATE_ESCAPE = /\\ud[89a-f]/i;

export const folded = (name: string): string => name.trim().toLowerCase();

/** The record with our four fields under their own names, in whatever letter case it had them, and the rest apart. */
function tidied(record: JsonObject): JsonObject {
  const known = Object.entries(record).filter(([key]) => FIELDS.includes(folded(key)));
  const others = Object.entries(record).filter(([key]) => !FIELDS.includes(folded(key)));
  const fields = Object.fromEntries(known.map(([key, value]) => [folded(key), value]));
  return others.length ? { ...fields, extra: Object.fromEntries(others) } : fields;
}

/** Checks events against the layout and a taxonomy's scenarios. A bad one throws a Fault. */
export function eventChecker(taxonomy: Taxonomy): (slice: Slice) => CheckedEvent {
  const scenarios = new Map(
    taxonomy.scenarios.flatMap((scenario) => [scenario.key, ...scenario.names].map((name) => [folded(name), scenario])),
  );
  const names = taxonomy.scenarios.map(({ key, names }) => names[0] ?? key).join(', ');

  return (slice) => {
    const fault = (reason: string, message: string): Fault => new Fault(reason, slice.offset, message);
    const { value, text, mended } = parseSlice(slice);
    if (!isObject(value)) throw fault('not an event', `the event is ${shown(value)}. Make it an object`);
    const usual = Object.keys(value).every((key) => FIELDS.includes(key));
    const { type, timestamp, context, action } = usual ? value : tidied(value);
    const missing = type == null ? 'type' : timestamp == null ? 'timestamp' : action === undefined ? 'action' : '';
    if (missing) throw fault(`missing ${missing}`, `the event has no "${missing}". Add it`);
    const scenario = typeof type === 'string' ? scenarios.get(folded(type)) : undefined;
    if (!scenario) throw fault('unknown scenario', `the scenario ${shown(type)} is unknown. Use one of: ${names}`);
    if (context != null && !isObject(context)) {
      throw fault('bad context', `"context" is ${shown(context)}. Make it an object`);
    }
    if (action !== null && !(Array.isArray(action) && action.every((one) => typeof one?.type === 'string'))) {
      throw fault('bad action', `"action" is ${shown(action)}. Make it a list of objects that each have a "type"`);
    }
    const timeText = typeof timestamp === 'string' ? timestamp.trim() : JSON.stringify(timestamp);
    if (!usual || mended || SURROGATE_ESCAPE.test(text)) {
      return { scenario, timeText, json: rewriteJson(text, (record) => tidied(record as JsonObject)) };
    }
    return { scenario, timeText, json: text.includes('\n') ? text.replaceAll('\n', ' ') : slice.bytes };
  };
}
