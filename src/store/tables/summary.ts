import { at } from '../../base/collections.js';
import { type Choice, isChoice } from '../../trace/questions/choice.js';
import { type Field, isNumeric, type Question } from '../../trace/taxonomy.js';
import { openImported } from '../dataset.js';
import { literal, pointer } from '../sql.js';
import type { Manifest } from '../types.js';
import type { ImportedTable } from './import.js';

export interface QuestionSummary {
  key: string;
  scenario: string;
  kind: Question['kind'];
  /** The events whose answer is known; null for a text. */
  known: number | null;
  /** For a yes-or-no question this is the rate, from 0 to 1. */
  mean: number | null;
}

/** What an import understood. */
export interface ImportSummary
  extends Pick<Manifest, 'name' | 'hash' | 'language' | 'synthetic' | 'users' | 'events' | 'skipped'>,
    Omit<ImportedTable, 'manifest'> {
  folder: string;
  /** The first and last time, in UTC. */
  from: string;
  to: string;
  scenarios: { key: string; events: number; fields: Pick<Field, 'key' | 'role' | 'separator'>[] }[];
  questions: QuestionSummary[];
}

const optionFields = ({ slate, fields }: Choice): Field[] =>
  fields.map((field) => ({ ...field, key: `${slate}.${field.key}` }));

/** Its figures are read back from the dataset, so they are those that an evaluation will meet. */
export async function summaryOf(folder: string, { manifest, ...found }: ImportedTable): Promise<ImportSummary> {
  const { name, hash, language, synthetic, users, events, skipped, taxonomy } = manifest;
  const dataset = await openImported(folder);
  try {
    const sizes = await dataset.query<{ key: string; events: number; first: Date; last: Date }>(
      `SELECT scenario AS key, count(*) AS events, min(min(time)) OVER () AS first, max(max(time)) OVER () AS last FROM events GROUP BY 1`,
    );
    const answers = await dataset.query<{ key: string; known: number; mean: number | null }>(`
      SELECT key, count(*) AS known, favg(value) AS mean
      FROM (SELECT unnest(map_keys(outcomes)) AS key, unnest(map_values(outcomes)) AS value FROM events) GROUP BY 1`);
    for (const { key: scenario, questions } of taxonomy.scenarios) {
      for (const { key, slate, truth } of questions.filter(isChoice)) {
        const isAsked =
          'flags' in truth
            ? `outcomes[${literal(truth.flags[0] ?? '')}] IS NOT NULL`
            : slate
              ? `json_exists(context, ${literal(pointer(slate))})`
              : `json_contains(actions, ${literal(JSON.stringify({ type: truth.action }))})`;
        const [asked] = await dataset.query<{ known: number }>(
          `SELECT count(*) AS known FROM events WHERE scenario = ${literal(scenario)} AND ${isAsked}`,
        );
        answers.push({ key, known: asked?.known ?? 0, mean: null });
      }
    }
    const { first, last } = at(sizes, 0);
    return {
      folder,
      ...{ name, hash, language, synthetic, users, events },
      from: first.toISOString(),
      to: last.toISOString(),
      scenarios: taxonomy.scenarios.map(({ key, fields, questions }) => ({
        key,
        events: sizes.find((size) => size.key === key)?.events ?? 0,
        fields: [...fields, ...questions.filter(isChoice).flatMap(optionFields)].map(({ key, role, separator }) => ({
          key,
          ...(role && { role }),
          ...(separator && { separator }),
        })),
      })),
      questions: taxonomy.scenarios.flatMap((scenario) =>
        scenario.questions.map(({ key, kind }) => {
          const { known = 0, mean = null } = answers.find((answer) => answer.key === key) ?? {};
          return {
            key,
            scenario: scenario.key,
            kind,
            known: isNumeric({ kind }) || isChoice({ kind }) ? known : null,
            mean,
          };
        }),
      ),
      skipped,
      ...found,
    };
  } finally {
    dataset.close();
  }
}
