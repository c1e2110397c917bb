// Whole dialogues: a simulated user with a goal talks to an agent.

import type { Benchmark } from '../../engine/benchmark.js';
import { dialogueLine } from '../../src/dialogue/dialogue.js';
import { dialogueCases } from './cases.js';
import { dialogueGrading, identityOf } from './grading.js';
import { openDialogues } from './play.js';
import { dialogueReport } from './report.js';
import { dialogueFrom, scoreDialogues } from './scores.js';
import { type DialogueTypes, dialogueStorage, readDialogueRun } from './storage.js';
import { clusterOf } from './types.js';

export const dialogues: Benchmark<DialogueTypes> = {
  kind: 'dialogue',
  hasTurns: true,
  storage: dialogueStorage,
  grading: dialogueGrading,
  plan: async ({ tasks }) => ({ cases: tasks.map((task, place) => ({ ...task, place })) }),
  partsOf(task) {
    const { test, ...input } = task;
    return { cluster: clusterOf(task), input, truth: test, identity: () => identityOf(task) };
  },
  open: openDialogues,
  read: readDialogueRun,
  score: scoreDialogues,
  files: (run) => ({
    'dialogues.jsonl': run.dialogues.map((each) => `${dialogueLine(dialogueFrom(run, each))}\n`).join(''),
  }),
  cases: dialogueCases,
  report: dialogueReport,
};
