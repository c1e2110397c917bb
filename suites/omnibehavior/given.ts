// Answers that were made elsewhere, as a run like any other.

import { basename } from 'node:path';
import type { Benchmark, SubjectOf } from '../../engine/benchmark.js';
import type { RunResult } from '../../engine/run.js';
import { runBenchmark } from '../../engine/run.js';
import { hashOf } from '../../src/base/hash.js';
import type { Marked } from '../../src/scoring/answer-set.js';
import { inKeyOrder } from '../../src/scoring/inference.js';
import { leakWarnings } from '../../src/store/shown-leaks.js';
import type { Dataset } from '../../src/store/types.js';
import type { TargetPlan } from '../../src/tasks/plan.js';
import { omniBehavior, plannedOn } from './benchmark.js';
import type { EvaluateOptions } from './evaluate.js';
import { judgeIn } from './evaluate.js';
import { floorsOf } from './run/floors.js';
import { openJudge } from './run/judging.js';
import { RECORD } from './run/records.js';
import { evalStorage } from './run/storage.js';
import { setUp } from './setup.js';
import type { EvalTypes } from './types.js';

interface Given {
  dataset: Dataset;
  plan: TargetPlan;
  file: string;
  /** By target id. */
  given: ReadonlyMap<string, Marked>;
}

/** A subject that looks its answers up. A target that they lack is skipped. */
export function lookUp(given: Given['given']): SubjectOf<EvalTypes> {
  return {
    follow:
      () =>
      ({ id }) =>
      async () =>
        given.get(id) ?? { answers: {} },
  };
}

export async function runGiven(
  { dataset, plan, file, given }: Given,
  options: EvaluateOptions,
): Promise<RunResult<EvalTypes>> {
  const setup = await setUp(dataset, options);
  const answers = hashOf(inKeyOrder(given)).slice(0, 16);
  const settings = { ...setup.settings, simulator: { model: basename(file) }, answers };
  const benchmark: Benchmark<EvalTypes> = {
    ...omniBehavior,
    storage: {
      ...evalStorage,
      flags: { ...evalStorage.flags, answers: 'the answers', 'simulator.model': '--predictions' },
    },
    plan: async () => plannedOn(dataset, plan),
    async open({ judge }, job) {
      const mark = judge && (await openJudge(job, judge.endpoint, judge.templates));
      for (const warning of leakWarnings(dataset.manifest)) job.warn(warning);
      const { floors, forecasts } = await floorsOf(dataset, settings, plan.cases);
      const keep = (type: string, id: string, value: unknown): void => {
        if (value && !job.journal.get(type, id)) job.journal.put(type, id, value);
      };
      for (const { id } of plan.cases) {
        keep(RECORD.floors, id, Object.fromEntries(Object.entries(floors).map(([name, own]) => [name, own.get(id)])));
        keep(RECORD.forecast, id, forecasts?.get(id));
      }
      return { ...lookUp(given), afterwards: mark && (({ cases }) => mark(cases, 1)) };
    },
  };
  return runBenchmark(
    benchmark,
    { ...setup, settings, judge: judgeIn(dataset, options), pluginOptions: options },
    { ...options, workers: 1 },
  );
}
