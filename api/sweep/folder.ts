import { join } from 'node:path';
import { z } from 'zod';
import type { CompareOptions } from '../../analyses/compare.js';
import { studySweep } from '../../analyses/sweep.js';
import { sweepReport } from '../../reports/comparison/sweep.js';
import type { Report } from '../../reports/report.js';
import { InputError } from '../../src/base/errors.js';
import { parseWith } from '../../src/base/read.js';
import { HEADER_FILE, isJobFolder, readHeader } from '../../src/runs/folder.js';
import { readRun, runOf } from '../../src/runs/load.js';
import { readPlan } from '../../src/runs/plan-records.js';
import type { Run } from '../../src/runs/run.js';

/** What a sweep's header holds. Each setting is a run of its own, in a folder inside the sweep's. */
const SweepSettings = z.object({
  runs: z.array(z.object({ name: z.string(), folder: z.string().regex(/^[^/\\.][^/\\]*$/) })),
  metric: z.string().optional(),
  question: z.string().optional(),
});
export type SweepSettings = z.infer<typeof SweepSettings>;

/** The runs that have begun, each under its setting's name. */
export function begunRuns(folder: string, runs: SweepSettings['runs']): Run[] {
  return runs.flatMap(({ name, folder: inner }) => {
    const path = join(folder, inner);
    if (!isJobFolder(path)) return [];
    const { header, journal } = readRun(path);
    return readPlan(journal) ? [{ ...runOf(path, header, journal), name }] : [];
  });
}

/** `prepare` may change each run before it is studied. */
export function sweepFolderReport(folder: string, options: CompareOptions, prepare: (runs: Run[]) => Run[]): Report {
  const { settings, command } = readHeader(folder);
  const { runs: grid, ...ranking } = parseWith(SweepSettings, settings, join(folder, HEADER_FILE));
  const runs = prepare(begunRuns(folder, grid));
  const chosen = options.metric || options.question ? options : { ...options, ...ranking };
  const sweep = studySweep(
    grid.map(({ name }) => name),
    runs,
    chosen,
  );
  if (!sweep) throw new InputError(`${folder} has no finished setting yet. Run its command again to go on: ${command}`);
  return sweepReport(sweep, runs, command);
}
