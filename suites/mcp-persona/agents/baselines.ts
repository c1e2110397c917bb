import type { JsonObject } from '../../../src/base/json.js';
import { callTool } from '../mcp/calls.js';
import { clientFor } from '../mcp/server.js';
import type { Agent } from './agent.js';

const oracle: Agent = async ({ task, world }) => {
  const client = await clientFor(world);
  try {
    for (const { tool, input } of task.solution.calls) await callTool(client, tool, input as JsonObject);
  } finally {
    await client.close();
  }
  return { answer: task.solution.answer, ending: 'replied' };
};

const idle: Agent = async () => ({ answer: '', ending: 'replied' });

export const BASELINES: Readonly<Record<string, Agent>> = { 'baseline:oracle': oracle, 'baseline:idle': idle };
