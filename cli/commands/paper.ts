import type { Command, OptionValues } from 'commander';
import { withOptions } from '../options.js';
import { positiveInteger } from '../parse.js';
import { print } from '../print.js';

export function register(program: Command): void {
  program
    .command('paper')
    .description("write OmniBehavior's tables and figures for LaTeX, from your runs; it calls no model")
    .argument('<runs...>', "the runs' folders, and sweeps'")
    .option('--out <folder>', 'where the files go (default: paper)')
    .option('--data <data>', "add this dataset's make-up, interests over time and chains")
    .option('--against <data>', 'a second dataset, whose drift stands beside that of --data')
    .option('--users <n>', "read at most this many users' interests and chains", positiveInteger)
    .option('--no-text', "leave out all users' text and ids")
    .option('--json', 'print JSON')
    .action(async (folders: string[], flags: OptionValues, command: Command) => {
      const { writePaper } = await import('../../api/results.js');
      const paper = await withOptions(command, {}, (options: object) => writePaper(folders, options));
      await print(flags.json, paper, async () => (await import('../../reports/paper/summary.js')).paperSummary(paper));
    });
}
