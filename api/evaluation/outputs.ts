import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { type Scores, scoreRun } from '../../analyses/scores.js';
import { writeAtomic, writeJson } from '../../src/base/files.js';
import { jsonLines } from '../../src/base/json.js';
import type { Run } from '../../src/runs/run.js';

function predictionLines({ cases }: Run, predictions: Run['predictions']): string {
  return jsonLines(
    cases.flatMap(({ id }) => {
      const { answers, probabilities } = predictions.get(id) ?? {};
      return answers ? [{ id, answers, probabilities }] : [];
    }),
  );
}

/** Writes the file that a folder's report is drawn from. A report of other figures goes, since none may replace it. */
export function writeResult(folder: string, name: string, result: object): void {
  const path = join(folder, name);
  const textOf = (): string | undefined => (existsSync(path) ? readFileSync(path, 'utf8') : undefined);
  const before = textOf();
  writeJson(path, result);
  if (textOf() !== before) rmSync(join(folder, 'report.html'), { force: true });
}

/** Writes what is derived from a run's journal, and gives the scores. */
export async function writeOutputs(run: Run, options: { report?: boolean } = {}): Promise<Scores> {
  writeAtomic(join(run.folder, 'predictions.jsonl'), predictionLines(run, run.predictions));
  if (run.calibrated)
    writeAtomic(join(run.folder, 'predictions.calibrated.jsonl'), predictionLines(run, run.calibrated));
  if (run.calibration) writeJson(join(run.folder, 'calibration.json'), run.calibration);
  const scores = scoreRun(run);
  writeResult(run.folder, 'scores.json', scores);
  if (options.report !== false) await (await import('../results/report.js')).writeRunReport(run, scores);
  return scores;
}
