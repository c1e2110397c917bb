import { statSync } from 'node:fs';
import { z } from 'zod';
import { InputError } from '../../base/errors.js';
import type { Feedback } from '../../base/feedback.js';
import { isObject } from '../../base/json.js';
import { MAX_WHOLE_FILE_BYTES, parseWith } from '../../base/read.js';
import { recordsIn } from '../../base/records.js';
import { readTable } from '../../store/tables/small.js';
import type { Case } from '../../tasks/target.js';
import { isChoice } from '../../trace/questions/choice.js';
import { type CellType, cellOf, isAmount, isRate, type Question, type Taxonomy } from '../../trace/taxonomy.js';
import { authorsEntries, isAuthorsRecord, streamedRecords } from './authors.js';
import type { Entry } from './entry.js';

const Values = z.record(z.string(), z.unknown());
const Line = z
  .object({
    id: z.string(),
    answers: Values.nullish(),
    probabilities: Values.nullish(),
    quantiles: Values.nullish(),
    chances: Values.nullish(),
    own: Values.nullish(),
    second: Values.nullish(),
    marks: Values.nullish(),
  })
  .refine(
    ({ answers, probabilities, quantiles, chances }) => answers !== undefined || probabilities || quantiles || chances,
    {
      path: ['answers'],
      message: 'give "answers", "probabilities" or "quantiles"',
    },
  );
const QUANTILE_COLUMNS = ['p10', 'p50', 'p90'];

export type Targets = { cases: readonly Case[]; questions: readonly Question[]; taxonomy: Taxonomy };

/** The records of our JSON Lines, of the authors' results file, or of a table with a column for each question. */
export async function readEntries(file: string, targets: Targets, feedback: Feedback): Promise<Entry[]> {
  if (/\.(csv|tsv|parquet)(\.gz)?$/i.test(file)) return tableEntries(file, targets.questions, feedback);
  const isHuge = (statSync(file, { throwIfNoEntry: false })?.size ?? 0) > MAX_WHOLE_FILE_BYTES;
  const records = isHuge
    ? numbered(file, await streamedRecords(file))
    : recordsIn(file).map(({ place, parse }) => ({ place, record: parse() }));
  if (records.length === 0) throw new InputError(`${file} holds no predictions. Write one line for each target.`);
  if (isAuthorsRecord(records[0]?.record)) return authorsEntries(records, targets.cases, targets.taxonomy);
  return records.map(({ place, record }) => {
    const fields = isObject(record)
      ? Object.fromEntries(Object.entries(record).map(([key, value]) => [key.trim().toLowerCase(), value]))
      : record;
    const { id, answers, ...rest } = parseWith(Line, fields, place);
    return { place, id: id.trim(), answers: answers ?? {}, ...rest };
  });
}

function numbered(file: string, records: readonly unknown[]): { place: string; record: unknown }[] {
  return records.map((record, index) => ({ place: `${file}, record ${index + 1}`, record }));
}

async function tableEntries(file: string, questions: readonly Question[], feedback: Feedback): Promise<Entry[]> {
  const [rates, amounts] = [questions.filter(isRate), questions.filter(isAmount)];
  const choices = questions.filter(isChoice);
  const kinds: Record<string, CellType> = Object.fromEntries([
    ...questions.map((question) => [question.key, cellOf(question)]),
    ...rates.map(({ key }) => [`${key}_probability`, 'number']),
    ...amounts.flatMap(({ key }) => QUANTILE_COLUMNS.map((name) => [`${key}_${name}`, 'number'])),
    ...choices.map(({ key }) => [`${key}_chances`, 'text']),
    ['id', 'text'],
  ]);
  const { rows } = await readTable(file, kinds, { ...feedback, required: ['id'] });
  const others = [...new Set(rows.flatMap((row) => Object.keys(row.others)))];
  if (others.length > 0)
    feedback.onNotice?.(`${file}: these columns name no question, and are not read: ${others.join(', ')}.`);
  return rows.map(({ place, cells }) => ({
    place,
    id: String(cells.id ?? ''),
    answers: Object.fromEntries(questions.map(({ key }) => [key, cells[key]])),
    probabilities: Object.fromEntries(rates.map(({ key }) => [key, cells[`${key}_probability`]])),
    chances: Object.fromEntries(choices.map(({ key }) => [key, cells[`${key}_chances`]])),
    quantiles: Object.fromEntries(
      amounts.flatMap(({ key }) => {
        const parts = QUANTILE_COLUMNS.map((name) => cells[`${key}_${name}`] ?? null);
        return parts.some((part) => part !== null) ? [[key, parts]] : [];
      }),
    ),
  }));
}
