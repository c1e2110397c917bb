import type { Command, OptionValues } from 'commander';
import { tell } from '../feedback.js';
import { PROMPTS_HELP } from '../help.js';
import { addJudgeFlags, addSpendingFlags } from '../model-flags.js';
import { withOptions } from '../options.js';
import { endJob, print, printEstimate } from '../print.js';

export function register(program: Command): void {
  const command = program
    .command('bias')
    .description('measure hyperactivity, utopian bias and homogenization')
    .argument('<runs...>', "the runs' folders")
    .option(
      '--judge <model>',
      "marks tone: a model, or local:CLASSIFIER (default: a run's last judge; with none, words are counted)",
    )
    .option('--prompts <folder>', PROMPTS_HELP)
    .option('--out <file>', 'the report: .html, .md or .tex (default: bias.html in the run)')
    .option('--no-report', 'write no report')
    .option('--no-text', "leave users' text and ids out of the report")
    .option('--json', 'print JSON');
  addSpendingFlags(addJudgeFlags(command)).action(async (folders: string[], flags: OptionValues) => {
    const { measureBias } = await import('../../api/results.js');
    const { runs, report, job } = await withOptions(command, {}, (options: object) => measureBias(folders, options));
    if (flags.dryRun) return printEstimate(flags.json, job?.estimate);
    await print(flags.json, runs, async () => (await import('../../reports/bias/bias.js')).biasReport(runs));
    if (report) tell(`Report: ${report}`);
    if (job) endJob(job);
  });
}
