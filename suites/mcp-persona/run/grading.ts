import type { Grading } from '../../../engine/grading.js';
import { hashOf } from '../../../src/base/hash.js';
import { counted } from '../../../src/base/strings.js';
import type { Graded } from '../../../src/scoring/grade.js';
import { coverageOf } from '../../../src/scoring/headline.js';
import { markColumn, meanMark } from '../../../src/scoring/metric.js';
import { AGENT_METRICS, type Marked, taskMean } from './measures.js';
import type { AgentRun } from './run.js';
import { describeSettings } from './run.js';
import { scoreAgentRun } from './scores.js';

export function columnsOf(tasks: readonly (Marked & { id: string })[]): Graded[] {
  return AGENT_METRICS.map((metric) => {
    const marks = tasks.map(({ grades, ...task }) => {
      const mean = taskMean(metric, grades);
      return { ...task, mark: mean === null ? undefined : 100 * mean };
    });
    return markColumn(metric, marks, metric !== 'success');
  });
}

/** A task is the same in two runs only if all of it is. */
const marksOf = ({ results }: AgentRun): Parameters<typeof columnsOf>[0] =>
  results.map(({ task, tries }) => ({
    id: hashOf(task),
    cluster: String(task.seed),
    grades: tries.map(({ grade }) => grade),
  }));

export const agentGrading: Grading<AgentRun> = {
  nouns: { cluster: 'world', case: 'task', row: 'task' },
  factsOf: ({ settings }) => ({
    data: { hash: 'worlds', synthetic: true },
    protocol: 'tasks',
    details: describeSettings(settings),
  }),
  raw: (run) => ({ graded: columnsOf(marksOf(run)), repeats: run.repeats, coverage: scoreAgentRun(run).coverage }),
  metrics: () => AGENT_METRICS.map((name) => meanMark(name, { digits: 1, ranks: name === 'success' })),
  describe(runs, shared) {
    const { answered } = coverageOf(shared);
    const tasks = counted(answered, 'task');
    const leavesOut = runs.some(({ results }) => results.length > answered);
    return {
      subject: `MCP-Persona, ${tasks}`,
      notices: [leavesOut && `This compares only what every run answered: ${tasks}.`],
    };
  },
};
