import { reproduceSection, SYNTHETIC_NOTICE } from '../../../reports/blocks.js';
import { casesSection } from '../../../reports/cases/section.js';
import { intervalChart } from '../../../reports/charts.js';
import { formatFigure } from '../../../reports/format.js';
import type { Block, Cell, Report, Section, Statistic, Table } from '../../../reports/report.js';
import { counted } from '../../../src/base/strings.js';
import { MIN_CLUSTERS, tooFew } from '../../../src/scoring/inference.js';
import { AGENT_METRICS, type AgentMetric, type Headline, type PassK } from '../run/measures.js';
import { type AgentRun, describeSettings } from '../run/run.js';
import type { AgentScores } from '../run/scores.js';
import { FAILURES } from '../tasks/grade.js';
import { tryCases } from './cases.js';
import { FAILURE_NAMES, FAILURE_RULES } from './failures.js';

const METRIC_NAMES: Record<AgentMetric, string> = {
  checkpoint_accuracy: 'Checkpoint accuracy',
  success: 'Success',
  execution_accuracy: 'Execution accuracy',
};

export function metricFigure(headline: Headline, metric: AgentMetric): Statistic {
  return { value: headline[metric], interval: headline.intervals[metric], digits: 1 };
}

export function headlineTable(first: string, rows: readonly (readonly [string, Headline])[], note: string): Table {
  return {
    kind: 'table',
    columns: [first, 'Tasks', ...AGENT_METRICS.map((metric) => METRIC_NAMES[metric])],
    rows: rows.map(([name, headline]) => [
      name,
      headline.tasks,
      ...AGENT_METRICS.map((metric) => metricFigure(headline, metric)),
    ]),
    note,
  };
}

export function agentReport(run: AgentRun, scores: AgentScores): Report {
  const { coverage, people, tasks, failures } = scores;
  const open = coverage.asked - coverage.answered;
  const [commonest] = FAILURES.filter((kind) => failures[kind] > 0).sort((a, b) => failures[b] - failures[a]);
  const subject = run.settings.agent.model.replace(/^exec:.*/s, 'An outside program');
  return {
    title: 'MCP-Persona: errands in simulated accounts',
    subject,
    subtitle: `${subject} on ${counted(tasks, 'task')} of ${counted(people, 'person', 'people')}`,
    verdict: [
      coverage.answered === 0
        ? 'No try was answered, so there is no score.'
        : `Success is ${formatFigure(metricFigure(scores, 'success'))}, and checkpoint accuracy ${formatFigure(metricFigure(scores, 'checkpoint_accuracy'))}.`,
      ...(commonest
        ? [
            `The commonest failure is "${FAILURE_NAMES[commonest].toLowerCase()}", in ${counted(failures[commonest], 'try', 'tries')}.`,
          ]
        : []),
    ],
    notices: [
      SYNTHETIC_NOTICE,
      run.settings.agent.model === 'baseline:oracle' &&
        "The oracle replays each task's own solution. Give --model to test an agent.",
      open > 0 &&
        `Unanswered, and in no score: ${open} of ${counted(coverage.asked, 'try', 'tries')}. Short tries end first, so these scores may be biased until the same command has finished them.`,
      people < MIN_CLUSTERS && tooFew(people, 'world'),
    ].filter((notice) => typeof notice === 'string'),
    sections: [
      scoresSection(scores),
      failuresSection(scores),
      costSection(scores),
      casesSection(run.folder, tryCases(run, scores)),
      // An outside program's name is its command.
      reproduceSection(run, {
        rows: Object.entries({ ...describeSettings(run.settings), Release: `omni-eval ${run.release}` }),
        private: true,
      }),
    ].filter(({ blocks }) => blocks.length > 0),
  };
}

/** None where each task had one try. */
export function passTables(passK: PassK): Table[] {
  const rows = passK.map(({ k, value, interval }) => [k, { value, interval, digits: 1 }]);
  const note = 'The chance that k tries of one task all succeed.';
  return rows.length > 1 ? [{ kind: 'table', title: 'Reliability', columns: ['k', 'pass^k'], rows, note }] : [];
}

function scoresSection(scores: AgentScores): Section {
  const rows = [['all', scores] as const, ...Object.entries(scores.byApp)];
  const note = 'From 0 to 100, with 95% intervals that resample people. Execution covers the tasks with a write due.';
  const chart = intervalChart({
    id: 'agent-scores',
    title: 'Success by app',
    caption: 'The share of tries that did all that was asked and nothing else, with 95% intervals.',
    axis: { title: 'Success', domain: [0, 100] },
    points: rows.map(([label, headline]) => ({ label, ...metricFigure(headline, 'success') })),
  });
  return {
    title: 'Scores',
    blocks: [headlineTable('App', rows, note), chart, ...passTables(scores.passK)],
  };
}

function failuresSection({ failures }: AgentScores): Section {
  const table: Table = {
    kind: 'table',
    columns: ['Kind', 'Tries', 'Rule'],
    rows: FAILURES.map((kind) => [FAILURE_NAMES[kind], failures[kind], FAILURE_RULES[kind]]),
    note: "The first three are the paper's. Rules sort the tries, so a kind is a likely cause, and no score rests on it.",
  };
  return { title: 'Failures', blocks: FAILURES.some((kind) => failures[kind] > 0) ? [table] : [] };
}

export const COST_COLUMNS = ['Calls', 'Refused', 'Rounds', 'Input tokens', 'Output tokens', 'Cost'];

export function costCells({ perTry }: AgentScores): Cell[] {
  const { calls, refusedCalls, rounds, inputTokens, outputTokens, cost } = perTry;
  const means = [calls, refusedCalls, rounds].map((value) => ({ value, digits: 1 }));
  return [...means, inputTokens, outputTokens, { value: cost, style: 'dollars' }];
}

function costSection(scores: AgentScores): Section {
  const blocks: Block[] = [{ kind: 'table', columns: COST_COLUMNS, rows: [costCells(scores)] }];
  const used = scores.usage.roles.agent;
  if (used) {
    const cost = used.cost === null ? 'an unknown cost' : formatFigure({ value: used.cost, style: 'dollars' });
    const text = `This run paid for ${counted(used.requests, 'request')}, at ${cost}, and took ${used.cached} from the cache. The means count both.`;
    blocks.push({ kind: 'text', text });
  }
  return { title: 'Mean use in one try', blocks };
}
