// Large made-up tables, written by DuckDB in seconds.
import { renameSync } from 'node:fs';
import { openDatabase } from '../dist/src/store/database.js';
import { literal } from '../dist/src/store/sql.js';

export const LOG_COLUMNS = '--user user_id --time time --item item --flags clicked,bought --amounts dwell'.split(' ');
export const ANSWER_COLUMNS = '--user user_id --question question --real real --simulated simulated'.split(' ');

async function writeCsv(file, columns, rows) {
  const db = await openDatabase();
  await db.run(`COPY (SELECT ${columns} FROM range(${rows}) AS rows(i)) TO ${literal(`${file}.part`)} (FORMAT csv)`);
  db.close();
  renameSync(`${file}.part`, file);
  return file;
}

/** A log of eight columns for `omni import`, with as many rows for each user. */
export const writeLog = (file, rows, users) =>
  writeCsv(
    file,
    `'u' || i % ${users} AS user_id, TIMESTAMP '2024-01-01' + to_seconds(i * 7000000 // ${rows}) AS time,
    'i' || hash(i, 'item') % 200000 AS item, 'c' || hash(i, 'item') % 40 AS category, hash(i, 'item') % 5000 / 100 AS price,
    (hash(hash(i) // 3) % 100 < 5 + hash(i % ${users}) % 30)::INT AS clicked, (hash(hash(i) // 5) % 50 = 0)::INT AS bought,
    hash(hash(i) // 7) % 300 AS dwell`,
    rows,
  );

/** Real answers to four questions beside a simulator's chances, for `omni audit`. The simulator knows each user's rate. */
export const writeAnswers = (file, rows, users) =>
  writeCsv(
    file,
    `'u' || i % ${users} AS user_id, 'q' || i // ${users} % 4 AS question,
    (hash(hash(i) // 3) % 100 < 5 + hash(i % ${users}) % 50)::INT AS real, (5 + hash(i % ${users}) % 50) / 100 AS simulated`,
    rows,
  );
