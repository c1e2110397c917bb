import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';

/** Made-up traces in the OmniBehavior layout, from `traces.py` in the folder `tools`. */
export function writeTraces(tools, out, users, events) {
  execFileSync('python3', [join(tools, 'traces.py'), out, String(users), String(events), '21', 'en']);
  return out;
}

/** Starts `meter.mjs`, a model server on loopback that counts what it is sent. */
export async function startMeter(tools, ...flags) {
  const child = spawn(process.execPath, [join(tools, 'meter.mjs'), ...flags]);
  const stop = () => child.kill();
  process.once('exit', stop);
  const url = `http://127.0.0.1:${Number(String((await once(child.stdout, 'data'))[0]))}`;
  return {
    url,
    stats: async () => (await fetch(`${url}/stats`)).json(),
    stop() {
      process.off('exit', stop);
      stop();
    },
  };
}
