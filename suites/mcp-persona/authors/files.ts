import { join } from 'node:path';
import { z } from 'zod';
import { InputError } from '../../../src/base/errors.js';
import { isFolder, listFolder } from '../../../src/base/files.js';
import { readRecords } from '../../../src/base/records.js';
import { jsonValue } from '../json-value.js';

const id = z
  .union([z.string().trim().min(1), z.number()], { error: 'expected an id, as a text or a number' })
  .transform(String);
const anything = jsonValue.optional();
const listOf = <T>(item: z.ZodType<T>): z.ZodType<T[]> =>
  z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);

/** For what only helps the judge: an entry of another shape is passed over, and does not refuse the file. */
const thoseOf = <T>(item: z.ZodType<T>): z.ZodType<T[]> =>
  z
    .unknown()
    .optional()
    .transform((given) => [given].flat().flatMap((each) => item.safeParse(each).data ?? []));

const checkpoint = z.discriminatedUnion('checkpoint_type', [
  z.object({ checkpoint_type: z.literal('personalized_search'), GT_value: jsonValue }),
  z.object({
    checkpoint_type: z.literal('operate'),
    tool: anything,
    operate_type: anything,
    summary: anything,
    context: thoseOf(z.object({ server_name: z.string(), context_id: id })),
  }),
]);

export const authorsTask = z
  .object({
    id,
    query_type: z.string().nullish(),
    instruction: z.string(),
    context: z.object({ necessary_context: anything, unnecessary_context: anything }).nullish().catch(undefined),
    chains: z.array(z.string()).nullish(),
    sampled_contexts: z
      .record(z.string(), thoseOf(z.object({ id, data: anything })))
      .nullish()
      .catch(undefined),
    gt: z.array(checkpoint).nullish(),
    gt_annotation: z.object({ summary: anything }).nullish().catch(undefined),
  })
  .refine(({ chains, gt }) => chains ?? gt, "it has neither gt nor chains, so it is not in the authors' format")
  .transform(({ chains, gt, ...task }) => ({ ...task, chains: chains ?? [], gt: gt ?? [] }));

const authorsResult = z.object({
  task_id: id,
  tool_calls: listOf(z.object({ tool_name: z.string(), input: anything, output: anything })),
  final_answer: anything,
});

export type AuthorsTask = z.output<typeof authorsTask>;
export type AuthorsCheckpoint = z.output<typeof checkpoint>;
export type AuthorsResult = z.output<typeof authorsResult>;

/** From a file, or a folder of files. */
function readAll<T>(path: string, schema: z.ZodType<T>): T[] {
  if (!isFolder(path)) return readRecords(path, schema);
  const files = listFolder(path).filter((name) => /^[^.].*\.jsonl?$/.test(name));
  return files.flatMap((name) => readAll(join(path, name), schema));
}

function byId<T>(path: string, noun: string, records: readonly T[], idOf: (record: T) => string): Map<string, T> {
  const found = new Map<string, T>();
  for (const record of records) {
    if (found.has(idOf(record)))
      throw new InputError(`${path} has two ${noun}s with the id ${idOf(record)}. Keep one.`);
    found.set(idOf(record), record);
  }
  if (found.size === 0) throw new InputError(`${path} holds no ${noun}s. Check the path.`);
  return found;
}

export function readAuthorsTasks(path: string): AuthorsTask[] {
  return [...byId(path, 'task', readAll(path, authorsTask), (task) => task.id).values()];
}

export function readAuthorsResults(path: string): Map<string, AuthorsResult> {
  const results = byId(path, 'result', readAll(path, authorsResult), (result) => result.task_id);
  // Under other names, all the work would be judged as not done, and the judge paid for it.
  if ([...results.values()].every(({ tool_calls, final_answer }) => !tool_calls.length && final_answer === undefined)) {
    throw new InputError(`${path} has no result with tool_calls or a final_answer. Give those fields these names.`);
  }
  return results;
}
