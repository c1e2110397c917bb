// A table of real and simulated answers, with no timeline. It reads as an evaluation, so every command takes it.

import { z } from 'zod';
import { scoreRun } from '../../analyses/scores.js';
import type { Benchmark } from '../../engine/benchmark.js';
import { targetCases } from '../../reports/run/explorer.js';
import { at } from '../../src/base/collections.js';
import { DEFAULT_SEED } from '../../src/base/random.js';
import type { SharedSettings } from '../../src/runs/benchmark-run.js';
import type { RunSettings } from '../../src/runs/eval-run.js';
import { grade } from '../../src/scoring/grade.js';
import { omniBehavior, targetParts } from '../omnibehavior/benchmark.js';
import { lookUp } from '../omnibehavior/given.js';
import { evalGrading } from '../omnibehavior/grading.js';
import { readEvaluation } from '../omnibehavior/run/read.js';
import { evalStorage } from '../omnibehavior/run/storage.js';
import type { EvalTypes } from '../omnibehavior/types.js';
import { withoutIds } from '../omnibehavior/without-ids.js';
import { twinFigures } from './agreement.js';
import type { AuditPlan } from './plan.js';
import { unreadWarning } from './questions.js';
import type { AuditScores } from './report.js';
import { auditReport, auditSummary } from './report.js';

export type AuditSettings = Required<Pick<RunSettings, 'data' | 'simulator' | 'answers' | 'table'>> & SharedSettings;

export interface AuditTypes extends Omit<EvalTypes, 'settings' | 'setup' | 'scores'> {
  settings: AuditSettings;
  setup: { settings: AuditSettings; plan: AuditPlan };
  scores: AuditScores;
}

/** A table is taken whole, as a fair sample, and nothing is known of how its answers were made. */
const AS_EVALUATION = {
  protocol: 'strict',
  periods: { historyShare: 0 },
  targets: 'all',
  seed: DEFAULT_SEED,
  repeats: 1,
  memory: '',
  budget: 0,
  ask: 'joint',
  tokenizer: '',
  prompts: '',
} as const;

const { shapes, keep, restorer, order } = evalStorage;

/** What the audits of small and of large tables keep alike. */
export const auditStorage = {
  settings: () =>
    z.object({ data: z.object({ name: z.string(), hash: z.string() }), simulator: z.object({ model: z.string() }) }),
  flags: { data: 'the real answers', answers: 'the simulated answers', simulator: 'the file or --simulated' },
  nameParts: ({ settings }: { settings: AuditSettings }) => ['audit', settings.simulator.model],
};

export const tableAudit: Benchmark<AuditTypes> = {
  kind: 'audit',
  storage: { shapes, keep, restorer, order, ...auditStorage },
  grading: { ...evalGrading, describe: (runs) => ({ subject: at(runs, 0).settings.data.name, notices: [] }) },
  plan: async ({ plan }) => plan,
  partsOf: targetParts,
  async open({ plan: { given, unread } }, job) {
    const [first] = unread;
    if (first) job.warn(unreadWarning(unread.length, first));
    return lookUp(given);
  },
  read: ({ run, ...stored }) => ({
    ...readEvaluation({ ...stored, run: { ...run, settings: { ...AS_EVALUATION, ...run.settings } } }),
    namesLevels: true,
  }),
  score(run) {
    const scores = scoreRun(run);
    return { ...scores, ...twinFigures(grade(run), scores.verdict) };
  },
  files: omniBehavior.files,
  cases: targetCases,
  report: auditReport,
  summary: auditSummary,
  withoutIds,
};
