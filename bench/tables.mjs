// Times `omni import` on a large CSV file, and `omni curate` on data the size of the published benchmark.
//
//     node bench/tables.mjs import [ROWS]
//     node bench/tables.mjs curate [DATA]

import { join } from 'node:path';
import { openDatabase } from '../dist/src/store/database.js';
import { literal } from '../dist/src/store/sql.js';
import { writeSample } from '../dist/src/trace/sample/index.js';
import { measure } from './measure.mjs';
import { scratchFolder } from './tools.mjs';

const [job, given] = process.argv.slice(2);
const scratch = scratchFolder();
const out = ['--out', join(scratch, 'out')];

const jobs = {
  async import() {
    const log = join(scratch, 'log.csv');
    const db = await openDatabase();
    await db.run(`COPY (
      SELECT 'u' || hash(i) % 50000 AS user_id, TIMESTAMP '2024-01-01' + to_seconds(i * 7 // 10) AS time,
        'i' || hash(i + 1) % 200000 AS item, 'c' || hash(i + 1) % 40 AS category, hash(i + 1) % 5000 / 100 AS price,
        (hash(i + 2) % 5 = 0)::INT AS clicked, (hash(i + 3) % 50 = 0)::INT AS bought, hash(i + 4) % 300 AS dwell
      FROM range(${Number(given ?? 1e7)}) AS rows(i)) TO ${literal(log)}`);
    db.close();
    const columns = '--user user_id --time time --item item --flags clicked,bought --amounts dwell'.split(' ');
    return { import: measure(scratch, ['import', log, ...columns, ...out]) };
  },
  curate() {
    const data = given ?? join(scratch, 'traces');
    if (!given) writeSample(data, { users: 200, events: 8143 });
    measure(scratch, ['sql', data, 'SELECT 1']);
    return {
      curate: measure(scratch, ['curate', data, ...out]),
      'curate --users 20': measure(scratch, ['curate', data, '--users', '20', ...out]),
    };
  },
};

if (!Object.hasOwn(jobs, job)) throw new Error('Name a job: import or curate.');
console.table(await jobs[job]());
