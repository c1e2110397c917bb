import { basename } from 'node:path';
import { z } from 'zod';
import type { RunResult } from '../../engine/run.js';
import { RunOptions, runBenchmark } from '../../engine/run.js';
import { hashOf } from '../../src/base/hash.js';
import { Text, Texts } from '../../src/base/options.js';
import { languageOf } from '../../src/store/language.js';
import type { AuditTypes } from './benchmark.js';
import { tableAudit } from './benchmark.js';
import { SLATE, slateRows } from './choices.js';
import { planAudit } from './plan.js';
import { readAnswerRows } from './read.js';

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

/** Makes a run from a table of real and simulated answers. It needs no timeline, and calls no model. */
export async function auditTable(file: string, options: AuditOptions): Promise<RunResult<AuditTypes>> {
  const { user, real, simulated, arm, item, slate, position } = options;
  const table = { user, real, simulated, question: [options.question ?? []].flat(), arm, item, slate, position };
  const rows = await readAnswerRows(file, table, options);
  const plan = planAudit(slate === undefined ? rows : slateRows(rows));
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
