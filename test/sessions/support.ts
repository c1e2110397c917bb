import { join } from 'node:path';
import { importData, rollout } from '../../api/index.js';
import { ROOT, scratch } from '../support/omni.js';
import { writeScratch } from '../support/tables.js';

export const PLANTED = join(ROOT, 'bench/session-worlds.mjs');
const { COLUMNS, sessionLog } = await import(PLANTED);

export async function importLog(text: string, options: object = COLUMNS): Promise<string> {
  const out = join(scratch(), 'world');
  await importData(writeScratch('log.csv', text), { out, ...options });
  return out;
}

export const worldOf = (options: object): Promise<string> => importLog(sessionLog(options));

/** A rollout in a new folder, of the perfect simulator unless another is named. */
export async function play(data: string, options: Parameters<typeof rollout>[0] = {}) {
  const result = await rollout({
    data,
    model: PLANTED,
    out: join(scratch(), 'run'),
    report: false,
    workers: 1,
    ...options,
  });
  return { ...result, scores: result.scores! };
}
