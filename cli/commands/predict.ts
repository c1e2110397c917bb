import type { Command, OptionValues } from 'commander';
import { tell } from '../feedback.js';
import { DATA_HELP } from '../help.js';
import { addSpendingFlags, ownMetricOption } from '../model-flags.js';
import { withOptions } from '../options.js';
import { endJob, printEstimate, printScores } from '../print.js';
import { addUserFlags, shardOption, workersOption } from '../selection-flags.js';
import { addCalibrationFlags, addSimulationFlags, addSubjectFlags } from '../simulation-flags.js';

export function register(program: Command): void {
  const command = program
    .command('predict')
    .description('put new scenes to each user, at the end of their timeline')
    .argument('[data]', DATA_HELP)
    .requiredOption('--scenes <file>', 'CSV or JSON Lines: id, scenario and its fields');
  addSpendingFlags(addUserFlags(addCalibrationFlags(addSimulationFlags(addSubjectFlags(command)))))
    .option('--evaluated <run>', 'a run that tested this simulator (default: looked for in runs/)')
    .option('--out <folder>', 'the folder (default: in runs/, named from the settings)')
    .addOption(shardOption('users'))
    .addOption(workersOption())
    .addOption(ownMetricOption())
    .option('--no-report', 'write no report.html')
    .option('--json', "print the expected rates and each user's answers")
    .action(async (data: string | undefined, flags: OptionValues) => {
      const { predict } = await import('../../api/evaluation.js');
      const result = await withOptions(command, { data }, predict);
      const { estimate, forecast, answers, folder } = result;
      if (estimate) return printEstimate(flags.json, estimate);
      if (forecast) {
        await printScores(folder, { ...forecast, answers }, flags);
        tell(`Each user's answers are in ${folder}/predictions.jsonl.`);
      }
      endJob(result);
    });
}
