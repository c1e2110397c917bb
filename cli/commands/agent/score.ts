import type { Command, OptionValues } from 'commander';
import { tell } from '../../feedback.js';
import { addJudgeFlags, addSpendingFlags } from '../../model-flags.js';
import { withOptions } from '../../options.js';
import { endJob, print, printEstimate } from '../../print.js';
import { addPromptFlags, appOption, serversOption } from './flags.js';

export function addScore(agent: Command): void {
  const command = agent
    .command('score')
    .description("judge results in the paper's authors' format, and list the servers that their tasks need")
    .argument('<tasks>', "the authors' task file")
    .argument('[results]', 'a JSON or JSON Lines file of results, or a folder of them')
    .option('--judge <model>', 'the model that marks each checkpoint; without it, nothing is judged')
    .addOption(appOption())
    .addOption(serversOption())
    .option('--out <folder>', 'for the verdicts and the report (default: in runs/)')
    .option('--json', 'print the scores as JSON');
  addSpendingFlags(addJudgeFlags(addPromptFlags(command))).action(run);
}

async function run(tasks: string, results: string | undefined, flags: OptionValues, command: Command): Promise<void> {
  const { scoreAgentResults } = await import('../../../api/agent/index.js');
  const { scores, job } = await withOptions(command, { tasks, results }, scoreAgentResults);
  if (job?.estimate) return printEstimate(flags.json, job.estimate);
  const { authorsReport } = await import('../../../suites/mcp-persona/reports/authors.js');
  await print(flags.json, scores, () => authorsReport(scores));
  if (!job) return;
  tell(`The verdicts are in ${job.folder}/verdicts.jsonl`);
  endJob(job);
}
