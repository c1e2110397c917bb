// Times `omni import` on a large CSV file, and `omni curate` on data the size of the published benchmark.
//
//     node bench/tables.mjs import [ROWS]
//     node bench/tables.mjs curate [DATA]

import { join } from 'node:path';
import { writeSample } from '../dist/src/trace/sample/index.js';
import { LOG_COLUMNS, writeLog } from './logs.mjs';
import { measure } from './measure.mjs';
import { scratchFolder } from './tools.mjs';

const [job, given] = process.argv.slice(2);
const scratch = scratchFolder();
const out = ['--out', join(scratch, 'out')];

const jobs = {
  async import() {
    const log = await writeLog(join(scratch, 'log.csv'), Number(given ?? 1e7), 50_000);
    return { import: measure(scratch, ['import', log, ...LOG_COLUMNS, ...out]) };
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
