import type { Command } from 'commander';
import { withFeedback } from '../feedback.js';
import { addEndpointFlags, addSpendingFlags, endpointOf, spendingOf } from '../model-flags.js';
import { commandLine, endJob, print, printEstimate } from '../print.js';
import { addSelectionFlags, selectionOf } from '../selection-flags.js';

type Flags = { predictions?: string; prompts?: string; out?: string; details?: boolean; json?: boolean };

export function register(program: Command): void {
  const command = program
    .command('score')
    .description('score a run, or a file of predictions')
    .argument('[run-or-data]', "a run's folder; with --predictions, the data (default: the sample)")
    .option('--predictions <file>', "our JSON Lines, a table, or the authors' results file")
    .option('--details', 'also show each question, slice and baseline')
    .option('--json', 'print JSON');
  addSelectionFlags(command)
    .optionsGroup('Models:')
    .option('--judge <model>', "with --predictions: marks the file's messages")
    .option('--base-url <url>', 'the same as --judge-base-url')
    .option('--prompts <folder>', "templates that override the judge's")
    .option('--out <folder>', "where the judge's marks are kept (default: in runs/)");
  addSpendingFlags(addEndpointFlags(command, 'judge')).action(async (path: string | undefined, flags: Flags) => {
    const { predictions, prompts, out, json } = flags;
    if (predictions === undefined) {
      if (path === undefined) return command.error("error: name a run's folder, or give --predictions FILE.");
      const stray = command.options.find(
        (option) =>
          command.getOptionValueSource(option.attributeName()) === 'cli' &&
          !['json', 'details'].includes(option.name()),
      );
      if (stray) return command.error(`error: ${stray.long} needs --predictions. For a run, give it to omni eval.`);
      const { scores, view } = await (await import('../../api/results/score-folder.js')).scoreFolder(path);
      return print(json, scores, () => view(flags));
    }
    const judge = endpointOf(flags, 'judge');
    const spending = spendingOf(flags);
    if (!judge && (out !== undefined || spending.dryRun)) {
      return command.error('error: --out and --dry-run need --judge. To keep the scores, use --json > FILE.');
    }
    const { scorePredictions } = await import('../../api/results/score-predictions.js');
    const options = { ...selectionOf(flags), ...spending, judge, prompts, out, command: commandLine() };
    const { scores, job } = await withFeedback((feedback) =>
      scorePredictions(path, predictions, { ...options, ...feedback }),
    );
    if (job?.estimate) await printEstimate(json, job.estimate);
    if (scores) {
      await print(json, scores, async () => (await import('../../reports/run/scores.js')).scoresReport(scores, flags));
    }
    if (job) endJob(job);
  });
}
