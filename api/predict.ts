import { readdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import {
  type Forecast,
  type SceneAnswer,
  sceneAnswers,
  sceneExpectations,
  type TrackRecord,
} from '../analyses/expected.js';
import { scoreRun } from '../analyses/scores.js';
import { forecastReport } from '../reports/forecast.js';
import { InputError } from '../src/base/errors.js';
import { writeAtomic } from '../src/base/files.js';
import { hashOf } from '../src/base/hash.js';
import { jsonLines } from '../src/base/json.js';
import { differences, isJobFolder, readHeader } from '../src/runs/folder.js';
import type { JobResult } from '../src/runs/job.js';
import { loadRun } from '../src/runs/load.js';
import type { Run, RunSettings } from '../src/runs/run.js';
import { planScenes, readScenes } from '../src/tasks/new-scenes.js';
import { writeResult } from './outputs.js';
import { type SimulationOptions, setUp, withDataset } from './setup.js';
import { type RunOptions, simulate } from './simulate.js';

type Unused =
  | 'protocol'
  | 'targets'
  | 'scenarios'
  | 'history'
  | 'test'
  | 'historyShare'
  | 'minHistory'
  | 'shard'
  | 'repeats'
  | 'paper';

export interface PredictOptions extends Omit<SimulationOptions, Unused>, RunOptions {
  /** A table of new scenes. */
  scenes: string;
  /** A run that evaluated this simulator. Left out, one is looked for in `runs/` and beside `out`. */
  evaluated?: string;
}

export interface Predicted extends JobResult {
  forecast?: Forecast;
  answers?: SceneAnswer[];
}

/** What makes it the same simulator on the same data, whatever the targets. */
function simulatorOf(settings: object): object {
  const { data, simulator, modelOptions, memory, memoryOptions, sameScenario, budget } = settings as RunSettings;
  const { ask, prompts, plugins, summarizer, embedder } = settings as RunSettings;
  return {
    data: data.hash,
    simulator,
    modelOptions,
    memory,
    memoryOptions,
    sameScenario,
    budget,
    ask,
    prompts,
    plugins,
    summarizer,
    embedder,
  };
}

function evaluationsOf(settings: RunSettings, parents: readonly string[]): Run[] {
  const folders = [...new Set(parents)]
    .filter((parent) => statSync(parent, { throwIfNoEntry: false })?.isDirectory())
    .flatMap((parent) => readdirSync(parent).map((name) => join(parent, name)));
  return folders.filter(isJobFolder).flatMap((folder) => {
    try {
      const header = readHeader(folder);
      const isSame =
        header.kind === 'eval' && differences(simulatorOf(header.settings), simulatorOf(settings)).length === 0;
      return isSame ? [loadRun(folder)] : [];
    } catch (error) {
      // A neighbour that cannot be read is no fault of this command.
      if (error instanceof InputError) return [];
      throw error;
    }
  });
}

function namedEvaluation(folder: string, settings: RunSettings): Run {
  const run = loadRun(folder);
  const changed = differences(simulatorOf(run.settings), simulatorOf(settings), { data: 'DATA' });
  if (changed.length === 0) return run;
  throw new InputError(
    `--evaluated ${folder} tested another simulator: ${changed.join('; ')}. Name a run with the same settings.`,
  );
}

function trackRecordOf(runs: readonly Run[], wantsCalibrated: boolean): TrackRecord | null {
  const fits = (run: Run): number => Number(wantsCalibrated && run.calibrated !== undefined);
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

/** Puts new scenes to each user at the end of their timeline. Called again with the same options, it resumes. */
export function predict(options: PredictOptions): Promise<Predicted> {
  return withDataset(options, async (dataset) => {
    const scenes = await readScenes(options.scenes, dataset.manifest.taxonomy, options);
    const setup = await setUp(dataset, { ...options, protocol: 'strict', historyShare: 1 });
    const settings = { ...setup.settings, scenes: hashOf(scenes).slice(0, 16) };
    const named = options.evaluated === undefined ? undefined : [namedEvaluation(options.evaluated, settings)];
    let derived: Pick<Predicted, 'forecast' | 'answers'> = {};
    const result = await simulate({ ...setup, settings }, options, {
      kind: 'predict',
      plan: ({ signal }) => planScenes(dataset, settings, scenes, { signal, practice: settings.calibrate?.targets }),
      async finish(run) {
        const calibrated = run.calibrated !== undefined;
        const forecast: Forecast = {
          version: 1,
          data: settings.data.name,
          synthetic: settings.data.synthetic,
          model: settings.simulator.model,
          memory: settings.memory,
          calibrated,
          users: new Set(run.cases.map(({ user }) => user)).size,
          evaluation: trackRecordOf(named ?? evaluationsOf(settings, ['runs', dirname(run.folder)]), calibrated),
          scenes: sceneExpectations(run),
          usage: run.usage,
        };
        derived = { forecast, answers: sceneAnswers(run) };
        writeAtomic(join(run.folder, 'predictions.jsonl'), jsonLines(derived.answers ?? []));
        writeResult(run.folder, 'forecast.json', forecast);
        if (options.report === false) return;
        await (await import('../reports/write.js')).writeReport(
          forecastReport(forecast),
          join(run.folder, 'report.html'),
        );
      },
    });
    return { ...result, ...derived };
  });
}
