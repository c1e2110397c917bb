import type { Command, OptionValues } from 'commander';
import { tell } from '../feedback.js';
import { addSpendingFlags, ownMetricOption } from '../model-flags.js';
import { withOptions } from '../options.js';
import { collect, collectList, keyValue, positiveInteger } from '../parse.js';
import { print, printRun } from '../print.js';
import { addTargetFlags, addUserFlags, shardOption, workersOption } from '../selection-flags.js';
import { addSimulationFlags, addSubjectFlags } from '../simulation-flags.js';

const api = () => import('../../api/experiments.js');
type Api = Awaited<ReturnType<typeof api>>;

function addRun(parent: Command): void {
  const command = parent
    .command('run')
    .description('put the same scenes to the same users under each arm; the same command resumes')
    .argument('[data]', 'a dataset, or a table with a row for each person (default: the sample)')
    .requiredOption(
      '--arms <file>',
      '[{name, scene: {FIELD: VALUE}}] or a table, the control first; "test" parts several tests',
    )
    .option('--fields <columns>', 'for a table of arms: the columns that users see', collectList)
    .option('--scenes <file>', "new scenes for the arms to change (default: each user's logged scenes)")
    .option('--question <keys>', 'ask only these, the one that matters most first', collectList)
    .option('--record <path>', "this simulator's track record, from backtest: shrinks each effect to its honest size")
    .optionsGroup('A table of profiles:')
    .option('--flags <names>', 'the yes-or-no questions to ask', collectList)
    .option('--amounts <names>', 'the number questions to ask', collectList)
    .option('--wording <key=text>', 'how to put one of them (repeatable)', keyValue)
    .option('--user <column>', "each person's id (default: user, user_id or id, else the row's number)")
    .option(
      '--profile <columns>',
      'what the simulator is told of them (default: all, if none is an outcome)',
      collectList,
    );
  addSimulationFlags(addSubjectFlags(command))
    .optionsGroup('Simulator:')
    .option('--repeats <count>', 'separate draws on the same scenes', positiveInteger);
  addSpendingFlags(addTargetFlags(addUserFlags(command)))
    .option('--out <folder>', "the run's folder (default: in runs/, named from the settings)")
    .addOption(shardOption('users'))
    .addOption(workersOption())
    .addOption(ownMetricOption())
    .option('--no-report', 'write no report.html')
    .option('--json', 'print scores.json')
    .action(async (data: string | undefined, flags: OptionValues) => {
      await printRun(await withOptions(command, { data }, (await api()).runExperiment), flags);
    });
}

function addBacktest(parent: Command): void {
  parent
    .command('backtest')
    .description('set past predictions against real effects, and save the track record')
    .argument('<file>', 'a table of past experiments, with a row for each effect or for each arm')
    .requiredOption('--study <column>', 'names each experiment; intervals resample these')
    .option('--real <column>', 'the real effect: the arm less its control')
    .option('--se <column>', 'its standard error')
    .option('--trials <column>', "in place of those two: each arm's users, the control first")
    .option('--successes <column>', 'and those of them who acted')
    .option('--predicted <columns>', 'predicted effects; beside counts, predicted rates', collectList)
    .option('--run <folder>', 'an omni experiment run of the same tests (repeatable)', collect)
    .option('--question <key>', "the run's question that the results are of")
    .option('--arm <column>', 'names each arm (default: arm, name or variant)')
    .option('--outcome <column>', 'what was measured, if a study has several (default: outcome, question or metric)')
    .option('--users <column>', 'the real users behind each effect (default: n or users)')
    .option('--lower-is-better', 'the arm with the lowest outcome wins')
    .option('--out <folder>', 'for record.json and report.html (default: in runs/)')
    .option('--no-report', 'write no report.html')
    .option('--json', 'print JSON')
    .action(async (file: string, flags: OptionValues, command: Command) => {
      const { backtest } = await api();
      const result = await withOptions(command, {}, (options: Parameters<Api['backtest']>[1]) =>
        backtest(file, options),
      );
      await print(flags.json, result, async () =>
        (await import('../../reports/experiment/backtest.js')).backtestReport(result),
      );
      if (result.record) tell(`The track record is ${result.record}. Give it to --record.`);
      if (result.report) tell(`Report: ${result.report}`);
    });
}

function addForecast(parent: Command): void {
  parent
    .command('forecast')
    .description('shrink new predictions to the size that a track record bears out')
    .argument('<run-or-file>', 'the folder of an omni experiment run, or a table of predicted effects')
    .requiredOption('--record <path>', 'the track record, from backtest')
    .option('--predicted <column>', 'for a table: the predicted effects, named as in the backtest')
    .option('--real <column>', 'for a table: the effect in a small real test, to combine with')
    .option('--se <column>', 'its standard error')
    .option('--users <column>', 'its users (default: n or users)')
    .option('--json', 'print JSON')
    .action(async (source: string, flags: OptionValues, command: Command) => {
      const { forecastEffects } = await api();
      const result = await withOptions(command, {}, (options: Parameters<Api['forecastEffects']>[1]) =>
        forecastEffects(source, options),
      );
      await print(flags.json, result, async () =>
        (await import('../../reports/experiment/forecast.js')).forecastsReport(result),
      );
    });
}

export function register(program: Command): void {
  const parent = program.command('experiment').description('would B beat A, and how far can the answer be believed?');
  for (const add of [addRun, addBacktest, addForecast]) add(parent);
}
