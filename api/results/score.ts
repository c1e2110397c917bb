import { existsSync } from 'node:fs';
import { type Scores, scoreRun } from '../../analyses/scores.js';
import { InputError } from '../../src/base/errors.js';
import { isJobFolder } from '../../src/runs/folder.js';
import { loadRun } from '../../src/runs/load.js';

/** Scores a run from its journal. It needs no dataset, and sends nothing. */
export function score(folder: string): Scores {
  if (existsSync(folder) && !isJobFolder(folder)) {
    throw new InputError(`${folder} is not a run. To score answers to its targets, add --predictions FILE.`);
  }
  return scoreRun(loadRun(folder));
}
