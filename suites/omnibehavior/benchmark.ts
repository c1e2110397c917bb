// OmniBehavior: what did this user do next?

import { scoreRun } from '../../analyses/scores.js';
import { tradeoffOf } from '../../analyses/tradeoff.js';
import type { Benchmark } from '../../engine/benchmark.js';
import { loadRun } from '../../engine/load.js';
import type { CaseParts, Plan } from '../../engine/types.js';
import { runsReport } from '../../reports/comparison/runs.js';
import { targetCases } from '../../reports/run/explorer.js';
import { runReport } from '../../reports/run/run.js';
import { scoresReport } from '../../reports/run/scores.js';
import { jsonLines } from '../../src/base/json.js';
import type { EvalRun } from '../../src/runs/eval-run.js';
import type { Dataset } from '../../src/store/types.js';
import { targetOf } from '../../src/tasks/case.js';
import type { TargetPlan } from '../../src/tasks/plan.js';
import { planByUser } from '../../src/tasks/plan.js';
import type { Case } from '../../src/tasks/target.js';
import { evalGrading } from './grading.js';
import { checkCalibratable } from './run/calibration.js';
import { followFloors, forecaster, picksByOutcome } from './run/floors.js';
import { openJudge } from './run/judging.js';
import type { PlanAbout } from './run/read.js';
import { readEvaluation } from './run/read.js';
import { RECORD } from './run/records.js';
import type { PlacedTarget } from './run/replay.js';
import { evalStorage } from './run/storage.js';
import { openSimulation } from './run/subject.js';
import type { EvalTypes } from './types.js';
import { withoutIds } from './without-ids.js';

/** The engine's form of a plan on a dataset. It holds one shard's users already, so that no other timeline is read. */
export function plannedOn({ manifest }: Dataset, { questions, cases, training }: TargetPlan): Plan<Case> {
  return { cases, training, about: { taxonomy: manifest.taxonomy, questions } satisfies PlanAbout, isDealt: true };
}

function* predictionLines({ cases }: EvalRun, predictions: EvalRun['predictions']): Generator<string> {
  for (const { id } of cases) {
    const { answers, probabilities, quantiles, chances, own, second } = predictions.get(id) ?? {};
    if (answers) yield jsonLines([{ id, answers, probabilities, quantiles, chances, own, second }]);
  }
}

export function targetParts(each: Case): CaseParts<PlacedTarget> {
  return {
    cluster: each.user,
    weight: each.weight,
    // A large run reads a scene from its journal, and most callers want only the cluster.
    get input() {
      return Object.assign(targetOf(each), { index: each.index });
    },
    truth: each.truth,
    isBlank: each.questions.length === 0,
  };
}

export const omniBehavior: Benchmark<EvalTypes> = {
  kind: 'eval',
  storage: evalStorage,
  grading: evalGrading,
  async plan({ dataset, settings }, { signal }) {
    if (settings.calibrate) checkCalibratable(dataset.manifest.taxonomy);
    const { questions, byUser } = await planByUser(dataset, settings, {
      signal,
      training: settings.calibrate?.targets,
    });
    return { ...plannedOn(dataset, { questions, cases: [], training: [] }), more: byUser };
  },
  partsOf: targetParts,
  async open(setup, job) {
    const { dataset, settings, judge } = setup;
    const mark = judge && (await openJudge(job, judge.endpoint, judge.templates));
    const floors = { type: RECORD.floors, follow: () => followFloors(dataset.manifest, settings.seed) };
    const forecasts = picksByOutcome(settings)
      ? []
      : [{ type: RECORD.forecast, follow: forecaster(dataset, settings) }];
    const subject = await openSimulation(setup, job, [floors, ...forecasts]);
    return {
      ...subject,
      async afterwards(plan) {
        await subject.afterwards?.(plan);
        await mark?.(plan.cases, settings.repeats);
      },
    };
  },
  read: readEvaluation,
  score: scoreRun,
  files: (run) => ({
    'predictions.jsonl': predictionLines(run, run.predictions),
    ...(run.calibrated && { 'predictions.calibrated.jsonl': predictionLines(run, run.calibrated) }),
    ...(run.calibration && { 'calibration.json': `${JSON.stringify(run.calibration, null, 2)}\n` }),
  }),
  cases: targetCases,
  report: runReport,
  summary: scoresReport,
  reportSeveral: (runs, comparison) => runsReport(runs, comparison, tradeoffOf(runs, comparison)),
  withoutIds,
};

export function loadEvaluation(folder: string): EvalRun {
  return loadRun(omniBehavior, folder);
}
