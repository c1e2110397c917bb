import { join } from 'node:path';
import { loadRun } from '../../../engine/load.js';
import { JOURNAL_FILE } from '../../../src/runs/folder.js';
import type { Database } from '../../../src/store/database.js';
import { filePattern, literal } from '../../../src/store/sql.js';
import { createTable } from '../../../src/store/views.js';
import { largeAudit } from './benchmark.js';
import { BLOCK } from './blocks.js';

const LISTS = {
  user: 'INTEGER',
  item: 'INTEGER',
  arm: 'INTEGER',
  occasion: 'INTEGER',
  truth: 'DOUBLE',
  answer: 'DOUBLE',
  probability: 'DOUBLE',
};

/** Makes the view of a large audit's answers, which DuckDB reads straight from the journal. */
export async function largeAuditViews(db: Database, folder: string): Promise<string[]> {
  const { users, items, arms, asked } = loadRun(largeAudit, folder).table;
  const questions = asked.map(({ question: { key, kind } }, place) => ({ place, name: key, kind }));
  const [place, name] = ['INTEGER', 'VARCHAR'];
  await createTable(db, 'question_names', { place, name, kind: name }, questions);
  for (const [list, names] of Object.entries({ user: users, item: items, arm: arms }))
    await createTable(
      db,
      `${list}_names`,
      { place, name },
      names.map((name, place) => ({ place, name })),
    );
  // The longest line is the plan, and JSON spends at most six bytes on a character.
  const longest = 2 ** 24 + 6 * JSON.stringify([users, items, arms, asked]).length;
  const fields = Object.entries(LISTS).map(([list, type]) => `"${list}" ${type}[]`);
  const lists = Object.keys(LISTS).map((list) => `unnest(value."${list}") AS "${list}"`);
  await db.run(`CREATE VIEW answers AS
    SELECT users.name AS user_id, occasion, questions.name AS question, kind, items.name AS item, arms.name AS arm,
      1::DOUBLE AS weight, answer IS NOT NULL AS answered, truth, answer, probability
    FROM (SELECT value.question, ${lists.join(', ')}
      FROM read_json(${filePattern(join(folder, JOURNAL_FILE))}, format = 'newline_delimited', ignore_errors = true,
        hive_partitioning = false, maximum_object_size = ${longest},
        columns = {type: 'VARCHAR', value: ${literal(`STRUCT(question INTEGER, ${fields.join(', ')})`)}})
      WHERE type = ${literal(BLOCK)}) AS cells
    JOIN question_names AS questions ON questions.place = cells.question JOIN user_names AS users ON users.place = cells."user"
    LEFT JOIN item_names AS items ON items.place = cells.item LEFT JOIN arm_names AS arms ON arms.place = cells.arm`);
  return ['answers'];
}
