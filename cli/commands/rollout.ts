import type { Command, OptionValues } from 'commander';
import { addSpendingFlags, ownMetricOption } from '../model-flags.js';
import { withOptions } from '../options.js';
import { keyValue, positiveInteger } from '../parse.js';
import { printRun } from '../print.js';
import { addUserFlags, countOrAll, shardOption, workersOption } from '../selection-flags.js';
import { addSimulationFlags, addSubjectFlags } from '../simulation-flags.js';

const BASIS =
  'This takes each simulated session to be as long as the real one. One that never ends costs --max-steps requests.';

export function register(program: Command): void {
  const command = program
    .command('rollout')
    .description('let a simulator run from a real past until it leaves; the same command resumes')
    .argument('<data>', 'a dataset that was imported with --session or --session-gap')
    .optionsGroup('Sessions:')
    .option('--sessions <count>', 'for each user, or "all" (default: 5)', countOrAll)
    .option('--max-steps <count>', 'where a session is cut short (default: 50)', positiveInteger)
    .option('--no-one-step', 'do not also ask the real steps one at a time, which saves about half of the requests')
    .option('--environment <spec>', 'your recommender: exec:COMMAND or a module (default: logged scenes)')
    .option('--environment-option <key=value>', "the environment's option (repeatable)", keyValue)
    .option('--as-logged', 'the environment is the one that made the log, so check against people');
  addSpendingFlags(addUserFlags(addSimulationFlags(addSubjectFlags(command))))
    .option('--out <folder>', "the run's folder (default: in runs/, named from the settings)")
    .addOption(shardOption('users'))
    .addOption(workersOption())
    .addOption(ownMetricOption())
    .option('--no-report', 'write no report.html')
    .option('--json', 'print scores.json')
    .action(async (data: string, flags: OptionValues) => {
      const { rollout } = await import('../../api/rollout.js');
      // Left out, it keeps a resumed run's own value.
      const oneStep = flags.oneStep ? undefined : false;
      await printRun(await withOptions(command, { data, oneStep }, rollout), flags, BASIS);
    });
}
