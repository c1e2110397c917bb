// How a simulator that is asked about new scenes did on real events of the same data.

import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { TrackRecord } from '../../analyses/expected.js';
import { scoreRun } from '../../analyses/scores.js';
import { InputError } from '../../src/base/errors.js';
import { differences } from '../../src/runs/differences.js';
import type { EvalRun, RunSettings } from '../../src/runs/eval-run.js';
import { isJobFolder, readHeader } from '../../src/runs/folder.js';
import { loadEvaluation } from '../omnibehavior/benchmark.js';

/** What makes it the same simulator on the same data, whatever the targets. */
export function simulatorOf(settings: object): Record<string, unknown> {
  const { data, simulator, modelOptions, memory, memoryOptions, sameScenario, budget } = settings as RunSettings;
  const { ask, rendering, reply, reasonFirst, prompts, plugins, namedFiles, summarizer, embedder } =
    settings as RunSettings;
  return {
    data: data?.hash,
    simulator,
    modelOptions,
    memory,
    memoryOptions,
    sameScenario,
    budget,
    ask,
    rendering,
    reply,
    reasonFirst,
    prompts,
    plugins,
    namedFiles,
    summarizer,
    embedder,
  };
}

export function evaluationsOf(settings: RunSettings, parents: readonly string[]): EvalRun[] {
  const folders = [...new Set(parents)]
    .filter((parent) => statSync(parent, { throwIfNoEntry: false })?.isDirectory())
    .flatMap((parent) => readdirSync(parent).map((name) => join(parent, name)));
  return folders.filter(isJobFolder).flatMap((folder) => {
    try {
      const header = readHeader(folder);
      const isSame =
        header.kind === 'eval' && differences(simulatorOf(header.settings), simulatorOf(settings)).length === 0;
      return isSame ? [loadEvaluation(folder)] : [];
    } catch (error) {
      // A neighbour that cannot be read is no fault of this command.
      if (error instanceof InputError) return [];
      throw error;
    }
  });
}

export function namedEvaluation(folder: string, settings: RunSettings): EvalRun {
  const run = loadEvaluation(folder);
  const changed = differences(simulatorOf(run.settings), simulatorOf(settings), { data: 'DATA' });
  if (changed.length === 0) return run;
  throw new InputError(
    `--evaluated ${folder} tested another simulator: ${changed.join('; ')}. Name a run with the same settings.`,
  );
}

export function trackRecordOf(runs: readonly EvalRun[], wantsCalibrated: boolean): TrackRecord | null {
  const fits = (run: EvalRun): number => Number(wantsCalibrated && run.calibrated !== undefined);
  const [run] = runs
    .filter(({ predictions }) => predictions.size > 0)
    .sort((a, b) => fits(b) - fits(a) || b.predictions.size - a.predictions.size);
  if (!run) return null;
  const all = scoreRun(run);
  const calibrated = wantsCalibrated ? all.calibrated : undefined;
  const { users, behavior, intervals, floors } = calibrated ?? all;
  return {
    run: run.folder,
    users,
    targets: run.predictions.size,
    behavior,
    interval: intervals.behavior ?? null,
    floor: floors.behavior?.score ?? null,
    calibrated: calibrated !== undefined,
  };
}
