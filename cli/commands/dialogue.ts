import type { Command } from 'commander';
import { addAudit } from './dialogue/audit.js';
import { addRun } from './dialogue/run.js';

export function register(program: Command): void {
  const dialogue = program.command('dialogue').description('whole conversations between simulated users and an agent');
  for (const add of [addRun, addAudit]) add(dialogue);
}
