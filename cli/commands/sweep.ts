import { type Command, InvalidArgumentError, type OptionValues } from 'commander';
import type { OptionLists } from '../../suites/omnibehavior/sweep/grid.js';
import { tell } from '../feedback.js';
import { DATA_HELP } from '../help.js';
import { withOptions } from '../options.js';
import { collect, list, looseValue, tokens } from '../parse.js';
import { endJob, print } from '../print.js';
import { addEvaluationFlags, refuseIdleServer } from '../simulation-flags.js';

/** A comma inside a value, as in an `exec:` command, is written `\,`. */
function names(text: string, before: readonly string[] = []): string[] {
  return [...before, ...list(text.replaceAll('\\,', '\0')).map((name) => name.replaceAll('\0', ','))];
}

function optionList(text: string, before: OptionLists = {}): OptionLists {
  const [, key, values] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
  if (key === undefined || values === undefined) throw new InvalidArgumentError('Use KEY=VALUE,VALUE.');
  const parsed = looseValue(`[${values}]`);
  const earlier = Object.hasOwn(before, key) ? (before[key] ?? []) : [];
  return { ...before, [key]: [...earlier, ...(Array.isArray(parsed) ? parsed : names(values).map(looseValue))] };
}

/** A flag's name becomes its option's, and `default` leaves the option out. */
function variedList(text: string, before: OptionLists = {}): OptionLists {
  const lists = optionList(
    text.replace(/^[^=]*/, (flag) => flag.replace(/^--/, '').replace(/-(.)/g, (_, letter) => letter.toUpperCase())),
    before,
  );
  return Object.fromEntries(
    Object.entries(lists).map(([key, values]) => [key, values.map((value) => (value === 'default' ? null : value))]),
  );
}

export function register(program: Command): void {
  const command = program
    .command('sweep')
    .description('evaluate a grid of budgets, memories, models and other settings on the same targets')
    .argument('[data]', DATA_HELP)
    .hook('preAction', refuseIdleServer)
    .optionsGroup('Grid:')
    .option(
      '--budget <tokens>',
      'default: 16k,32k,48k,64k,96k,128k; with --vary, 32k',
      (text, before: number[] = []) => [...before, ...list(text).map(tokens)],
    )
    .option('--memory <names>', 'default: truncate', names)
    .option('--model <models>', 'default: baseline:adaptive', names)
    .option(
      '--memory-option <key=a,b>',
      "values of a memory's option; rag.top names one memory's (repeatable)",
      optionList,
    )
    .option('--model-option <key=a,b>', "values of a plug-in simulator's option (repeatable)", optionList)
    .option(
      '--vary <flag=a,b>',
      'values of any other flag of the simulator, such as temperature or prompts (repeatable)',
      variedList,
    )
    .option('--race', 'give more users only to the leading settings, and score the winner on the test split')
    .option('--long-history', 'keep only users whose history fills the largest budget')
    .option('--metric <name>', 'the score that ranks, or a module of your own, as in omni compare', collect)
    .option('--question <key>', "rank by this question's metric alone");
  addEvaluationFlags(command)
    .option('--out <folder>', "the sweep's folder (default: in runs/, named from the settings)")
    .option('--json', 'print sweep.json')
    .action(async (data: string | undefined, flags: OptionValues) => {
      const { sweep } = await import('../../api/sweep.js');
      const views = await import('../../reports/comparison/sweep.js');
      const result = await withOptions(command, { data }, sweep);
      const { folder, estimate, estimates = [], raceShare, sweep: studied } = result;
      if (estimate) {
        const { totalOf } = await import('../../reports/dry-run.js');
        const json = { dryRun: true, ...totalOf(estimate), roles: estimate, settings: estimates, raceShare };
        return print(flags.json, json, () => views.sweepDryRunReport(estimate, estimates, raceShare));
      }
      if (studied) {
        await print(flags.json, { ...studied, folder }, () => views.sweepSummary(studied));
        tell(`The sweep is in ${folder}.${flags.report ? ' Open report.html there.' : ''}`);
      }
      endJob(result);
    });
}
