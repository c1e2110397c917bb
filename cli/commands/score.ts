import type { Command, OptionValues } from 'commander';
import type { Scores } from '../../analyses/scores.js';
import type { Report } from '../../reports/report.js';
import { addJudgeFlags, addSpendingFlags, ownMetricOption } from '../model-flags.js';
import { withOptions } from '../options.js';
import { strayFlag } from '../parse.js';
import { endJob, print, printEstimate, printScores, tellRun } from '../print.js';
import { addSelectionFlags, NEEDS_ONE, workersOption } from '../selection-flags.js';

async function view(scores: Scores, flags: OptionValues): Promise<Report> {
  return (await import('../../reports/run/scores.js')).scoresReport(scores, flags);
}

export function register(program: Command): void {
  const command = program
    .command('score')
    .description('score a run, or a file of predictions')
    .argument('[run-or-data]', "a run's folder; with --predictions, the data (default: the sample)")
    .option('--predictions <file>', "our JSON Lines, a table, or the authors' results file")
    .addOption(ownMetricOption())
    .option('--details', 'also show each question, slice and baseline')
    .option('--json', 'print JSON');
  addSelectionFlags(command)
    .optionsGroup('Models:')
    .option('--judge <model>', "with --predictions: marks the file's messages")

    .option('--prompts <folder>', "templates that override the judge's")
    .option('--out <folder>', 'with --predictions: write a whole run, which every command takes')
    .addOption(workersOption(NEEDS_ONE))
    .option('--no-report', 'with --out: write no report.html');
  addSpendingFlags(addJudgeFlags(command)).action(async (path: string | undefined, flags: OptionValues) => {
    const { predictions, judge, out, dryRun, json } = flags;
    if (predictions === undefined) {
      if (path === undefined) return command.error("error: name a run's folder, or give --predictions FILE.");
      const stray = strayFlag(command, ['json', 'details', 'metric']);
      if (stray) return command.error(`error: ${stray} needs --predictions. For a run, give it to omni eval.`);
      return printScores(path, await (await import('../../api/runs.js')).score(path, { metric: flags.metric }), flags);
    }
    if (flags.metric) return command.error("error: --metric needs a run's folder, and no --predictions.");
    if (!judge && dryRun) return command.error('error: --dry-run needs --judge. Without one, nothing is sent.');
    const { scorePredictions } = await import('../../api/results.js');
    const { scores, job } = await withOptions(command, { data: path }, (options: object) =>
      scorePredictions(predictions, options),
    );
    if (job?.estimate) await printEstimate(json, job.estimate);
    if (scores) await print(json, scores, () => view(scores, flags));
    if (scores && out) tellRun(out, flags);
    if (job) endJob(job);
  });
}
