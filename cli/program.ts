import { Command } from 'commander';
import { VERSION } from '../src/base/paths.js';
import { tell } from './feedback.js';
import { refuseRepeats } from './repeats.js';

/** By heading, each command and its line in the list. Each is a file in commands/. */
const COMMANDS = {
  'Evaluate:': {
    eval: 'predict and score; the same command resumes',
    audit: 'judge a table of real and simulated answers',
    dialogue: 'see if simulated users talk like people',
    sweep: 'evaluate a grid of budgets, memories and models',
    rollout: 'let a simulator run until it leaves, and check its sessions',
    predict: 'put new scenes to each user',
    experiment: 'would B beat A? run arms, or backtest predictions',
    targets: 'list the events to predict',
    prompt: 'show exactly what would be sent',
    merge: 'join the shards of one run',
  },
  'Read the results:': {
    score: 'score a run, or a file of predictions',
    view: 'browse runs and their cases in a browser',
    show: 'print the requests and raw replies behind a target',
    compare: 'rank runs, with paired differences',
    bias: 'see if a simulator is too active, too nice or too alike',
    judge: 'test a judge on messages that people labelled',
    rank: 'see if a run puts items or arms in their real order',
    estimate: 'estimate real rates from a run and a few real users',
    check: 'fail a build when a run is worse than a reference',
    report: 'write HTML, Markdown, LaTeX or SVG',
    paper: "write OmniBehavior's tables and figures for LaTeX",
  },
  'Work with data:': {
    import: 'build a dataset from your own log',
    analyze: 'study the data: stats, coverage, drift or chains',
    curate: 'write a cleaned copy of a dataset',
    sql: 'query a dataset or a run',
    export: 'write a dataset or a run in another format',
    cache: 'show the size of the cache, or prune it',
  },
  'Sibling benchmarks:': {
    persona: 'PersonaFeedback: can a model tell what suits a person?',
    agent: "MCP-Persona: agents on a person's errands",
  },
};

/** Commander's messages name no fix. */
const FIXES: readonly (readonly [fault: RegExp, fix: string])[] = [
  [/^too many arguments/, 'Join the values of a list with commas, and put quotes round one that has spaces.'],
  [
    /^(?:unknown (?:command|option)|required option|missing required)(?!.*Did you mean)/s,
    'Add --help to see what it takes.',
  ],
];

function usageError(message: string): string {
  const fault = message.trim().replace(/^error: /, '');
  const fix = FIXES.find(([pattern]) => pattern.test(fault))?.[1];
  return `omni: ${fix ? `${fault.replace(/\.$/, '')}. ${fix}` : fault}`;
}

/** Only the commands that `isWanted` passes are loaded. The others are just listed, which keeps the start quick. */
export async function buildProgram(isWanted: (name: string) => boolean): Promise<Command> {
  const program = new Command('omni')
    .description('Tells whether a user simulator can be trusted. Start with: omni eval')
    .version(VERSION)
    .helpCommand(true)
    .exitOverride()
    .configureOutput({ outputError: (message) => tell(usageError(message)) });
  for (const [heading, summaries] of Object.entries(COMMANDS)) {
    program.commandsGroup(heading);
    for (const [name, summary] of Object.entries(summaries)) {
      if (isWanted(name))
        ((await import(`./commands/${name}.js`)) as { register(program: Command): void }).register(program);
      else program.command(name);
      program.commands.at(-1)?.summary(summary);
    }
  }
  refuseRepeats(program);
  return program;
}
