import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

export const OMNI = resolve(import.meta.dirname, '../bin/omni.js');
/** A benchmark can block for longer than the meter keeps an idle connection. */
export const FRESH = { connection: 'close' };

/** Starts `meter.mjs`, a model server on loopback that counts what it is sent. */
export async function startMeter(...flags) {
  const child = spawn(process.execPath, [join(import.meta.dirname, 'meter.mjs'), ...flags]);
  const stop = () => child.kill();
  // A benchmark may start many.
  process.setMaxListeners(0).once('exit', stop);
  const url = `http://127.0.0.1:${Number(String((await once(child.stdout, 'data'))[0]))}`;
  return {
    url,
    stats: async () => (await fetch(`${url}/stats`, { headers: FRESH })).json(),
    stop() {
      process.off('exit', stop);
      stop();
    },
  };
}

/** A folder that goes when the process ends. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'omni-bench-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** The CPU seconds used since a reading of `process.cpuUsage()`. */
export function cpuSecondsSince(before) {
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1e6;
}
