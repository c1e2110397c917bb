// The audit of a table that has too many rows for a case each. It has no cases: the journal holds its answers in blocks.

import { createHash } from 'node:crypto';
import { basename } from 'node:path';
import type { Benchmark } from '../../../engine/benchmark.js';
import { type RunOptions, type RunResult, runBenchmark } from '../../../engine/run.js';
import type { Entry } from '../../../reports/cases/types.js';
import { at } from '../../../src/base/collections.js';
import { evalMetrics } from '../../omnibehavior/metrics.js';
import { namesWithout } from '../../omnibehavior/without-ids.js';
import { type AuditSettings, auditStorage } from '../benchmark.js';
import { auditSummary } from '../report.js';
import { blockShapes, readBlocks, writeBlocks } from './blocks.js';
import { arraysIn, type LargeTable, type Outline, TOO_LARGE } from './columns.js';
import { gradedIn } from './graded.js';
import { largeReport } from './report.js';
import { largeScores } from './scores.js';
import type { LargeTypes } from './types.js';

export const largeAudit: Benchmark<LargeTypes> = {
  kind: 'large-audit',
  storage: { ...auditStorage, shapes: blockShapes, order: () => 0 },
  grading: {
    nouns: { cluster: 'user', case: 'target', row: 'question' },
    factsOf: ({ settings: { data, simulator } }) => ({
      data: { hash: data.hash, synthetic: data.synthetic },
      protocol: 'strict',
      details: { model: simulator.model },
    }),
    raw: ({ table }) => ({ graded: gradedIn(table, { withIds: true }), repeats: [] }),
    metrics: evalMetrics,
    noReference: TOO_LARGE,
    describe: (runs) => ({ subject: at(runs, 0).settings.data.name, notices: [] }),
  },
  plan: async ({ table: { cells: _, ...outline } }) => ({ cases: [], about: outline }),
  partsOf: ({ id }) => ({ cluster: id, input: undefined, truth: undefined }),
  async open({ table, warnings }, job) {
    for (const warning of warnings) job.warn(warning);
    writeBlocks(job.journal, table);
    return { follow: () => () => undefined };
  },
  read: ({ run, plan, journal }, setup) => ({
    ...run,
    table: setup?.table ?? readBlocks(journal, plan.about as Outline, run),
  }),
  score: largeScores,
  cases: () => ({
    title: 'Targets',
    about: 'An audit of over a million rows lists no single answers. Query them with omni sql.',
    filters: [],
    size: 0,
    entryAt: (place) => at<Entry>([], place),
  }),
  report: largeReport,
  summary: auditSummary,
  withoutIds: (runs) => namesWithout(runs, ({ table }) => table.users),
};

/** Of the table's outline and some of its arrays. */
function digestOf({ cells, asked, ...names }: LargeTable, isTaken: (name: string) => boolean): string {
  const hash = createHash('sha256').update(JSON.stringify([names, asked.map(({ question }) => question)]));
  for (const [name, values] of cells.flatMap(arraysIn)) if (isTaken(name)) hash.update(values);
  return hash.digest('hex').slice(0, 16);
}

export function runLargeAudit(
  file: string,
  columns: AuditSettings['table'],
  { table, warnings }: Omit<LargeTypes['setup'], 'settings'>,
  options: RunOptions,
): Promise<RunResult<LargeTypes>> {
  const name = basename(file);
  const isSimulated = (array: string): boolean => array === 'answer' || array === 'probability';
  const settings: AuditSettings = {
    data: { name, hash: digestOf(table, (array) => !isSimulated(array)), language: 'en', synthetic: false },
    simulator: { model: `${columns.simulated} in ${name}` },
    answers: digestOf(table, isSimulated),
    table: columns,
  };
  return runBenchmark(largeAudit, { settings, table, warnings }, { ...options, workers: 1 });
}
