import type { Comparison } from '../../../analyses/leaderboard.js';
import { casesSection } from '../../../reports/cases/section.js';
import { scatterChart } from '../../../reports/charts.js';
import { comparisonReport } from '../../../reports/comparison/compare.js';
import type { Block, Report, Section, Table } from '../../../reports/report.js';
import { hashOf } from '../../../src/base/hash.js';
import { nameAmong } from '../../../src/runs/several.js';
import type { AgentRun, TaskResult } from '../run/run.js';
import type { AgentScores } from '../run/scores.js';
import { scoreAgentRun } from '../run/scores.js';
import { FAILURES } from '../tasks/grade.js';
import { tryCases } from './cases.js';
import { FAILURE_NAMES } from './failures.js';
import { COST_COLUMNS, costCells } from './run.js';

interface Entry {
  name: string;
  run: AgentRun;
  /** Its scores on all its tasks, and on those that every run answered. */
  whole: AgentScores;
  common: AgentScores;
}

/** Runs side by side, such as the arms of an ablation. */
export function agentRunsReport(runs: readonly AgentRun[], comparison: Comparison): Report {
  const answered = runs.map(
    ({ results }) => new Set(results.flatMap(({ task, tries }) => (tries.length > 0 ? hashOf(task) : []))),
  );
  const isCommon = ({ task }: TaskResult): boolean => answered.every((tasks) => tasks.has(hashOf(task)));
  const entries = runs.map(
    (run): Entry => ({
      name: nameAmong(run, runs),
      run,
      whole: scoreAgentRun(run),
      common: scoreAgentRun({ ...run, results: run.results.filter(isCommon) }),
    }),
  );
  const report = comparisonReport(comparison);
  const failures: Table = {
    kind: 'table',
    columns: ['Run', 'Tries', ...FAILURES.map((kind) => FAILURE_NAMES[kind])],
    rows: entries.map(({ name, common }) => [
      name,
      common.coverage.answered,
      ...FAILURES.map((kind) => common.failures[kind]),
    ]),
  };
  const transcripts = entries.map(({ name, run, whole }) =>
    casesSection(run.folder, { ...tryCases(run, whole), title: `Transcripts of ${name}` }, runs.length),
  );
  return {
    ...report,
    sections: [
      ...report.sections,
      costSection(comparison, entries),
      { title: 'Failures', blocks: [failures] },
      ...transcripts,
    ],
  };
}

function costSection({ standings, metric }: Comparison, entries: readonly Entry[]): Section {
  const tokensOf = ({ whole: { perTry } }: Entry): number | null =>
    perTry.inputTokens === null || perTry.outputTokens === null ? null : perTry.inputTokens + perTry.outputTokens;
  // Tokens stand in for money where some model's price is unknown, or where none costs anything.
  const models = entries.filter((entry) => tokensOf(entry) !== null);
  const priced =
    models.every(({ whole }) => whole.perTry.cost !== null) && models.some(({ whole }) => whole.perTry.cost);
  const points = entries.flatMap((entry) => {
    const standing = standings.find(({ name }) => name === entry.name);
    const x = priced ? entry.whole.perTry.cost : tokensOf(entry);
    return standing && x !== null ? [{ x, y: standing.value, interval: standing.interval, series: entry.name }] : [];
  });
  const chart = scatterChart({
    id: 'agent-cost',
    title: 'Cost against accuracy',
    caption: 'Each run with its 95% interval. Up and to the left is better. A run whose use is unknown is left out.',
    x: { title: priced ? 'US dollars for one try' : 'Tokens for one try' },
    y: { title: metric, domain: [0, 100] },
    points,
  });
  const table: Block = {
    kind: 'table',
    columns: ['Run', ...COST_COLUMNS],
    rows: entries.map(({ name, whole }) => [name, ...costCells(whole)]),
    note: 'Means for one try, over each whole run. Replies from the cache count as if paid for.',
  };
  return { title: 'Cost against accuracy', blocks: points.length > 0 ? [chart, table] : [table] };
}
