import { type Command, Option, type OptionValues } from 'commander';
import { addEndpointFlags, addSpendingFlags, ownMetricOption } from '../../model-flags.js';
import { withOptions } from '../../options.js';
import { list, positiveInteger, positiveNumber } from '../../parse.js';
import { printRun } from '../../print.js';
import { shardOption, workersOption } from '../../selection-flags.js';
import { addPromptFlags, appOption, hideBatchFlags, serversOption, serverTimeoutOption } from '../agent/flags.js';

const DRY_RUN_BASIS =
  "This takes a dialogue to last 5 turns, of 25 words from the user and 60 from the agent, with no tool calls. A program's or an endpoint's own cost is not counted.";

export function addRun(dialogue: Command): void {
  const command = dialogue
    .command('run')
    .description('have a simulated user talk to an agent, and score the agent; the same command resumes')
    .argument('[tasks]', 'goals, real dialogues to start from, or MCP-Persona tasks (default: the built-in errands)')
    .option('--model <model>', 'the simulated user: openai:NAME or anthropic:NAME', 'baseline:scripted')
    .option('--agent <agent>', 'openai:NAME, anthropic:NAME, exec:COMMAND, a URL or baseline:idle', 'baseline:oracle')
    .option('--agent-system <file>', "the agent's system prompt")
    .option('--agent-timeout <seconds>', 'the wait for one turn of a program or a URL (default: 600)', positiveNumber)
    .option('--judge <model>', 'decides success where a task states no condition')
    .option('--persona <text>', 'who the user is, in the tasks that do not say')
    .option('--examples <file>', "real dialogues; other people's turns are shown as examples of style")
    .addOption(
      new Option('--example-count <count>', 'turns shown to each user (default: 8)').argParser(positiveInteger),
    )
    .option('--turns <count>', 'the most messages that a user sends (default: 12)', positiveInteger)
    .option('--repeats <count>', 'dialogues on each task, for pass^k (default: 1)', positiveInteger)
    .option('--limit <count>', 'only the first so many tasks', positiveInteger)
    .option('--ids <ids>', 'only these tasks, with commas', list)
    .addOption(appOption())
    .addOption(serversOption())
    .addOption(serverTimeoutOption())
    .option('--out <folder>', 'the run (default: in runs/, named from the settings)')
    .addOption(shardOption('users'))
    .addOption(workersOption())
    .addOption(ownMetricOption())
    .option('--no-report', 'write no report.html')
    .option('--json', 'print the scores as JSON');
  addEndpointFlags(addPromptFlags(command));
  for (const role of ['agent', 'judge']) addEndpointFlags(command, role);
  hideBatchFlags(addSpendingFlags(command).action(run));
}

async function run(tasks: string | undefined, flags: OptionValues, command: Command): Promise<void> {
  const { runDialogues } = await import('../../../api/agent/index.js');
  await printRun(await withOptions(command, { tasks }, runDialogues), flags, DRY_RUN_BASIS);
}
