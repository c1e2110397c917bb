// A large table's cells, read in DuckDB by the rules of a small one.

import { literal } from '../../../src/store/sql.js';
import { flagSql, unknownSql } from '../../../src/store/tables/cells.js';
import { kept } from '../../../src/store/tables/scratch.js';
import { type OpenTable, wholeIdSql } from '../../../src/store/tables/small.js';
import { amountSql, type Survey, surveyColumns } from '../../../src/store/tables/survey.js';
import { type Column, requireColumn } from '../../../src/store/tables/table.js';
import type { AuditColumns } from '../read.js';

/** How an answer is written. A `word` is a yes or a no. */
export const FORM = { none: 0, number: 1, word: 2, text: 3 } as const;
const NEITHER = 2;

/**
 * Gives a FROM clause with `line`, `who`, `question`, `item` and `arm`; `real` and `simulated` as numbers, each with its
 * `_form`; and `is_faulty` for a row that cannot be read.
 */
export async function typedRows({ space, table }: OpenTable, columns: AuditColumns): Promise<string> {
  const named = (name: string): Column => requireColumn(table, name);
  const sides = { real: named(columns.real), simulated: named(columns.simulated) };
  const amounts = Object.values(sides);
  const surveys = await surveyColumns(space.db, table, amounts, { amounts });
  const numbers: string[] = [];
  for (const [side, column] of Object.entries(sides)) {
    const survey = surveys.get(column) as Survey;
    numbers.push(
      `${await amountSql(space.db, table, survey, 'Write it without a thousands separator.')} AS ${side}_number`,
    );
  }
  // Words are slow to look up, and DuckDB would look up every cell if it saw them tested twice.
  const words = Object.entries(sides).map(
    ([side, { sql }]) => `CASE WHEN ${side}_number IS NULL THEN
      CASE WHEN ${unknownSql(sql)} THEN NULL ELSE coalesce((${flagSql(sql)})::TINYINT, ${NEITHER}) END END AS ${side}_word`,
  );
  const answers = Object.keys(sides).map(
    (side) => `coalesce(${side}_number, nullif(${side}_word, ${NEITHER})) AS ${side},
      CASE WHEN ${side}_number IS NOT NULL THEN ${FORM.number} WHEN ${side}_word IS NULL THEN ${FORM.none}
        WHEN ${side}_word = ${NEITHER} THEN ${FORM.text} ELSE ${FORM.word} END::TINYINT AS ${side}_form`,
  );
  const { user, question = [], item, arm } = columns;
  const ids = [
    ...new Set([user, ...question, item, arm].flatMap((name) => (name === undefined ? [] : named(name).sql))),
  ];
  const idOf = (name?: string): string => (name === undefined ? 'NULL::VARCHAR' : `${named(name).sql}_id`);
  const isUnread = ids.map((sql) => `CASE WHEN ${sql}_id IS NULL THEN NOT ${unknownSql(sql)} ELSE false END`);
  const isBlank = [user, ...question].map((name) => `${idOf(name)} IS NULL`);
  return kept(
    space,
    `SELECT line, ${idOf(user)} AS who, ${question.map(idOf).join(` || ' / ' || `) || literal(columns.real)} AS question,
      ${idOf(item)} AS item, ${idOf(arm)} AS arm, real, real_form, simulated, simulated_form,
      fault IS NOT NULL OR ${isUnread.join(' OR ')} OR (real_form <> ${FORM.none} AND (${isBlank.join(' OR ')})) AS is_faulty
    FROM (SELECT *, ${answers.join(', ')} FROM (SELECT *, ${words.join(', ')}
      FROM (SELECT *, ${[...numbers, ...ids.map((sql) => `${wholeIdSql(sql)} AS ${sql}_id`)].join(', ')} FROM ${table.from})))`,
  );
}
