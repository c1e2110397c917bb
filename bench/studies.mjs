import { cpus, loadavg } from 'node:os';
import { join } from 'node:path';
import { writeSample } from '../dist/src/trace/sample/index.js';
import { measure } from './measure.mjs';
import { scratchFolder } from './tools.mjs';

const LIMITS = { seconds: 120, megabytes: 2000 };
const scratch = scratchFolder();

const data = process.argv[2] ?? join(scratch, 'traces');
if (!process.argv[2]) writeSample(data, { users: 200, events: 8143 });
measure(scratch, ['sql', data, 'SELECT 1']);
console.log(`${cpus().length} × ${cpus()[0].model}; ${process.version}`);
for (const study of ['chains', 'drift', 'coverage', 'stats']) {
  const used = measure(scratch, ['analyze', study, data, '--out', join(scratch, 'out')]);
  // On a busy machine the wait says little, and CPU time (summed over threads) bounds what an idle one would take.
  const within = Math.min(used.seconds, used.cpuSeconds) < LIMITS.seconds && used.megabytes < LIMITS.megabytes;
  console.log(JSON.stringify({ study, ...used, load: Math.round(loadavg()[0]), within }));
  if (!within) process.exitCode = 1;
}
