import { basename } from 'node:path';
import { z } from 'zod';
import type { RunResult } from '../../engine/run.js';
import { RunOptions, runBenchmark } from '../../engine/run.js';
import { InputError } from '../../src/base/errors.js';
import { hashOf } from '../../src/base/hash.js';
import { Text, Texts } from '../../src/base/options.js';
import { languageOf } from '../../src/store/language.js';
import { countRows, MAX_ROWS, withTable } from '../../src/store/tables/small.js';
import type { AuditTypes } from './benchmark.js';
import { tableAudit } from './benchmark.js';
import { SLATE, slateRows } from './choices.js';
import { runLargeAudit } from './large/benchmark.js';
import { readLargeTable } from './large/read.js';
import type { LargeTypes } from './large/types.js';
import { planAudit } from './plan.js';
import { namedColumns, readAnswerRows } from './read.js';

export const AuditOptions = RunOptions.pick({
  out: true,
  report: true,
  workers: true,
  metric: true,
  command: true,
  onNotice: true,
  onProgress: true,
  signal: true,
}).extend({
  /** Each names a column. */
  user: Text,
  real: Text,
  simulated: Text,
  arm: Text.optional(),
  item: Text.optional(),
  slate: Text.optional(),
  position: Text.optional(),
  /** Several columns name the question together. */
  question: z.union([Text, Texts]).optional(),
});
export type AuditOptions = z.infer<typeof AuditOptions>;

/**
 * Makes a run from a table of real and simulated answers. It needs no timeline, and calls no model. Past `mostRows`, the
 * answers are kept as arrays and not as cases.
 */
export async function auditTable(
  file: string,
  options: AuditOptions,
  mostRows = MAX_ROWS,
): Promise<RunResult<AuditTypes> | RunResult<LargeTypes>> {
  const { user, real, simulated, arm, item, slate, position } = options;
  const table = { user, real, simulated, question: [options.question ?? []].flat(), arm, item, slate, position };
  const rows = await withTable(file, namedColumns(table), options, async (opened) => {
    if ((await countRows(opened)) <= mostRows) return readAnswerRows(opened, table, options);
    if (options.metric !== undefined)
      throw new InputError(
        `${file} has over a million rows, which is the limit with --metric. Audit some of its users.`,
      );
    return readLargeTable(opened, table, options);
  });
  if (!Array.isArray(rows)) return runLargeAudit(file, table, rows, options);
  const plan = planAudit(slate === undefined ? rows : slateRows(rows, options));
  const name = basename(file);
  const texts = plan.cases.flatMap(({ truth }) => Object.values(truth).filter((value) => typeof value === 'string'));
  const settings = {
    data: {
      name,
      hash: hashOf(plan.cases.map(({ id, truth, scene }) => [id, truth, ...[scene.context[SLATE] ?? []].flat()])).slice(
        0,
        16,
      ),
      language: languageOf(texts.join('\n')),
      synthetic: false,
    },
    simulator: { model: `${simulated} in ${name}` },
    answers: hashOf([...plan.given]).slice(0, 16),
    table,
  };
  return runBenchmark(tableAudit, { settings, plan }, { ...options, workers: 1 });
}
