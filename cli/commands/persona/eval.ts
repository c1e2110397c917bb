import { type Command, InvalidArgumentError, Option, type OptionValues } from 'commander';
import { ownMetricOption } from '../../model-flags.js';
import { withOptions } from '../../options.js';
import { collect, list, positiveInteger } from '../../parse.js';
import { printRun } from '../../print.js';
import { shardOption, workersOption } from '../../selection-flags.js';

import { addDataFlags, addRunFlags } from './flags.js';

function among(...names: readonly string[]): (text: string) => string[] {
  return (text) => {
    if (list(text).every((name) => names.includes(name))) return list(text);
    throw new InvalidArgumentError(`Use ${names.join(', ')}, or several with commas between them.`);
  };
}

export function addEval(persona: Command): void {
  const command = persona
    .command('eval')
    .description('ask a model which of two answers suits a persona, and score it')
    .argument('[data]', 'a published folder, a built set or a file of pairs (default: the sample)')
    .option(
      '--model <model>',
      'openai:NAME, anthropic:NAME, baseline:longer|shorter|first|random, or a scorer: exec:COMMAND or a module',
      'baseline:longer',
    )
    .addOption(
      new Option('--context <name>', 'what the model is told of the persona')
        .choices(['profile', 'rag', 'none', 'wrong-persona'])
        .default('profile'),
    )
    .option('--memories <count>', 'rag: how many to retrieve (default: 5)', positiveInteger)
    .option('--embedder <model>', 'rag: openai:NAME or local:NAME (default: BM25)')
    .option('--plugin-file <path>', "another file or folder that a scorer's marks rest on (repeatable)", collect)
    .option('--one-order', 'ask each pair once, at half the cost')
    .option('--tier <names>', 'keep only these tiers', among('easy', 'medium', 'hard'))
    .option('--kind <names>', 'keep only general or specific questions', among('general', 'specific'))
    .option('--pairs <count>', 'the most pairs, drawn at random', positiveInteger)
    .addOption(shardOption('personas'))
    .addOption(workersOption())
    .addOption(ownMetricOption())
    .option('--no-report', 'write no report.html');
  addRunFlags(addDataFlags(command), 'embedder').action(async (data: string | undefined, flags: OptionValues) => {
    const { evaluatePersona } = await import('../../../api/persona.js');
    await printRun(await withOptions(command, { data }, evaluatePersona), flags);
  });
}
