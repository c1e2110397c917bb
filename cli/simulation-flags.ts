import { type Command, Option } from 'commander';
import { InputError } from '../src/base/errors.js';
import { PROMPTS_HELP } from './help.js';
import { addEndpointFlags, addSpendingFlags } from './model-flags.js';
import { collect, keyValue, positiveInteger, tokens } from './parse.js';
import { addSelectionFlags, countOrAll, workersOption } from './selection-flags.js';

export const PAPER_FLAG = [
  '--paper',
  "the paper's method: official protocol, --ask each, --rendering full, temperature 0.1",
] as const;

/** With --model forgotten, the baseline's score would pass for that of the server's model. */
export async function refuseIdleServer(command: Command): Promise<void> {
  const { baseUrl, memory, judge, summarizer, embedder } = command.opts();
  if (!baseUrl || judge || summarizer || embedder || command.getOptionValueSource('model') === 'cli') return;
  const { pluginsIn } = await import('../memory-strategies/index.js');
  if ([memory ?? []].flat().flatMap(pluginsIn).length > 0) return;
  throw new InputError("--base-url needs --model. Add --model openai:NAME, with the server's name for its model.");
}

/** The flags that a sweep takes lists for. */
export function addSubjectFlags(command: Command): Command {
  return command
    .hook('preAction', refuseIdleServer)
    .optionsGroup('Simulator:')
    .option(
      '--model <model>',
      'baseline:NAME, openai:NAME, anthropic:NAME, exec:COMMAND or a module',
      'baseline:adaptive',
    )
    .option(
      '--memory <name>',
      'truncate, rag, summary, ledger, persona, examples, none, wrong-user, exec:COMMAND or a module; join with + (default: truncate)',
    )
    .option('--budget <tokens>', 'for the whole prompt (default: 32k)', tokens)
    .option('--model-option <key=value>', "a plug-in simulator's option (repeatable)", keyValue)
    .option('--memory-option <key=value>', "a memory's option; rag.top names one part's (repeatable)", keyValue);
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
    .addOption(
      new Option('--rendering <way>', 'past events in brief, or with every field whole (default: compact)').choices([
        'compact',
        'full',
      ]),
    )
    .addOption(
      new Option('--reply <form>', 'with chances and quantiles, or the answers alone (default: chances)').choices([
        'chances',
        'plain',
      ]),
    )
    .option('--reason-first', 'have the model reason in a few sentences before it answers')
    .addOption(
      new Option(
        '--action <which>',
        "draw the action from what is stated, or take the simulator's own answer (default: drawn, for a language model)",
      ).choices(['drawn', 'own']),
    )
    .option('--same-scenario', "keep only the target's own scenario in the past")
    .option(
      '--window-step <events>',
      "move the window's start in steps, so that prompts share a prefix",
      positiveInteger,
    )
    .option('--prompts <folder>', PROMPTS_HELP)
    .option('--tokenizer <name>', 'o200k_base, cl100k_base, a tokenizer.json or a hub name')
    .option('--plugin-file <path>', "another file or folder that a plug-in's answers rest on (repeatable)", collect);
  addEndpointFlags(command)
    .optionsGroup('Models:')
    .option('--summarizer <model>', "writes summaries and persona cards (default: the simulator's model)");
  addEndpointFlags(command, 'summarizer').option(
    '--embedder <model>',
    'openai:NAME or local:NAME, for rag (default: BM25)',
  );
  return addEndpointFlags(command, 'embedder').optionsGroup('Options:');
}

export function addCalibrationFlags(command: Command): Command {
  const decision = new Option('--decision <name>', 'answer for the best F1, or to match real rates (default: rates)');
  return command
    .optionsGroup('Calibration:')
    .option('--calibrate', 'correct the answers by how the simulator does on history events')
    .option('--calibrate-targets <count>', 'history events to ask about, for each user (default: 30)', countOrAll)
    .addOption(decision.choices(['f1', 'rates']))
    .optionsGroup('Options:');
}

/** All the flags of `eval` but the subject's, `--out` and `--json`. */
export function addEvaluationFlags(command: Command): Command {
  addSimulationFlags(command)
    .optionsGroup('Simulator:')
    .option(...PAPER_FLAG)
    .option('--repeats <count>', 'separate draws on the same targets', positiveInteger)
    .addOption(
      new Option('--pool <way>', 'score the repeats as one: by their vote, or by their share of yeses').choices([
        'vote',
        'share',
      ]),
    )
    .optionsGroup('Models:')
    .option('--judge <model>', 'marks written messages, for the text score');
  addSpendingFlags(addCalibrationFlags(addSelectionFlags(addEndpointFlags(command, 'judge'))));
  return command.addOption(workersOption()).option('--no-report', 'write no report.html');
}
