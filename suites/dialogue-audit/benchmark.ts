// Real and simulated conversations that were held elsewhere. A case is one dialogue, and nothing is asked but a judge.

import { z } from 'zod';
import { Tone } from '../../analyses/bias/tone.js';
import type { Benchmark } from '../../engine/benchmark.js';
import { OUTPUT, outputKey } from '../../engine/records.js';
import { ENDINGS } from '../../src/dialogue/dialogue.js';
import { LAPSES } from '../../src/dialogue/lapses.js';
import type { Spoken } from '../../src/dialogue/spoken.js';
import { spokenCases } from './cases.js';
import { auditGrading } from './grading.js';
import { auditReport, auditSummary } from './report.js';
import { type DialogueAuditScores, scoreAudit } from './scores.js';
import { markSample, withSentiments } from './sentiment.js';
import {
  type AuditCase,
  type AuditOutput,
  type AuditSettings,
  type AuditSetup,
  type DialogueAuditRun,
  type Side,
  sideOf,
} from './types.js';

export interface DialogueAuditTypes {
  settings: AuditSettings;
  setup: AuditSetup;
  case: AuditCase;
  input: string;
  output: AuditOutput;
  run: DialogueAuditRun;
  scores: DialogueAuditScores;
}

const inOrder = (a: AuditCase, b: AuditCase): number => (a.id < b.id ? -1 : 1);

function sidesIn(cases: readonly AuditCase[], outputOf: (id: string) => Spoken | undefined): Record<Side, Spoken[]> {
  const side = (name: Side): Spoken[] => cases.flatMap(({ id }) => (sideOf(id) === name && outputOf(id)) || []);
  return { real: side('real'), simulated: side('simulated') };
}

const Source = z.object({ name: z.string(), hash: z.string() });
const Name = z.string().optional();

export const dialogueAudit: Benchmark<DialogueAuditTypes> = {
  kind: 'dialogue-audit',
  storage: {
    settings: () =>
      z.object({
        real: Source.optional(),
        simulated: Source,
        allSystems: z.boolean(),
        judge: z.object({ endpoint: z.object({ model: z.string() }), id: z.string(), sample: z.number() }).optional(),
      }),
    flags: { real: 'the real dialogues', simulated: 'the simulated dialogues', judge: '--judge or --sample' },
    shapes: () => ({
      [OUTPUT]: z.object({
        ...{ id: z.string(), person: Name, simulator: Name, system: Name, task: Name },
        success: z.boolean().optional(),
        ended: z.enum(ENDINGS).optional(),
        turns: z.array(z.string()),
        heard: z.array(z.string()),
        lapses: z.array(z.object({ kind: z.enum(LAPSES), turn: z.number() })),
      }),
      tone: Tone,
    }),
    nameParts: ({ settings }) => ['dialogue-audit', settings.simulated.name],
    free: () => [OUTPUT],
    order: inOrder,
  },
  grading: auditGrading,
  plan: async ({ cases }) => ({ cases }),
  partsOf: ({ id }) => ({ cluster: id, input: id, truth: sideOf(id) }),
  async open(setup, job) {
    const { waiting } = setup;
    return {
      follow: () => (id) => async () => {
        const spoken = JSON.parse(String(waiting.get(id)));
        waiting.delete(id);
        return spoken;
      },
      async afterwards({ cases }) {
        waiting.clear();
        if (!setup.judge) return;
        await markSample(
          setup,
          sidesIn(cases, (id) => job.journal.get(OUTPUT, outputKey(id, 0))),
          job,
        );
      },
    };
  },
  read({ run, journal }) {
    const marked = withSentiments(
      sidesIn(run.cases, (id) => run.repeats[0]?.get(id)),
      run.settings,
      journal,
    );
    return { ...run, ...marked, complete: run.complete && marked.unmarked === 0 };
  },
  score: scoreAudit,
  cases: spokenCases,
  report: auditReport,
  summary: auditSummary,
};
