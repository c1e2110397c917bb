import type { Command, OptionValues } from 'commander';
import { ownMetricOption } from '../model-flags.js';
import { withOptions } from '../options.js';
import { collectList } from '../parse.js';
import { commandLine, printRun } from '../print.js';
import { NEEDS_ONE, workersOption } from '../selection-flags.js';

export function register(program: Command): void {
  program
    .command('audit')
    .description('judge a table of real and simulated answers; it needs no timeline')
    .argument('<file>', 'CSV, TSV, JSON Lines or Parquet, with one answer a row')
    .requiredOption('--user <column>', 'who answered')
    .requiredOption('--real <column>', "the person's answer")
    .requiredOption('--simulated <column>', "the simulator's answer, or its chance of a yes")
    .option('--question <columns>', 'what was asked; several columns name it together', collectList)
    .option('--arm <column>', 'the variant that they were given')
    .option('--item <column>', 'the item that they were shown')
    .option('--slate <column>', "what a user's rows share when they are the options of one choice")
    .option('--position <column>', 'the place of each row in its slate (default: detected, or the order of the rows)')
    .addOption(ownMetricOption())
    .option('--out <folder>', "the run's folder (default: in runs/, named from the table)")
    .addOption(workersOption(NEEDS_ONE))
    .option('--no-report', 'write no report.html')
    .option('--details', 'also show each question')
    .option('--json', 'print scores.json')
    .action(async (file: string, flags: OptionValues, command: Command) => {
      const { audit } = await import('../../api/evaluation.js');
      await printRun(
        await withOptions(command, { command: commandLine() }, (options: Parameters<typeof audit>[1]) =>
          audit(file, options),
        ),
        flags,
      );
    });
}
