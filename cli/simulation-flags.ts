import { type Command, Option } from 'commander';
import type { EvaluateOptions } from '../api/evaluate.js';
import type { SimulationOptions } from '../api/setup.js';
import { addEndpointFlags, addSpendingFlags, endpointOf, spendingOf } from './model-flags.js';
import { collect, keyValue, positiveInteger, tokens } from './parse.js';
import { commandLine } from './print.js';
import { addSelectionFlags, selectionOf } from './selection-flags.js';

type Flags = Readonly<Record<string, unknown>>;

export const DATA_HELP = 'a dataset, or OmniBehavior JSON as a file or a folder (default: the sample)';

/** The flags that a sweep takes lists for. */
export function addSubjectFlags(command: Command): Command {
  return command
    .optionsGroup('Simulator:')
    .option(
      '--model <name>',
      'baseline:NAME, openai:NAME, anthropic:NAME, exec:COMMAND or a module',
      'baseline:adaptive',
    )
    .option('--memory <name>', 'truncate, rag, summary, ledger, none, wrong-user, exec:COMMAND or a module', 'truncate')
    .option('--budget <tokens>', 'for the whole prompt (default: 32k)', tokens)
    .option('--model-option <key=value>', "a plug-in simulator's option (repeatable)", keyValue)
    .option('--memory-option <key=value>', "a memory's option (repeatable)", keyValue);
}

/** The other flags that shape a prompt or its reply. */
export function addSimulationFlags(command: Command): Command {
  command
    .optionsGroup('Simulator:')
    .addOption(
      new Option('--ask <way>', 'one request for a target, or for each question (default: joint)').choices([
        'joint',
        'each',
      ]),
    )
    .option('--same-scenario', "keep only the target's own scenario in the past")
    .option(
      '--window-step <events>',
      "move the window's start in steps, so that prompts share a prefix",
      positiveInteger,
    )
    .option('--prompts <dir>', 'templates that override the built-in ones')
    .option('--tokenizer <name>', 'o200k_base, cl100k_base, a tokenizer.json or a hub name')
    .option('--plugin-file <path>', "another file or folder that a plug-in's answers rest on (repeatable)", collect)
    .option('--paper', "the paper's method: official protocol, --ask each, temperature 0.1");
  addEndpointFlags(command)
    .optionsGroup('Models:')
    .option('--summarizer <model>', "writes summaries (default: the simulator's model)");
  addEndpointFlags(command, 'summarizer').option(
    '--embedder <model>',
    'openai:NAME or local:NAME, for rag (default: BM25)',
  );
  return addEndpointFlags(command, 'embedder').optionsGroup('Options:');
}

export function simulationOf(data: string | undefined, flags: Flags): SimulationOptions {
  const { memory, budget, ask, sameScenario, windowStep, prompts, tokenizer, paper, repeats } =
    flags as SimulationOptions;
  return {
    ...{ data, memory, budget, ask, sameScenario, windowStep, prompts, tokenizer, paper, repeats },
    ...selectionOf(flags),
    model: endpointOf(flags),
    summarizer: endpointOf(flags, 'summarizer'),
    embedder: endpointOf(flags, 'embedder'),
    pluginFiles: flags.pluginFile as SimulationOptions['pluginFiles'],
    modelOptions: flags.modelOption as SimulationOptions['modelOptions'],
    memoryOptions: flags.memoryOption as SimulationOptions['memoryOptions'],
  };
}

/** All the flags of `eval` but the subject's, `--out` and `--json`. */
export function addEvaluationFlags(command: Command): Command {
  addSimulationFlags(command)
    .optionsGroup('Simulator:')
    .option('--repeats <count>', 'separate draws on the same targets', positiveInteger)
    .optionsGroup('Models:')
    .option('--judge <model>', 'marks written messages, for the text score');
  addSpendingFlags(addSelectionFlags(addEndpointFlags(command, 'judge')));
  return command.option('--no-report', 'write no report.html');
}

export function evaluationOf(data: string | undefined, flags: Flags): EvaluateOptions {
  const { out, report } = flags as EvaluateOptions;
  return {
    ...simulationOf(data, flags),
    ...spendingOf(flags),
    judge: endpointOf(flags, 'judge'),
    out,
    report,
    command: commandLine(),
  };
}
