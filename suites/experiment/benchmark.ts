// Would B beat A? The same users and scenes meet each arm. No arm has a truth, so the result is a forecast.

import { z } from 'zod';
import type { ArmCase, ExperimentRun, ExperimentScores } from '../../analyses/experiments/effects.js';
import { comparisonsOf, scoreExperiment } from '../../analyses/experiments/effects.js';
import type { Standing } from '../../analyses/experiments/forecast.js';
import type { Benchmark } from '../../engine/benchmark.js';
import { CASE, PLAN } from '../../engine/records.js';
import { casesSection } from '../../reports/cases/section.js';
import { armsSection, experimentReport } from '../../reports/experiment/run.js';
import { notesSection, settingsSection } from '../../reports/run/settings.js';
import { at } from '../../src/base/collections.js';
import { jsonLines } from '../../src/base/json.js';
import type { RunSettings } from '../../src/runs/eval-run.js';
import type { Graded } from '../../src/scoring/grade.js';
import { isRate } from '../../src/trace/taxonomy.js';
import { targetParts } from '../omnibehavior/benchmark.js';
import { evalGrading } from '../omnibehavior/grading.js';
import { readEvaluation } from '../omnibehavior/run/read.js';
import { evalStorage } from '../omnibehavior/run/storage.js';
import { openSimulation } from '../omnibehavior/run/subject.js';
import type { EvalSetup, EvalTypes } from '../omnibehavior/types.js';
import { withoutNames } from '../predict/benchmark.js';
import { forecastGrading, meansByQuestion } from '../predict/grading.js';
import { armCases } from './cases.js';
import { type Design, type ExperimentAbout, planExperiment } from './plan.js';
import { recordOfRun, StandingShape } from './record.js';

export interface ExperimentSettings extends RunSettings {
  /** The hash of the tests and their arms. */
  arms: string;
  questions: string[];
}

export interface ExperimentTypes extends Omit<EvalTypes, 'settings' | 'setup' | 'case' | 'run' | 'scores'> {
  settings: ExperimentSettings;
  setup: EvalSetup & Design & { settings: ExperimentSettings; record?: string };
  case: ArmCase;
  run: ExperimentRun;
  scores: ExperimentScores;
}

/** A track record shapes no answer, so it is no setting: a run can gain or change one later. */
const STANDING = 'standing';

function shapes(): Record<string, z.ZodType> {
  const own = evalStorage.shapes();
  const arm = z.object({ name: z.string(), scene: z.object({}), sameAs: z.string().optional() });
  const tests = z.array(z.object({ name: z.string(), arms: z.array(arm).min(2) }));
  const segments = z.record(z.string(), z.string()).optional();
  const extended = (type: string, more: z.ZodRawShape): z.ZodType => (own[type] as z.ZodObject).extend(more);
  return {
    ...own,
    [PLAN]: extended(PLAN, { tests, refused: z.array(z.string()) }),
    [CASE]: extended(CASE, { test: z.string(), arm: z.string(), turn: z.number(), occasion: z.string(), segments }),
    [STANDING]: StandingShape,
  };
}

/** A column for each effect: each occasion's answer under the arm less that under the control. Rates are in points. */
function effectColumns(run: ExperimentRun): Graded[] {
  return comparisonsOf(run)
    .flat()
    .map(({ test, arm, question, pairs, gaps }) => {
      const unit = isRate(question) ? 100 : 1;
      const answered = new Set(gaps.map((gap) => gap.arm));
      const rows = gaps.map(({ arm: { id, user, weight }, value, base }) => ({
        ...{ id, user, weight, truth: 0, answer: unit * (value - base) },
      }));
      return {
        key: `${question.key} under ${[test.name, arm].filter(Boolean).join('/')}`,
        ...{ kind: 'number', component: question.key, needsJudge: false, extra: false },
        rows: rows.sort((a, b) => (a.id < b.id ? -1 : 1)),
        unanswered: pairs.flatMap(({ arm: each }) => (answered.has(each) ? [] : [{ id: each.id, user: each.user }])),
      };
    });
}

function* answerLines({ cases, repeats }: ExperimentRun): Iterable<object> {
  for (const { id, user, test, arm } of cases) {
    for (const [repeat, outputs] of repeats.entries()) {
      const { answers, probabilities } = outputs.get(id) ?? {};
      if (answers) yield { id, user, test: test || undefined, arm, repeat: repeat + 1, answers, probabilities };
    }
  }
}

export const experiment: Benchmark<ExperimentTypes> = {
  kind: 'experiment',
  storage: {
    ...evalStorage,
    shapes,
    flags: { ...evalStorage.flags, questions: '--question' },
    optionsOf: (settings) => ({ ...evalStorage.optionsOf?.(settings), question: settings.questions }),
    nameParts: (setup) => ['experiment', ...evalStorage.nameParts(setup)],
    free: (settings) => [...(evalStorage.free?.(settings) ?? []), STANDING],
    sideRecords: () => [],
    restorer: (about) => evalStorage.restorer?.(about) as (kept: { id: string }) => ArmCase,
    order: (a, b) => evalStorage.order(a, b) || a.turn - b.turn,
  },
  grading: {
    nouns: evalGrading.nouns,
    factsOf(run) {
      const { arms, scenes } = run.settings as ExperimentSettings;
      return { ...evalGrading.factsOf(run), protocol: `arms ${arms} on ${scenes ?? 'logged scenes'}` };
    },
    unlike: (first, second) =>
      `${first.name} and ${second.name} were given different arms or scenes. Run both with one --arms file.`,
    raw: (run) => ({ graded: effectColumns(run), repeats: run.repeats }),
    metrics: meansByQuestion('mean effect on'),
    checked: forecastGrading.checked,
    describe: (runs) => ({
      subject: `an experiment on ${at(runs, 0).settings.data.name}`,
      notices: [
        'Arms have no truth, so this shows how the effects differ, and not which is right. For that, use omni experiment backtest. Rates differ in points.',
      ],
    }),
  },
  plan: planExperiment,
  partsOf(each) {
    const parts = targetParts(each);
    return { ...parts, input: { ...parts.input, drawnAs: each.occasion, reserve: each.reserve } };
  },
  open(setup, job) {
    // A record of another simulator is refused before anything is spent.
    if (setup.record !== undefined)
      job.journal.put(STANDING, '', recordOfRun(setup.record, setup, setup.pluginOptions));
    return openSimulation(setup, job);
  },
  read(stored) {
    const { tests, refused } = stored.plan.about as ExperimentAbout;
    const record = stored.journal.get<Standing>(STANDING, '');
    return { ...readEvaluation(stored), cases: stored.run.cases, tests, refused, record };
  },
  score: scoreExperiment,
  files: (run) => ({ 'predictions.jsonl': jsonLines(answerLines(run)) }),
  cases: armCases,
  report(run, scores) {
    const report = experimentReport(scores);
    return {
      ...report,
      sections: [
        ...report.sections,
        armsSection(run.tests),
        casesSection(run.folder, armCases(run)),
        notesSection([run]),
        settingsSection([run]),
      ],
    };
  },
  summary: experimentReport,
  withoutIds: withoutNames,
};
