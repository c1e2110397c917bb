// Times each study with no model, in a process of its own.
//
//     node bench/studies.mjs [DATA]
//
// With no DATA it generates 200 users of 8,143 events each, the size of the published benchmark.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { writeSample } from '../dist/src/trace/sample/index.js';

const LIMITS = { seconds: 120, megabytes: 2000 };
const OMNI = resolve(import.meta.dirname, '../bin/omni.js');
const RECORD_USAGE = `data:text/javascript,import { writeFileSync } from 'node:fs';
  process.on('exit', () => writeFileSync(process.env.USAGE_FILE, JSON.stringify(process.resourceUsage())));`;

const scratch = mkdtempSync(join(tmpdir(), 'omni-bench-'));

function measure(name, args) {
  const env = { OMNI_CACHE_DIR: join(scratch, 'cache'), ...process.env, USAGE_FILE: join(scratch, 'usage.json') };
  const began = performance.now();
  const { status, stderr } = spawnSync(process.execPath, ['--import', RECORD_USAGE, OMNI, ...args], { env });
  if (status !== 0) throw new Error(`omni ${args.join(' ')} failed:\n${stderr}`);
  const usage = JSON.parse(readFileSync(env.USAGE_FILE, 'utf8'));
  const seconds = Math.round((performance.now() - began) / 1000);
  const cpuSeconds = Math.round((usage.userCPUTime + usage.systemCPUTime) / 1e6);
  const megabytes = Math.round(usage.maxRSS / 1024);
  return { name, seconds, cpuSeconds, megabytes, within: seconds < LIMITS.seconds && megabytes < LIMITS.megabytes };
}

try {
  const data = process.argv[2] ?? join(scratch, 'traces');
  if (!process.argv[2]) writeSample(data, { users: 200, events: 8143 });
  const rows = [
    measure('import', ['sql', data, 'SELECT count(*) FROM events']),
    ...['stats', 'coverage', 'drift', 'chains'].map((study) =>
      measure(study, ['analyze', study, data, '--out', join(scratch, 'out')]),
    ),
  ];
  console.log(`${cpus().length} cores, ${cpus()[0].model}, Node.js ${process.version}`);
  console.table(rows);
  process.exitCode = rows.every(({ within }) => within) ? 0 : 1;
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
