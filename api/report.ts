import { join } from 'node:path';
import type { Scores } from '../analyses/scores.js';
import { runReport } from '../reports/run.js';
import { type WriteOptions, writeReport } from '../reports/write.js';
import type { Run } from '../src/runs/run.js';

/** Writes `report.html` in a run's folder, and gives its path. */
export async function writeRunReport(run: Run, scores: Scores, options: WriteOptions = {}): Promise<string> {
  const file = join(run.folder, 'report.html');
  await writeReport(runReport(run, scores), file, options);
  return file;
}
