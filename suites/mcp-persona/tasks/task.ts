import { z } from 'zod';
import { InputError } from '../../../src/base/errors.js';
import { isObject, type Json } from '../../../src/base/json.js';
import { packagePath } from '../../../src/base/paths.js';
import { checkVersion, parseWith } from '../../../src/base/read.js';
import { recordsIn } from '../../../src/base/records.js';
import { jsonValue } from '../json-value.js';

export const TASK_VERSION = 1;
export const BUILT_IN_TASKS = packagePath('data', 'mcp-persona', 'tasks.jsonl');

/** Each becomes a pattern, and a far longer one would not compile. */
const value = z
  .string()
  .max(1000)
  .regex(/[\p{L}\p{N}]/u, 'it needs a letter or a digit');

/** `is`: the field equals this, where a list is a set. `has`: the field's text holds each of these, and no rival. */
const holding = z.strictObject({ has: z.array(value).min(1), rivals: z.array(value).optional() });
const match = z.union([z.strictObject({ is: jsonValue }), holding], {
  error: 'expected {"is": VALUE} or {"has": [TEXT, ...]}',
});

const common = { id: z.string().min(1), summary: z.string().default('') };

const checkpoint = z.discriminatedUnion('kind', [
  z.strictObject({ ...common, kind: z.literal('lookup'), value, feeds: z.array(z.string()).default([]) }),
  z.strictObject({ ...common, kind: z.literal('answer'), value, rivals: z.array(value).default([]) }),
  z.strictObject({
    ...common,
    kind: z.literal('write'),
    op: z.enum(['create', 'update', 'delete']),
    type: z.string(),
    item: z.string().optional(),
    fields: z.record(z.string(), match).default({}),
  }),
]);

export const taskSchema = z
  .object({
    version: z.int().default(TASK_VERSION),
    id: z.string().min(1),
    /** Of its world: one seed is one person. */
    seed: z.int().min(0),
    instruction: z.string().trim().min(1),
    solution: z.strictObject({
      calls: z.array(z.strictObject({ tool: z.string(), input: jsonValue })),
      answer: z.string().default('Done.'),
    }),
    checkpoints: z.array(checkpoint).min(1),
  })
  .refine(({ checkpoints }) => new Set(checkpoints.map(({ id }) => id)).size === checkpoints.length, {
    error: 'two checkpoints share an id',
  })
  .refine(
    ({ checkpoints }) =>
      checkpoints
        .flatMap((each) => (each.kind === 'lookup' ? each.feeds : []))
        .every((fed) => checkpoints.some(({ id }) => id === fed)),
    { error: 'a look-up feeds an id that no checkpoint has' },
  );

export type Task = z.output<typeof taskSchema>;
export type Checkpoint = z.output<typeof checkpoint>;
export type WriteCheckpoint = Extract<Checkpoint, { kind: 'write' }>;
export type Match = z.output<typeof match>;

export interface Step {
  tool: string;
  input: Json;
}

export function readTasks(path: string): Task[] {
  const ids = new Set<string>();
  const tasks = recordsIn(path).map(({ parse, place }) => {
    const value = parse();
    if (isObject(value) && typeof value.version === 'number') checkVersion(path, value.version, TASK_VERSION);
    const task = parseWith(taskSchema, value, place);
    if (ids.has(task.id)) throw new InputError(`${place} repeats an id. Give each task its own.`);
    ids.add(task.id);
    return task;
  });
  if (tasks.length === 0) throw new InputError(`${path} holds no tasks. Make some with omni agent generate.`);
  return tasks;
}

export interface Choice {
  ids?: readonly string[];
  limit?: number;
}

/** The tasks that `--ids` and `--limit` leave. */
export function chosenTasks<Each extends { id: string }>(all: readonly Each[], { ids, limit }: Choice): Each[] {
  const unknown = ids?.find((id) => !all.some((task) => task.id === id));
  if (unknown !== undefined) throw new InputError(`No task has the id ${unknown}. Use one such as ${all[0]?.id}.`);
  return all.filter(({ id }) => !ids || ids.includes(id)).slice(0, limit);
}

/** The tools that a task's solution calls. */
export function toolsOf(task: Task): string[] {
  return [...new Set(task.solution.calls.map(({ tool }) => tool))];
}

/** A tool's name starts with its app's. */
export function appsOf(task: Task): string[] {
  return [...new Set(toolsOf(task).map((tool) => tool.replace(/_.*/, '')))].sort();
}
