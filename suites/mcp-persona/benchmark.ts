// MCP-Persona: an agent on a person's errands, in simulated accounts.

import type { Benchmark } from '../../engine/benchmark.js';
import { hashOf } from '../../src/base/hash.js';
import { jsonLines } from '../../src/base/json.js';
import { tryCases } from './reports/cases.js';
import { agentReport } from './reports/run.js';
import { agentRunsReport } from './reports/runs.js';
import { agentGrading } from './run/grading.js';
import { openAgent } from './run/play.js';
import { scoreAgentRun } from './run/scores.js';
import type { AgentTypes } from './run/storage.js';
import { agentStorage, readAgentRun } from './run/storage.js';

export const mcpPersona: Benchmark<AgentTypes> = {
  kind: 'agent',
  hasTurns: true,
  storage: agentStorage,
  grading: agentGrading,
  plan: async ({ tasks }) => ({ cases: tasks.map((task, place) => ({ id: task.id, place, task })) }),
  partsOf({ task }) {
    const { id, seed, instruction, solution, checkpoints } = task;
    return {
      cluster: String(seed),
      input: { id, seed, instruction },
      truth: { solution, checkpoints },
      identity: () => hashOf(task),
    };
  },
  open: openAgent,
  read: readAgentRun,
  score: scoreAgentRun,
  files: ({ results }) => ({
    'tries.jsonl': jsonLines(results.flatMap(({ task, tries }) => tries.map((made) => ({ task: task.id, ...made })))),
  }),
  cases: tryCases,
  report: agentReport,
  reportSeveral: agentRunsReport,
};
