import { loadRun } from '../engine/load.js';
import { InputError } from '../src/base/errors.js';
import type { EvalRun } from '../src/runs/eval-run.js';
import { readHeader } from '../src/runs/folder.js';
import { tableAudit } from './audit/benchmark.js';
import { TOO_LARGE } from './audit/large/columns.js';
import { loadEvaluation } from './omnibehavior/benchmark.js';

/** A run that sets users' answers beside their truths: an evaluation, or an audit of a table. */
export function loadAnswers(folder: string): EvalRun {
  const { kind } = readHeader(folder);
  if (kind === 'large-audit') throw new InputError(`${folder} ${TOO_LARGE}`);
  return kind === tableAudit.kind ? loadRun(tableAudit, folder) : loadEvaluation(folder);
}
