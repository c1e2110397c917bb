import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { OMNI } from './tools.mjs';

const RECORD_USAGE = `--require ${JSON.stringify(join(import.meta.dirname, 'usage.cjs'))}`;

export const rounded = (value) => Number(value.toPrecision(3));

/**
 * Runs `omni`, or another script, with its cache in `scratch`. Gives its time, and the CPU time and peak memory of all
 * its Node.js processes, summed. `cores` pins it to those cores, as `taskset` names them.
 */
export function measure(scratch, args, { script = OMNI, cores } = {}) {
  mkdirSync(scratch, { recursive: true });
  const folder = mkdtempSync(join(scratch, 'usage-'));
  const env = {
    OMNI_CACHE_DIR: join(scratch, 'cache'),
    ...process.env,
    NODE_OPTIONS: `${process.env.NODE_OPTIONS ?? ''} ${RECORD_USAGE}`,
    USAGE_FOLDER: folder,
  };
  const [program, ...rest] = [...(cores ? ['taskset', '-c', cores] : []), process.execPath, script, ...args];
  const began = performance.now();
  const { status, stderr, error } = spawnSync(program, rest, {
    env,
    stdio: ['ignore', 'ignore', 'pipe'],
    maxBuffer: 2 ** 28,
  });
  const seconds = rounded((performance.now() - began) / 1000);
  const files = readdirSync(folder).filter((name) => name.endsWith('.json'));
  const usages = files.map((name) => JSON.parse(readFileSync(join(folder, name), 'utf8')));
  rmSync(folder, { recursive: true });
  if (status !== 0) throw new Error(`omni ${args.join(' ')} failed:\n${error?.message ?? stderr}`);
  if (usages.some(({ ended }) => !ended)) console.error('A process was killed, so its last moments are not counted.');
  const total = (key) => usages.reduce((sum, usage) => sum + usage[key], 0);
  return { seconds, cpuSeconds: rounded(total('cpuSeconds')), megabytes: Math.round(total('kilobytes') / 1024) };
}
