import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { OMNI } from './tools.mjs';

const RECORD_USAGE = `data:text/javascript,import { writeFileSync } from 'node:fs';
  process.on('exit', () => writeFileSync(process.env.USAGE_FILE, JSON.stringify(process.resourceUsage())));`;

/** Runs `omni`, or another script, in a process of its own, with its cache in `scratch`, and gives its time and peak memory. */
export function measure(scratch, args, script = OMNI) {
  const env = { OMNI_CACHE_DIR: join(scratch, 'cache'), ...process.env, USAGE_FILE: join(scratch, 'usage.json') };
  const began = performance.now();
  const { status, stderr } = spawnSync(process.execPath, ['--import', RECORD_USAGE, script, ...args], { env });
  if (status !== 0) throw new Error(`omni ${args.join(' ')} failed:\n${stderr}`);
  const usage = JSON.parse(readFileSync(env.USAGE_FILE, 'utf8'));
  return {
    seconds: Number(((performance.now() - began) / 1000).toPrecision(3)),
    cpuSeconds: Number(((usage.userCPUTime + usage.systemCPUTime) / 1e6).toPrecision(3)),
    megabytes: Math.round(usage.maxRSS / 1024),
  };
}
