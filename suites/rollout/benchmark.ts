// Free-running sessions: from a real past, how long does the simulator stay, and what does it do?

import { z } from 'zod';
import type { Benchmark } from '../../engine/benchmark.js';
import { CASE, OUTPUT, PLAN } from '../../engine/records.js';
import { at } from '../../src/base/collections.js';
import type { Shapes } from '../../src/runs/journal.js';
import { pluginUsage, runUsage } from '../../src/runs/usage.js';
import { Taxonomy } from '../../src/trace/taxonomy.js';
import { evaluationShapes, settingsShape } from '../omnibehavior/run/shapes.js';
import { evalStorage } from '../omnibehavior/run/storage.js';
import { withoutIds } from '../omnibehavior/without-ids.js';
import { sessionCases } from './cases.js';
import { rolloutGrading } from './grading.js';
import { planSessions } from './real.js';
import { rolloutReport, rolloutSummary } from './report.js';
import { type RolloutScores, scoreRollouts } from './scores.js';
import { openRollouts } from './subject.js';
import {
  type Rollout,
  type RolloutRun,
  type RolloutSettings,
  type RolloutSetup,
  type SessionCase,
  STEP,
  type Start,
  type StepRecord,
} from './types.js';

export interface RolloutTypes {
  settings: RolloutSettings;
  setup: RolloutSetup;
  case: SessionCase;
  input: Start;
  output: Rollout;
  run: RolloutRun;
  scores: RolloutScores;
}

const shapes: Shapes = () => {
  const count = z.number().min(0);
  const response = evaluationShapes()[OUTPUT] as z.ZodObject;
  const scene = z.object({ scenario: z.string(), time: z.number().min(-8e15).max(8e15), context: z.object({}) });
  const real = z.array(z.record(z.string(), z.number().nullable())).min(1);
  return {
    [PLAN]: z.object({ taxonomy: Taxonomy, targets: count, practice: count }),
    [CASE]: z.object({
      user: z.string(),
      index: count,
      time: z.number(),
      weight: z.number().positive(),
      real,
      floors: z.array(count).optional(),
    }),
    [STEP]: response.extend({ scene: scene.optional() }),
    [OUTPUT]: z.object({
      steps: z.array(response.extend({ scene })),
      ended: z.enum(['user', 'environment', 'cap', 'failure']),
      oneStep: z.array(response).optional(),
      failure: z.string().optional(),
    }),
  };
};

export const rollouts: Benchmark<RolloutTypes> = {
  kind: 'rollout',
  hasTurns: true,
  storage: {
    stepRecord: STEP,
    shapes,
    settings: () =>
      z.intersection(
        settingsShape(),
        z.object({ maxSteps: z.number().int().positive(), environment: z.object({ name: z.string() }).optional() }),
      ),
    flags: {
      ...evalStorage.flags,
      targets: '--sessions',
      oneStep: '--no-one-step',
      environment: '--environment',
      'environment.name': '--environment',
      'environment.hash': "the environment's files",
      'environment.options': '--environment-option',
    },
    optionsOf: (settings) => ({
      ...evalStorage.optionsOf?.(settings),
      ...{ sessions: settings.targets, maxSteps: settings.maxSteps, oneStep: settings.oneStep },
      ...{ environmentOptions: settings.environment?.options, asLogged: settings.environment?.asLogged },
    }),
    nameParts: (setup) => [
      'rollout',
      ...evalStorage.nameParts(setup),
      setup.settings.environment?.name.replace(/.*[/\\ ]/, '') ?? '',
    ],
    order: (a, b) => (a.user === b.user ? a.index - b.index : Buffer.compare(Buffer.from(a.user), Buffer.from(b.user))),
  },
  grading: rolloutGrading,
  plan: async (setup, { signal }) => ({
    cases: await planSessions(setup, signal),
    about: { taxonomy: setup.dataset.manifest.taxonomy },
  }),
  partsOf: ({ id, user, index, time, weight, real }) => ({
    cluster: user,
    weight,
    input: { id, user, index, time },
    truth: real,
  }),
  open: openRollouts,
  read: ({ run, plan, journal }) => ({
    ...run,
    taxonomy: Taxonomy.parse((plan.about as { taxonomy: unknown }).taxonomy),
    rollouts: at(run.repeats, 0),
    usage: runUsage(journal, pluginUsage(journal.all<StepRecord>(STEP).values(), run.settings.simulator.model)),
  }),
  score: scoreRollouts,
  cases: sessionCases,
  report: rolloutReport,
  summary: rolloutSummary,
  withoutIds,
};
