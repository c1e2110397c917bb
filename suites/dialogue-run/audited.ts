// A run's dialogues, for the audit.

import { loadRun } from '../../engine/load.js';
import { InputError } from '../../src/base/errors.js';
import type { Feedback } from '../../src/base/feedback.js';
import type { Dialogue } from '../../src/dialogue/dialogue.js';
import { dialogues } from './benchmark.js';
import { dialogueFrom } from './scores.js';

/** From the journal, since a run that was killed has no file of them. `isSeeded`: some openings are not the simulator's. */
export function dialoguesOfRun(folder: string, { onNotice }: Feedback): { all: Dialogue[]; isSeeded: boolean } {
  const run = loadRun(dialogues, folder);
  if (run.dialogues.length === 0) throw new InputError(`${folder} has no dialogue that has ended. Resume it first.`);
  if (!run.complete)
    onNotice?.(`${folder} is unfinished, and short dialogues end first. Resume it before you trust their length.`);
  return {
    all: run.dialogues.map((each) => dialogueFrom(run, each)),
    isSeeded: run.cases.some(({ opening }) => opening.length > 0),
  };
}
