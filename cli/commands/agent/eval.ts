import { type Command, Option, type OptionValues } from 'commander';
import { addEndpointFlags, addSpendingFlags, ownMetricOption } from '../../model-flags.js';
import { withOptions } from '../../options.js';
import { list, positiveInteger, positiveNumber, wholeNumber } from '../../parse.js';
import { printRun } from '../../print.js';
import { shardOption, workersOption } from '../../selection-flags.js';
import { addPromptFlags, appOption, hideBatchFlags, serversOption, serverTimeoutOption } from './flags.js';

const DRY_RUN_BASIS =
  "This counts one round for each call of a task's own solution. An agent that explores, up to its limit of rounds, may use several times as much.";

export function addEval(agent: Command): void {
  const command = agent
    .command('eval')
    .description('run an agent on the tasks and score it; the same command resumes')
    .argument('[tasks]', "a task file, in our format or the authors' (default: the built-in tasks)")
    .option('--model <model>', 'openai:NAME, anthropic:NAME, exec:COMMAND or baseline:idle', 'baseline:oracle')
    .option('--limit <count>', 'only the first so many tasks', positiveInteger)
    .option('--ids <ids>', 'only these tasks, with commas', list)
    .option('--repeats <count>', 'tries of each task, for pass^k (default: 1)', positiveInteger)
    .option('--rounds <count>', 'replies of a model in one try (default and most: 20)', positiveInteger)
    .addOption(
      new Option('--tools <which>', "offer all tools, or only those that a task's solution needs").choices([
        'all',
        'needed',
      ]),
    )
    .option('--guide', 'add the built-in skill guide to the system prompt')
    .option('--guide-file <file>', 'add a skill guide of your own')
    .option('--distractors <count>', 'passages of no use, put before each request (the paper uses 5)', wholeNumber)
    .addOption(appOption())
    .addOption(serversOption())
    .addOption(serverTimeoutOption())
    .option('--judge <model>', "the model that marks the checkpoints of the authors' tasks")
    .option('--agent-timeout <seconds>', 'the wait for one try of an exec: program (default: 600)', positiveNumber)
    .option('--out <folder>', 'the run (default: in runs/, named from the settings)')
    .addOption(shardOption('worlds'))
    .addOption(workersOption())
    .addOption(ownMetricOption())
    .option('--no-report', 'write no report.html')
    .option('--json', 'print the scores as JSON');
  addSpendingFlags(addEndpointFlags(addEndpointFlags(addPromptFlags(command)), 'judge')).action(run);
  hideBatchFlags(command);
}

async function run(tasks: string | undefined, flags: OptionValues, command: Command): Promise<void> {
  const { evaluateAgent } = await import('../../../api/agent/index.js');
  const result = await withOptions(command, { tasks, guide: flags.guideFile ?? flags.guide }, evaluateAgent);
  await printRun(result, flags, DRY_RUN_BASIS);
}
