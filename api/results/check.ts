import { existsSync } from 'node:fs';
import { type Check, checkAgainst, type Margins } from '../../analyses/check.js';
import { type Reference, readReference, referenceOf, writeReference } from '../../analyses/reference.js';
import { InputError, OmniError } from '../../src/base/errors.js';
import { isJobFolder } from '../../src/runs/folder.js';
import { loadRun } from '../../src/runs/load.js';

/** Tests a run against a reference file, or against another run's folder. */
export function check(folder: string, against: string, margins: Partial<Margins> = {}): Check {
  const run = loadRun(folder);
  const reference = isJobFolder(against) ? finishedReference(against) : readReference(against);
  const result = checkAgainst(referenceOf(run), reference, margins);
  if (run.complete) return result;
  return {
    ...result,
    notices: [...result.notices, 'The run is unfinished, and what it lacks counts as lost coverage.'],
  };
}

/** Writes a run as a reference that holds none of its users' text. It replaces no file but another reference. */
export function saveReference(folder: string, file: string): void {
  const reference = finishedReference(folder);
  try {
    if (existsSync(file)) readReference(file);
  } catch (error) {
    if (!(error instanceof OmniError)) throw error;
    throw new InputError(`${file} exists and is not a reference. Remove it, or give --save another path.`);
  }
  writeReference(file, reference);
}

/** What a reference left unanswered is never checked. */
function finishedReference(folder: string): Reference {
  const run = loadRun(folder);
  if (!run.complete) throw new InputError(`${folder} is unfinished, so it would be a weak reference. Resume it first.`);
  return referenceOf(run);
}
