import { z } from 'zod';
import { groupBy } from '../../base/collections.js';
import { InputError, messageOf } from '../../base/errors.js';
import { canonicalJson, isObject } from '../../base/json.js';
import { parseWith } from '../../base/read.js';
import { openDatabase } from '../../store/database.js';
import { filePattern } from '../../store/sql.js';
import type { Case } from '../../tasks/target.js';
import type { Taxonomy } from '../../trace/taxonomy.js';
import type { Entry } from './entry.js';

/** One record of the results file that the authors' evaluator writes. */
const Result = z.object({
  user_id: z.union([z.string(), z.number()]),
  action_type: z.string(),
  timestamp: z.string(),
  scene_info: z.object({ context: z.record(z.string(), z.unknown()).nullish() }).nullish(),
  filtered: z.boolean().nullish(),
  llm_judge_scores: z.unknown().optional(),
  questions: z.array(
    z.object({
      type: z.string(),
      field: z.string(),
      true_value: z.unknown().optional(),
      predicted_value: z.unknown().optional(),
      predicted_label: z.unknown().optional(),
      prediction_method: z.string().nullish(),
    }),
  ),
});
type Result = z.infer<typeof Result>;

export function isAuthorsRecord(record: unknown): boolean {
  return isObject(record) && 'user_id' in record && 'action_type' in record;
}

/** With its prompts, a whole results file runs to gigabytes. This streams it, and keeps only what is scored. */
export async function streamedRecords(file: string): Promise<unknown[]> {
  const columns = Object.keys(Result.shape).map((name) => `${name}: 'JSON'`);
  const db = await openDatabase();
  try {
    const rows = await db.query<{ record: string }>(
      `SELECT to_json(result)::VARCHAR AS record
      FROM read_json(${filePattern(file)}, format = 'array', columns = {${columns.join(', ')}}, hive_partitioning = false) AS result`,
    );
    return rows.map(({ record }) => JSON.parse(record));
  } catch (error) {
    throw new InputError(
      `${file} is over 500 MB, and could not be read as the authors' results file (${messageOf(error).split('\n')[0]}). Score fewer users at a time.`,
    );
  } finally {
    db.close();
  }
}

/** Their records have no ids, so each is matched by its user, time and scenario, and then by its truths and scene. */
export function authorsEntries(
  records: readonly { place: string; record: unknown }[],
  cases: readonly Case[],
  { scenarios }: Taxonomy,
): Entry[] {
  const names = new Map(
    scenarios.flatMap(({ key, names }) => [key, ...names].map((name) => [name.toLowerCase(), key])),
  );
  const slots = groupBy(cases, ({ user, scene }) => `${user} at ${scene.timeText} (${scene.scenario})`);
  const taken = new Set<Case>();
  return records.flatMap(({ place, record }) => {
    const result = parseWith(Result, record, place);
    if (result.filtered || result.questions.length === 0) return [];
    const scenario = names.get(result.action_type.toLowerCase()) ?? result.action_type;
    const slot = `${result.user_id} at ${result.timestamp} (${scenario})`;
    const agreeing = slots.get(slot)?.filter((target) => hasTruths(target, result)) ?? [];
    const alike = agreeing.filter((target) => hasScene(target, result));
    const candidates = alike.length > 0 ? alike : agreeing;
    const target = candidates.find((candidate) => !taken.has(candidate)) ?? candidates[0];
    if (target) taken.add(target);
    const id = target?.id ?? (slots.has(slot) ? `${slot}, whose true answers differ` : slot);
    return [{ place, id, ...valuesOf(result) }];
  });
}

function hasTruths({ truth }: Case, { questions }: Result): boolean {
  return questions.every(
    ({ type, field, true_value: value }) =>
      type === 'text' ||
      truth[field] === undefined ||
      value == null ||
      (typeof value !== 'object' && Math.abs(Number(value) - Number(truth[field])) < 0.01),
  );
}

function hasScene({ scene }: Case, { scene_info: info }: Result): boolean {
  return Object.entries(scene.context).every(
    ([key, value]) => canonicalJson(value) === canonicalJson(info?.context?.[key]),
  );
}

function valuesOf({ questions, llm_judge_scores: marks }: Result): Omit<Entry, 'place' | 'id'> {
  const answers = questions.map(({ type, field, predicted_label: label, predicted_value: value }) => [
    field,
    type === 'binary' ? label : value,
  ]);
  const probabilities = questions
    .filter(({ type, prediction_method: method }) => type === 'binary' && method?.includes('logprob'))
    .map(({ field, predicted_value: value }) => [field, value]);
  return {
    answers: Object.fromEntries(answers),
    probabilities: Object.fromEntries(probabilities),
    marks: Object.fromEntries(questions.flatMap(({ type, field }) => (type === 'text' ? [[field, marks]] : []))),
  };
}
