import type { Command } from 'commander';
import { addEval } from './agent/eval.js';
import { addGenerate } from './agent/generate.js';
import { addScore } from './agent/score.js';
import { addServe, addWorld } from './agent/serve.js';
import { addTraverse } from './agent/traverse.js';

export function register(program: Command): void {
  const agent = program
    .command('agent')
    .description("test agents on a person's errands in simulated accounts (MCP-Persona)");
  for (const add of [addEval, addServe, addWorld, addGenerate, addTraverse, addScore]) add(agent);
}
