import { type Command, Option } from 'commander';
import { withFeedback } from '../feedback.js';
import { optionsOf } from '../options.js';
import { collectList, list, positiveInteger, strayFlag } from '../parse.js';
import { print } from '../print.js';

const FOR_A_PREVIEW = ['json', 'columns', 'delimiter', 'quotes', 'sheet', 'encoding'];

export function register(program: Command): void {
  program
    .command('import')
    .description('build a dataset from your own log; with no flags, show its columns and suggest a command')
    .argument(
      '<source>',
      'CSV, TSV, Parquet, JSON Lines, JSON, .xlsx or OmniBehavior JSON, gzipped or not, or a folder of them',
    )
    .option('--out <folder>', 'where the dataset goes')
    .option('--preset <name>', 'kuairand, movielens, taobao, locomo, mind, ebnerd or diginetica')
    .option('--name <name>', "the dataset's name (default: the file's)")
    .addOption(new Option('--language <code>', 'of the prompts (default: detected)').choices(['en', 'zh']))
    .option('--synthetic', 'the data is generated, and every report must say so')
    .option('--json', 'print JSON')
    .optionsGroup('Columns:')
    .option('--user <column>', 'who acted')
    .option('--time <column>', 'when')
    .option('--scenario <column>', 'where, such as feed or search')
    .option('--item <column>', 'the id of what was shown')
    .option(
      '--flags <columns>',
      'yes-or-no outcomes, or tests such as "liked=rating>=4" and "bought=event=purchase"',
      collectList,
    )
    .option('--amounts <columns>', 'outcomes that are numbers or durations', collectList)
    .option('--texts <columns>', 'outcomes that the user wrote', collectList)
    .option('--action <column>', 'names one action a row')
    .option('--session <column>', 'the id of a session; adds the question "leaves"')
    .option('--session-gap <pause>', 'a longer pause ends a session, such as 30m')
    .option('--hide <columns>', 'keep these out of the scene', collectList)
    .option('--show <columns>', 'make the scene of these alone', collectList)
    .option('--keep <columns>', 'show these although they give an outcome away or identify people', collectList)
    .optionsGroup('Choices:')
    .option(
      '--choice <column>',
      'what the user took: a flag on the rows of a slate, a list of ids, or one of a fixed set',
    )
    .option('--slate <column>', "what a user's rows share when shown together, or a list of options in each cell")
    .option('--position <column>', 'the place of each row in its slate (default: detected, or the order of the rows)')
    .addOption(
      new Option(
        '--slate-order <order>',
        'shuffle where the logged order means nothing (default: shown, unless it gives the pick away)',
      ).choices(['shown', 'shuffled']),
    )
    .option('--past <column>', 'beside lists of options: a list of what the user took earlier')
    .option(
      '--candidates <n>',
      'ask which --item comes next, of this many (default for a log with no outcome: 10)',
      positiveInteger,
    )
    .optionsGroup('More input:')
    .option('--items <file>', 'a table of items, joined by --item')
    .option('--profiles <file>', 'a table of users, joined by --user')
    .option('--item-columns <names>', 'for a table of items with no header', list)
    .option('--profile-columns <names>', 'for a table of users with no header', list)
    .option('--sql <query>', 'a SELECT over "source" that gives the rows to import')
    .option('--taxonomy <file>', 'scenarios, fields and questions, in place of the inferred ones')
    .option('--write-taxonomy <file>', 'save the taxonomy, to edit it')
    .optionsGroup('Reading:')
    .option('--skip-bad', 'leave out rows that cannot be read, and list them')
    .addOption(new Option('--date-order <order>', 'for dates such as 01/02/2024').choices(['dmy', 'mdy', 'ymd']))
    .option('--time-zone <zone>', 'of times that name none (default: UTC)')
    .option('--time-format <format>', 'seconds, milliseconds, spreadsheet or a strptime pattern')
    .addOption(new Option('--decimal <mark>', 'for numbers such as 1,234').choices(['point', 'comma']))
    .option('--delimiter <mark>', 'between cells (default: detected)')
    .addOption(
      new Option('--quotes <rule>', 'whether quotes enclose cells (default: detected)').choices(['strict', 'none']),
    )
    .option('--sheet <name>', 'of a workbook (default: the one with the columns)')
    .option('--encoding <name>', 'for text that is not Unicode, such as windows-1252 or gbk')
    .option('--columns <names>', 'for a file with no header', list)
    .action(async (source: string, { json, out }: { json?: boolean; out?: string }, command: Command) => {
      const { importData, previewData } = await import('../../api/data/import.js');
      const reports = () => import('../../reports/data/import.js');
      if (out === undefined) {
        if (strayFlag(command, FOR_A_PREVIEW)) command.error("error: required option '--out <folder>' not specified");
        const preview = await withFeedback((feedback) => previewData(source, optionsOf(command, feedback)));
        return print(json, preview, async () => (await reports()).previewReport(preview));
      }
      const summary = await withFeedback((feedback) => importData(source, optionsOf(command, feedback)));
      await print(json, summary, async () => (await reports()).importReport(summary));
    });
}
