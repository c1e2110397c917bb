import { isObject, type JsonObject } from '../../base/json.js';
import type { Action } from '../../trace/event.js';
import type { Scenario, Taxonomy } from '../../trace/taxonomy.js';
import { rewriteJson } from '../exact-json.js';
import type { Slice } from './cursor.js';
import { Fault, parseSlice, shown } from './fault.js';
import { folded, plainKeys, respelt, respeltThroughout, speller } from './spelling.js';

export interface CheckedEvent {
  scenario: Scenario;
  timeText: string;
  actions: readonly Action[];
  /** One line of JSON with `context` and `action`, and `extra` if the record has other fields. */
  json: string | Buffer;
}

const FIELDS = ['type', 'timestamp', 'context', 'action'];
const SURROGATE_ESCAPE = /\\ud[89a-f]/i;
const SEVERAL_NUMBERS = /\d[^\d.eE+-]+\d|\.\d+\./;
/** With three digits after it, a comma may as well group thousands. */
const DECIMAL_COMMA = /^(\s*-?\d+),(\d{1,2}|\d{4,})(\D*)$/;

/** The record in the taxonomy's spelling and with decimal points, and its unknown fields apart, under `extra`. */
function tidied(record: JsonObject, spell: (name: string) => string, amounts: readonly string[]): JsonObject {
  const withPoints = (fields: JsonObject): JsonObject => {
    const texts = amounts.flatMap((key) => (typeof fields[key] === 'string' ? [[key, fields[key]] as const] : []));
    return {
      ...fields,
      ...Object.fromEntries(texts.map(([key, text]) => [key, text.replace(DECIMAL_COMMA, '$1.$2$3')])),
    };
  };
  const tidiedAction = (action: unknown): unknown =>
    isObject(action) && typeof action.type === 'string' ? { ...withPoints(action), type: spell(action.type) } : action;
  const { type, timestamp, context, action, ...extra } = respelt(record, (key) =>
    FIELDS.includes(folded(key)) ? folded(key) : key,
  );
  return {
    type,
    timestamp,
    context: isObject(context) ? withPoints(respelt(context, spell)) : context,
    action: Array.isArray(action)
      ? (action.map((one) => tidiedAction(respeltThroughout(one, spell))) as JsonObject[])
      : action,
    extra: Object.keys(extra).length ? extra : undefined,
  };
}

/** Checks events against the layout and a taxonomy. A bad one throws a Fault. */
export function eventChecker(taxonomy: Taxonomy): (slice: Slice) => CheckedEvent {
  const spell = speller(taxonomy);
  const scenarios = new Map(
    taxonomy.scenarios.flatMap((one) =>
      [one.key, ...one.names].flatMap((name) => [name, folded(name)]).map((name) => [name, one]),
    ),
  );
  const scenarioNames = taxonomy.scenarios.map(({ key, names }) => names[0] ?? key).join(', ');
  const numbers = taxonomy.scenarios.flatMap(({ questions }) => questions.filter((one) => one.kind === 'number'));
  const answers = [...new Set(numbers.flatMap(({ truth }) => truth.fields))];
  const amounts = [...answers, ...numbers.flatMap(({ scale }) => (typeof scale === 'string' ? [scale] : []))];

  const unclearIn = (fields: JsonObject, keys: readonly string[]): string | undefined =>
    keys.find((key) => typeof fields[key] === 'string' && SEVERAL_NUMBERS.test(fields[key]));

  /** Nearly every record is, and is then stored from its own bytes. A repeated key shows in the count. */
  function isTidy(record: JsonObject, slice: Slice): boolean {
    const { context, action } = record;
    return (
      plainKeys(record, spell) === slice.keys &&
      Object.keys(record).every((key) => FIELDS.includes(key)) &&
      !(isObject(context) && unclearIn(context, amounts)) &&
      Array.isArray(action) &&
      action.every((one) => typeof one?.type === 'string' && spell(one.type) === one.type && !unclearIn(one, answers))
    );
  }

  function scenarioOf({ type, timestamp, context, action }: JsonObject, offset: number): Scenario {
    const fault = (reason: string, message: string): Fault => new Fault(reason, offset, message);
    const missing = type == null ? 'type' : timestamp == null ? 'timestamp' : action === undefined ? 'action' : '';
    if (missing) throw fault(`missing ${missing}`, `the event has no "${missing}". Add it`);
    const scenario = typeof type === 'string' ? (scenarios.get(type) ?? scenarios.get(folded(type))) : undefined;
    if (!scenario)
      throw fault('unknown scenario', `the scenario ${shown(type)} is unknown. Use one of: ${scenarioNames}`);
    if (context != null && !isObject(context))
      throw fault('bad context', `"context" is ${shown(context)}. Make it an object`);
    if (action !== null && !(Array.isArray(action) && action.every((one) => typeof one?.type === 'string'))) {
      throw fault('bad action', `"action" is ${shown(action)}. Make it a list of objects that each have a "type"`);
    }
    for (const one of (action ?? []) as Action[]) {
      const key = unclearIn(one, answers);
      if (key) throw fault('unreadable number', `"${key}" is ${shown(one[key])}. Write one number, such as 1234.5`);
    }
    return scenario;
  }

  return (slice) => {
    const { value, text, mended } = parseSlice(slice);
    if (!isObject(value))
      throw new Fault('not an event', slice.offset, `the event is ${shown(value)}. Make it an object`);
    const tidy = !mended && isTidy(value, slice) && !(text.includes('\\u') && SURROGATE_ESCAPE.test(text));
    const line = tidy ? undefined : rewriteJson(text, (record) => tidied(record as JsonObject, spell, amounts));
    const record = line === undefined ? value : (JSON.parse(line) as JsonObject);
    return {
      scenario: scenarioOf(record, slice.offset),
      timeText: typeof record.timestamp === 'string' ? record.timestamp.trim() : JSON.stringify(record.timestamp),
      actions: (record.action ?? []) as Action[],
      json: line ?? (text.includes('\n') ? text.replaceAll('\n', ' ') : slice.bytes),
    };
  };
}
