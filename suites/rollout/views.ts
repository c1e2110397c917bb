import { loadRun } from '../../engine/load.js';
import type { Database } from '../../src/store/database.js';
import { rollouts } from './benchmark.js';
import { createRolloutViews } from './log.js';

export function rolloutViews(db: Database, folder: string, onNotice?: (message: string) => void): Promise<string[]> {
  const run = loadRun(rollouts, folder);
  if (!run.complete) onNotice?.(`${folder} is not complete, so some sessions are missing.`);
  return createRolloutViews(db, run);
}
