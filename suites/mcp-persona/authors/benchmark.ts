// The MCP-Persona authors' tasks, on servers that the user gives, marked by a judge.

import type { Benchmark } from '../../../engine/benchmark.js';
import type { Grading } from '../../../engine/grading.js';
import { hashOf } from '../../../src/base/hash.js';
import { jsonLines } from '../../../src/base/json.js';
import { counted } from '../../../src/base/strings.js';
import { judgeKey } from '../../../src/runs/several.js';
import { coverageOf } from '../../../src/scoring/headline.js';
import { authorsRunReport } from '../reports/authors.js';
import { judgedCases } from '../reports/cases.js';
import { agentGrading, columnsOf } from '../run/grading.js';
import { describeSettings } from '../run/run.js';
import { openOnServers, resultOf } from './play.js';
import { type AuthorsRun, type AuthorsTypes, authorsStorage, readAuthorsRun } from './run.js';
import { markedOf, scoreAuthorsRun } from './scores.js';

const grading: Grading<AuthorsRun> = {
  nouns: { cluster: 'task', case: 'task', row: 'task' },
  factsOf: (run) => ({
    data: { hash: 'servers', synthetic: false },
    protocol: `judge ${judgeKey(run) ?? 'none'}`,
    details: describeSettings(run.settings),
  }),
  unlike: (first, second) =>
    `${first.name} and ${second.name} do not have the same judge. Run one again with the other's --judge: its tries are kept.`,
  raw: (run) => ({
    graded: columnsOf(run.results.map((result) => ({ id: hashOf(result.task), ...markedOf(result) }))),
    repeats: run.repeats,
    coverage: scoreAuthorsRun(run).coverage,
  }),
  metrics: agentGrading.metrics,
  describe: (runs, shared) => ({
    subject: `MCP-Persona, ${counted(coverageOf(shared).answered, 'task')} in the authors' format`,
    notices: [
      new Set(runs.map(({ settings }) => hashOf(settings.apps))).size > 1 && 'The runs are on different servers.',
    ],
  }),
};

export const authorsOnServers: Benchmark<AuthorsTypes> = {
  kind: 'agent-servers',
  hasTurns: true,
  storage: authorsStorage,
  grading,
  plan: async ({ staged: { tasks, needs } }) => ({
    cases: tasks.map((task, place) => ({ id: task.id, place, task })),
    about: { needs },
  }),
  partsOf({ task }) {
    const { gt, gt_annotation, ...input } = task;
    return { cluster: task.id, input, truth: { gt, gt_annotation }, identity: () => hashOf(task) };
  },
  open: openOnServers,
  read: readAuthorsRun,
  score: scoreAuthorsRun,
  files: ({ results }) => ({
    'tries.jsonl': jsonLines(
      results.flatMap(({ task, tries }) =>
        tries.map(({ calls, answer, ...made }) => ({
          ...resultOf(task, { calls, answer }),
          query: { instruction: task.instruction },
          ...made,
        })),
      ),
    ),
  }),
  cases: judgedCases,
  report: authorsRunReport,
};
