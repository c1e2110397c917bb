import { type Command, Option, type OptionValues } from 'commander';
import { tell } from '../feedback.js';
import { optionsOf } from '../options.js';
import { list, positiveInteger, wholeNumber } from '../parse.js';
import { print } from '../print.js';

export function register(program: Command): void {
  program
    .command('estimate')
    .description('estimate real rates from a run over many users and the truth for a few')
    .argument('<run>', 'the folder of an omni predict, an omni experiment run or an omni eval')
    .option(
      '--truth <file>',
      'a table of what some users really did: user, scene or arm, and a column for each question',
    )
    .addOption(
      new Option('--real-users <count>', 'rehearse on an evaluation, using the truth of only this many users')
        .argParser(positiveInteger)
        .conflicts('truth'),
    )
    .option('--seed <number>', 'seeds the choice of those users (default: 42)', wholeNumber)
    .option('--question <key>', 'take one question')
    .option(
      '--by <column>',
      'for an evaluation: estimate each value of item, scenario or a column, and their differences',
    )
    .option(
      '--groups <names>',
      'keep these groups or scenes; the first is the one that the others are set against',
      list,
    )
    .option('--data <data>', "the run's dataset, for a column that was hidden from the simulator")
    .option('--raw', 'use the raw answers of a calibrated run')
    .option('--record <path>', "for an experiment: also use this simulator's track record")
    .option('--test <name>', 'for a run of several experiments: the one that was piloted')
    .option('--json', 'print JSON')
    .action(async (run: string, flags: OptionValues, command: Command) => {
      const { estimate } = await import('../../api/results.js');
      const result = await estimate(run, optionsOf(command, { onNotice: tell }));
      await print(flags.json, result, async () =>
        (await import('../../reports/run/estimate.js')).estimateReport(result),
      );
    });
}
