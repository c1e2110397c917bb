import { join } from 'node:path';
import type { Command, OptionValues } from 'commander';
import { InputError } from '../../src/base/errors.js';
import { counted } from '../../src/base/strings.js';
import { tell } from '../feedback.js';
import { optionsOf } from '../options.js';
import { collect } from '../parse.js';
import { printJson } from '../print.js';

function filesFor([folder = '', another]: readonly string[], { out, figures, json, text }: OptionValues): string[] {
  if (out || figures || json) return out ?? [];
  if (another)
    throw new InputError('A report of several runs needs a file. Name it with --out, such as --out report.html.');
  return [join(folder, text ? 'report.html' : 'report.no-text.html')];
}

export function register(program: Command): void {
  program
    .command('report')
    .description('write the report of a run, of several, or of a sweep')
    .argument('<runs...>', "the runs' folders, or a sweep's")
    .option('--out <file>', '.html, .md, .tex or .json (repeatable; default: report.html in the run)', collect)
    .option('--figures <folder>', 'write each chart as SVG, and as LaTeX to \\input')
    .option('--no-text', "leave out all users' text and ids, for sharing")
    .option(
      '--metric <name>',
      'the score that ranks several runs, or a module of your own, as in omni compare',
      collect,
    )
    .option('--question <key>', "rank by this question's metric alone")
    .option('--paper', "list the paper's figures too")
    .option('--json', 'print the report as JSON')
    .action(async (folders: string[], flags: OptionValues, command: Command) => {
      const files = filesFor(folders, flags);
      const { report } = await import('../../api/runs.js');
      const { writeFigures, writeReport } = await import('../../api/reports.js');
      const { checkReportFile, reportJson } = await import('../../reports/render/write.js');
      for (const file of files) checkReportFile(file);
      const { figures } = flags;
      const made = await report(folders, optionsOf(command, { out: undefined }));
      for (const file of files) {
        await writeReport(made, file);
        tell(`Wrote ${file}.`);
      }
      if (figures) tell(`Wrote ${counted((await writeFigures(made, figures)).length, 'figure')} to ${figures}.`);
      if (flags.json) printJson(reportJson(made));
    });
}
