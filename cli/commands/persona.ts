import type { Command } from 'commander';
import { addBuild } from './persona/build.js';
import { addEval } from './persona/eval.js';
import { addVoting } from './persona/votes.js';

export function register(program: Command): void {
  const persona = program
    .command('persona')
    .description('test whether a model can tell what suits a person (PersonaFeedback)');
  for (const add of [addEval, addBuild, addVoting]) add(persona);
}
