// Times each study with no model, in a process of its own. The import is not part of a study, and is not timed.
//
//     node bench/studies.mjs [DATA]
//
// With no DATA it generates 200 users of 8,143 events each, the size of the published benchmark.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { cpus, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { openDataset } from '../dist/src/store/open.js';
import { writeSample } from '../dist/src/trace/sample/index.js';

// On a busy machine the wait says little, and CPU time (summed over threads) bounds what an idle one would take.
const LIMITS = { seconds: 120, megabytes: 2000 };
const OMNI = fileURLToPath(new URL('../bin/omni.js', import.meta.url));
const RECORD_USAGE = `data:text/javascript,import { writeFileSync } from 'node:fs';
  process.on('exit', () => writeFileSync(process.env.USAGE_FILE, JSON.stringify(process.resourceUsage())));`;

const scratch = mkdtempSync(join(tmpdir(), 'omni-bench-'));
process.env.OMNI_CACHE_DIR = join(scratch, 'cache');
process.env.USAGE_FILE = join(scratch, 'usage.json');

function measure(study, folder) {
  const args = ['--import', RECORD_USAGE, OMNI, 'analyze', study, folder, '--out', join(scratch, 'out')];
  const began = performance.now();
  const { status, stderr } = spawnSync(process.execPath, args);
  if (status !== 0) throw new Error(`omni analyze ${study} failed:\n${stderr}`);
  const seconds = Math.round((performance.now() - began) / 1000);
  const usage = JSON.parse(readFileSync(process.env.USAGE_FILE, 'utf8'));
  const cpuSeconds = Math.round((usage.userCPUTime + usage.systemCPUTime) / 1e6);
  const megabytes = Math.round(usage.maxRSS / 1024);
  const within = Math.min(seconds, cpuSeconds) < LIMITS.seconds && megabytes < LIMITS.megabytes;
  console.log(JSON.stringify({ study, seconds, cpuSeconds, megabytes, load: Math.round(loadavg()[0]), within }));
  if (!within) process.exitCode = 1;
}

try {
  const data = process.argv[2] ?? join(scratch, 'traces');
  if (!process.argv[2]) writeSample(data, { users: 200, events: 8143 });
  const { folder, manifest, close } = await openDataset(data);
  close();
  console.log(
    `${manifest.users} users, ${manifest.events} events; ${cpus().length} × ${cpus()[0].model}; ${process.version}`,
  );
  for (const study of ['chains', 'drift', 'coverage', 'stats']) measure(study, folder);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
