import { type Command, InvalidArgumentError, Option, type OptionValues } from 'commander';
import { LABEL_SCALES } from '../../analyses/bias/scales.js';
import { PROMPTS_HELP } from '../help.js';
import { addJudgeFlags, addSpendingFlags } from '../model-flags.js';
import { withOptions } from '../options.js';
import { positiveInteger, wholeNumber } from '../parse.js';
import { endJob, print, printEstimate } from '../print.js';

function range(text: string): [number, number] {
  const [, low, high] = (/^(-?[\d.]+),(-?[\d.]+)$/.exec(text) ?? []).map(Number);
  if (low !== undefined && high !== undefined && low < high) return [low, high];
  throw new InvalidArgumentError('Use the lowest and the highest label, such as 1,5.');
}

export function register(program: Command): void {
  const command = program
    .command('judge')
    .description('test the judge of tone')
    .command('check')
    .description('score a judge on messages that people labelled')
    .argument('<file>', 'CSV, TSV, JSON Lines or Parquet, with a message and a label in each row')
    .option('--judge <model>', 'a model, local:CLASSIFIER, or lexicon', 'lexicon')
    .option('--text <column>', 'the column of messages')
    .option('--label <column>', 'the column of labels')
    .addOption(new Option('--scale <name>', 'what the labels measure (default: told from them)').choices(LABEL_SCALES))
    .option('--range <low,high>', 'the ends of the labels, if not -1,1 or 0,4', range)
    .option('--sample <count>', 'mark only this many messages, drawn at random', positiveInteger)
    .option('--seed <number>', 'seeds the draw (default: 42)', wholeNumber)
    .addOption(new Option('--language <code>', "the prompt's language (default: the messages')").choices(['en', 'zh']))
    .option('--prompts <folder>', PROMPTS_HELP)
    .option('--out <folder>', 'keeps the marks, for a resume (default: a folder in runs/)')
    .option('--json', 'print JSON');
  addSpendingFlags(addJudgeFlags(command)).action(async (file: string, flags: OptionValues) => {
    const { checkJudge } = await import('../../api/results.js');
    const { check, job } = await withOptions(command, {}, (options: object) => checkJudge(file, options));
    if (flags.dryRun) return printEstimate(flags.json, job?.estimate);
    await print(flags.json, check, async () => (await import('../../reports/bias/tone.js')).judgeCheckReport(check));
    if (job) endJob(job);
  });
}
