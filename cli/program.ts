import { Command } from 'commander';
import { VERSION } from '../src/base/paths.js';
import { tell } from './feedback.js';

/** By the heading that lists them. Each is a file in commands/. */
const COMMANDS = {
  'Evaluate:': ['eval', 'sweep', 'predict', 'targets', 'prompt', 'merge'],
  'Read the results:': ['score', 'compare', 'bias', 'judge', 'rank', 'estimate', 'check', 'report'],
  'Work with data:': ['import', 'analyze', 'curate', 'sql', 'export', 'cache'],
  'Sibling benchmarks:': ['persona', 'agent'],
};

/** With the name of a command, only that one is loaded. */
export async function buildProgram(only?: string): Promise<Command> {
  const program = new Command('omni')
    .description('Tells whether a user simulator can be trusted. Start with: omni eval')
    .version(VERSION)
    .helpCommand(true)
    .exitOverride()
    .configureOutput({ outputError: (message) => tell(message.trim().replace(/^error: /, 'omni: ')) });
  const all = Object.entries(COMMANDS).flatMap(([heading, names]) => names.map((name) => ({ heading, name })));
  const named = all.filter(({ name }) => name === only);
  const loaded = await Promise.all(
    (named.length > 0 ? named : all).map(async ({ heading, name }) => ({
      heading,
      ...((await import(`./commands/${name}.js`)) as { register(program: Command): void }),
    })),
  );
  for (const { heading, register } of loaded) register(program.commandsGroup(heading));
  return program;
}
