// New scenes, put to each user at the end of their timeline. They have no truth, so the result is a forecast.

import { dirname } from 'node:path';
import type { Forecast, TrackRecord } from '../../analyses/expected.js';
import { sceneAnswers, sceneDifferences, sceneExpectations } from '../../analyses/expected.js';
import type { Benchmark } from '../../engine/benchmark.js';
import { casesSection } from '../../reports/cases/section.js';
import { forecastReport } from '../../reports/run/forecast.js';
import { jsonLines } from '../../src/base/json.js';
import type { EvalRun } from '../../src/runs/eval-run.js';
import type { NewScene } from '../../src/tasks/new-scenes.js';
import { planScenes } from '../../src/tasks/new-scenes.js';
import { omniBehavior, plannedOn } from '../omnibehavior/benchmark.js';
import { readEvaluation } from '../omnibehavior/run/read.js';
import { RECORD } from '../omnibehavior/run/records.js';
import { openSimulation } from '../omnibehavior/run/subject.js';
import type { EvalSetup, EvalTypes } from '../omnibehavior/types.js';
import { withoutIds } from '../omnibehavior/without-ids.js';
import { sceneCases } from './cases.js';
import { FORECAST_FILE, storedTrackRecord } from './forecast-file.js';
import { forecastGrading } from './grading.js';
import { evaluationsOf, namedEvaluation, trackRecordOf } from './track-record.js';

export interface PredictTypes extends Omit<EvalTypes, 'setup' | 'run' | 'scores'> {
  setup: EvalSetup & { scenes: readonly NewScene[]; evaluated?: string };
  run: EvalRun & { trackRecord: TrackRecord | null };
  scores: Forecast;
}

const { storage, partsOf } = omniBehavior;

/** A forecast's title names its data, and that name can hold a user's id. */
export function withoutNames<Run extends EvalRun>(runs: readonly Run[]): Run[] {
  return withoutIds(runs).map((run) => ({
    ...run,
    settings: { ...run.settings, data: { ...run.settings.data, name: 'the data' } },
  }));
}

export const prediction: Benchmark<PredictTypes> = {
  kind: 'predict',
  storage: {
    ...storage,
    scoresFile: FORECAST_FILE,
    nameParts: (setup) => ['predict', ...storage.nameParts(setup)],
    sideRecords: ({ calibrate }) => (calibrate ? [RECORD.calibrationInputs] : []),
  },
  grading: forecastGrading,
  plan: async ({ dataset, settings, scenes }, { signal }) =>
    plannedOn(dataset, await planScenes(dataset, settings, scenes, { signal, training: settings.calibrate?.targets })),
  partsOf,
  open(setup, job) {
    // A run of another simulator is refused before anything is spent.
    if (setup.evaluated !== undefined) namedEvaluation(setup.evaluated, setup.settings);
    return openSimulation(setup, job);
  },
  read(stored, setup) {
    const run = readEvaluation(stored);
    const kept = setup ? undefined : storedTrackRecord(run.folder);
    if (kept !== undefined || stored.isConfined) return { ...run, trackRecord: kept ?? null };
    const evaluations = setup?.evaluated
      ? [namedEvaluation(setup.evaluated, run.settings)]
      : evaluationsOf(run.settings, ['runs', dirname(run.folder)]);
    return { ...run, trackRecord: trackRecordOf(evaluations, run.calibrated !== undefined) };
  },
  score(run) {
    const { data, simulator, memory } = run.settings;
    return {
      ...{ version: 1, data: data.name, synthetic: data.synthetic, model: simulator.model, memory },
      calibrated: run.calibrated !== undefined,
      users: new Set(run.cases.map(({ user }) => user)).size,
      evaluation: run.trackRecord,
      scenes: sceneExpectations(run),
      differences: sceneDifferences(run),
      usage: run.usage,
    };
  },
  files: (run) => ({ 'predictions.jsonl': jsonLines(sceneAnswers(run)) }),
  cases: sceneCases,
  report(run, forecast) {
    const report = forecastReport(forecast);
    return { ...report, sections: [...report.sections, casesSection(run.folder, sceneCases(run))] };
  },
  summary: forecastReport,
  // The evaluation's folder can hold a user's id.
  withoutIds: (runs) =>
    withoutNames(runs).map(({ trackRecord, ...run }) => ({
      ...run,
      trackRecord: trackRecord && { ...trackRecord, run: 'an earlier run' },
    })),
};
