// A user's own tasks: goals, real dialogues to start from, or both.

import { z } from 'zod';
import { InputError } from '../../../src/base/errors.js';
import type { Feedback } from '../../../src/base/feedback.js';
import { hashOf } from '../../../src/base/hash.js';
import { isObject, type JsonObject } from '../../../src/base/json.js';
import { parseWith } from '../../../src/base/read.js';
import { recordsIn } from '../../../src/base/records.js';
import { counted } from '../../../src/base/strings.js';
import type { Dialogue } from '../../../src/dialogue/dialogue.js';
import { readDialogues } from '../../../src/dialogue/read.js';
import { dialogueOf, holdsMessages, USUAL_NAMES } from '../../../src/dialogue/record.js';
import { speechOf } from '../../../src/dialogue/turns.js';
import { linesOf } from '../../mcp-persona/authors/play.js';
import { jsonValue } from '../../mcp-persona/json-value.js';
import type { DialogueTask, Test, Turn } from '../types.js';
import { Condition } from './condition.js';
import { withoutDetails } from './details.js';

const ALIASES = {
  id: ['task_id', 'task'],
  goal: ['instruction'],
  person: USUAL_NAMES.person,
} as const;

const text = z.union([z.string(), z.number()], 'expected a text').transform((given) => String(given).trim());
const words = jsonValue.transform((given) => linesOf(given).join('\n').trim());
const goalTask = z.object({
  id: text.optional(),
  person: text.optional(),
  goal: words.optional(),
  persona: words.optional(),
  details: z.record(z.string(), words, 'expected an object of names and values').default({}),
  opening: text.optional(),
  context: jsonValue.optional(),
  success: jsonValue.optional(),
});

export const isTable = (path: string): boolean => /\.(?:csv|tsv|xlsx|parquet)(?:\.gz)?$/i.test(path);

/** A record's fields under our names, in any letter case, less the empty ones. */
function fieldsOf(record: JsonObject): JsonObject {
  const given = new Map(
    Object.entries(record).flatMap(([name, value]) =>
      value === null || value === '' ? [] : [[name.trim().toLowerCase(), value]],
    ),
  );
  for (const [name, others] of Object.entries(ALIASES)) {
    const used = [name, ...others].find((other) => given.has(other));
    const value = used && given.get(used);
    for (const other of others) given.delete(other);
    if (used) given.set(name, value);
  }
  return Object.fromEntries(given);
}

function testOf(success: z.output<typeof goalTask>['success'], place: string): Test | undefined {
  if (success === undefined) return undefined;
  if (isObject(success)) return { kind: 'condition', condition: parseWith(Condition, success, `${place}, in success`) };
  if (typeof success === 'string') return { kind: 'criterion', criterion: success };
  throw new InputError(
    `${place}: success is neither a condition, such as {"says": ["refund"]}, nor a sentence for a judge. Write it as one.`,
  );
}

/** The user's first words, with the agent's greeting before them. Nothing later is kept, since that is what is simulated. */
function openingOf(dialogue: Dialogue): Turn[] {
  const first = speechOf(dialogue).turns.find((turn) => turn.text);
  if (!first) return [];
  const greeting = dialogue.messages
    .slice(0, first.place)
    .findLast(({ role, content }) => role === 'assistant' && content);
  return [
    ...(greeting ? [{ role: 'assistant', content: greeting.content, isGiven: true } as const] : []),
    { role: 'user', content: first.text, isGiven: true },
  ];
}

function seededFrom(dialogue: Dialogue): DialogueTask {
  const { id, person } = dialogue;
  return { id, person, source: id, role: { details: {}, examples: [] }, opening: openingOf(dialogue) };
}

function taskOf(record: unknown, place: string, number: number, onUnknown: (name: string) => void): DialogueTask {
  if (Array.isArray(record)) return seededFrom(dialogueOf(record, place, String(number)));
  if (!isObject(record)) throw new InputError(`${place} is not a task. Write it as {"goal": "what the user wants"}.`);
  const fields = fieldsOf(record);
  const dialogue = USUAL_NAMES.messages.some((name) => name in record)
    ? dialogueOf({ ...record, success: undefined }, place, String(number))
    : undefined;
  if (dialogue && fields.goal === undefined) return seededFrom(dialogue);
  if (!dialogue) for (const name of Object.keys(fields)) if (!(name in goalTask.shape)) onUnknown(name);
  const {
    id = dialogue?.id ?? String(number),
    person,
    goal,
    persona,
    details,
    opening,
    context,
    success,
  } = parseWith(goalTask, fields, place);
  if (!goal && !opening)
    throw new InputError(`${place} has no goal. Give it a "goal", an "opening" or the "messages" of a real dialogue.`);
  const held = Object.fromEntries(Object.entries(details).filter(([, value]) => value));
  // The tries of a benchmark's task were opened by a simulator, so only their goal is taken.
  const real = dialogue && !dialogue.simulator && !('trial' in fields) ? dialogue : undefined;
  return {
    id,
    person,
    source: real?.id,
    role: { goal: goal && withoutDetails(goal, held), persona, details: held, examples: [] },
    opening: opening ? [{ role: 'user', content: opening, isGiven: true }] : real ? openingOf(real) : [],
    context,
    // Beside messages, a yes or no is how that dialogue went.
    test: dialogue && !isObject(success) ? undefined : testOf(success, place),
  };
}

/** In a table, `detail: NAME` is a detail's column, and `says` a phrase that the agent must say. */
async function rowsIn(
  path: string,
  feedback: Feedback,
): Promise<{ place: string; number: number; parse(): unknown }[]> {
  const { readTable } = await import('../../../src/store/tables/small.js');
  const kindsOf = (columns: readonly string[]) => Object.fromEntries(columns.map((name) => [name, 'text' as const]));
  const { rows } = await readTable(path, kindsOf, feedback);
  return rows.map(({ place, cells }, index) => {
    const named = Object.entries(cells).map(([name, value]) => ({
      name,
      value,
      detail: /^\s*details?[:._ ]+(.+)/i.exec(name)?.[1]?.trim(),
    }));
    const { says, ...fields } = fieldsOf(
      Object.fromEntries(named.flatMap(({ name, value, detail }) => (detail ? [] : [[name, value]]))),
    );
    if (says !== undefined && fields.success !== undefined)
      throw new InputError(`${place} has both says and success. Keep one.`);
    const details = Object.fromEntries(named.flatMap(({ value, detail }) => (detail ? [[detail, value]] : [])));
    return {
      place,
      number: index + 1,
      parse: () => ({ ...fields, details, ...(says !== undefined && { success: { says } }) }),
    };
  });
}

export async function realDialogues(path: string, feedback: Feedback): Promise<Dialogue[]> {
  const all: Dialogue[] = [];
  await readDialogues(path, {}, feedback, (dialogue) => all.push(dialogue));
  return all;
}

/** Dialogues and nothing else, in a layout that has no record for each: a turn a row, or one object around them all. */
function isLog(records: readonly unknown[], isTabular: boolean): boolean {
  const fields = records.filter(isObject).map(fieldsOf);
  const [first = {}] = fields;
  if (fields.some(({ goal, opening }) => goal !== undefined || opening !== undefined)) return false;
  if (USUAL_NAMES.role.some((name) => name in first)) return true;
  if (isTabular) return USUAL_NAMES.messages.some((name) => name in first);
  return Object.values(first).some(
    (value) => Array.isArray(value) && isObject(value[0]) && holdsMessages(value[0], {}),
  );
}

export async function readOwnTasks(path: string, { onNotice, signal }: Feedback): Promise<DialogueTask[]> {
  const records = isTable(path) ? await rowsIn(path, { onNotice, signal }) : recordsIn(path);
  const values = records.map(({ parse }) => parse());
  const unknown = new Set<string>();
  const given = isLog(values, isTable(path))
    ? (await realDialogues(path, { signal })).map((each) => ({
        place: `${path}, dialogue ${each.id}`,
        task: seededFrom(each),
      }))
    : records.map(({ place, number }, at) => ({
        place,
        task: taskOf(values[at], place, number, (name) => unknown.add(name)),
      }));
  const tasks = new Map<string, DialogueTask>();
  let silent = 0;
  for (const { place, task } of given) {
    const twin = tasks.get(task.id);
    if (twin && hashOf(twin) !== hashOf(task))
      throw new InputError(`${place} repeats the id of another task. Give each its own.`);
    if (task.role.goal || task.opening.length > 0) tasks.set(task.id, task);
    else silent += 1;
  }
  if (tasks.size === 0)
    throw new InputError(`${path} holds no tasks. Write one to a line, as {"goal": "what the user wants"}.`);
  if (silent > 0) onNotice?.(`Left out ${counted(silent, 'dialogue')} of ${path} in which the user says nothing.`);
  if (unknown.size > 0)
    onNotice?.(
      `${path} has fields that are not used: ${[...unknown].slice(0, 10).join(', ')}. A task has: ${Object.keys(goalTask.shape).join(', ')}.`,
    );
  return [...tasks.values()];
}
