import type { z } from 'zod';
import { armEffects } from '../../analyses/experiments/effects.js';
import { type Forecasts, forecastRow } from '../../analyses/experiments/forecast.js';
import { loadRun } from '../../engine/load.js';
import { InputError } from '../../src/base/errors.js';
import { Feedback } from '../../src/base/feedback.js';
import { optional, Text } from '../../src/base/options.js';
import { counted } from '../../src/base/strings.js';
import { isJobFolder } from '../../src/runs/folder.js';
import { readTable } from '../../src/store/tables/small.js';
import { quoted } from '../../src/store/tables/table.js';
import { experiment } from './benchmark.js';
import { ARM_COLUMNS, checkApart, columnAmong, TEST_COLUMNS } from './columns.js';
import { recordOfColumn, recordOfRun } from './record.js';

export const ForecastOptions = optional({
  ...Feedback.shape,
  /** For a table: the column of predicted effects, named as in the backtest. */
  predicted: Text,
  /** For a table: the columns of a small real test's effect, its standard error and its users. */
  real: Text,
  se: Text,
  users: Text,
}).extend({
  /** A track record, or its backtest's folder. */
  record: Text,
});
export type ForecastOptions = z.infer<typeof ForecastOptions>;

function ofRun(folder: string, options: ForecastOptions): Forecasts {
  if (options.predicted ?? options.real ?? options.se ?? options.users)
    throw new InputError(
      `${folder} is a run, so it has no columns to name. To add a real test, use: omni estimate RUN --record FILE --truth FILE.`,
    );
  const run = loadRun(experiment, folder);
  const record = recordOfRun(options.record, run, options);
  const forecasts = armEffects({ ...run, record }).flatMap(({ test, arm, question, forecast, ...predicted }) =>
    forecast ? [forecastRow(record, { test, arm, question }, predicted)] : [],
  );
  return { record, synthetic: run.settings.data.synthetic, forecasts };
}

async function ofTable(file: string, options: ForecastOptions): Promise<Forecasts> {
  const { predicted, real, se, onNotice, signal } = options;
  if (predicted === undefined)
    throw new InputError(`Name the column of ${file} that holds the predicted effects, with --predicted.`);
  if ((real === undefined) !== (se === undefined))
    throw new InputError('--real and --se go together. Give both, or neither.');
  const named = Object.entries({ predicted, real, se, users: options.users });
  checkApart(named.map(([flag, column]) => [`--${flag}`, column]));
  const required = named.flatMap(([, column]) => column ?? []);
  const record = recordOfColumn(options.record, predicted);
  const labels: Partial<Record<'test' | 'arm' | 'question' | 'users', string>> = {};
  const kindsOf = (all: readonly string[]): Record<string, 'text' | 'number'> => {
    const free = all.filter((column) => !columnAmong(required, [column]));
    labels.test = columnAmong(free, TEST_COLUMNS);
    labels.arm = columnAmong(free, ['arm', ...ARM_COLUMNS]);
    labels.question = columnAmong(free, ['outcome', 'question', 'metric']);
    labels.users = options.users ?? (real && columnAmong(free, ['n', 'users']));
    return Object.fromEntries([
      ...Object.values(labels).flatMap((column) => (column ? [[column, 'text']] : [])),
      ...[...required, ...(labels.users ? [labels.users] : [])].map((column) => [column, 'number']),
    ]);
  };
  const { rows } = await readTable(file, kindsOf, { required, onNotice, signal });
  const forecasts = rows.flatMap(({ place, cells }, row) => {
    const [test, arm = `row ${row + 1}`, question] = [labels.test, labels.arm, labels.question].map((column) =>
      column ? cells[column]?.toString() : undefined,
    );
    const [effect, seen, error, users] = [predicted, real, se, labels.users].map((column) =>
      column ? (cells[column] as number | undefined) : undefined,
    );
    if (effect === undefined) return [];
    if (seen !== undefined && !(error !== undefined && error > 0))
      throw new InputError(
        `${place}: ${quoted(se ?? '')} is ${error ?? 'empty'}. Give the real effect's standard error, above 0.`,
      );
    const tested = seen !== undefined && error !== undefined ? { effect: seen, error, users } : undefined;
    return [forecastRow(record, { test, arm, question }, { effect, lowerIsBetter: record.lowerIsBetter }, tested)];
  });
  if (forecasts.length === 0)
    throw new InputError(`${file} has no prediction in ${quoted(predicted)}. Name another column.`);
  if (forecasts.length < rows.length)
    onNotice?.(`Left out ${counted(rows.length - forecasts.length, 'row')} with no prediction.`);
  return { record, synthetic: false, forecasts };
}

/** Shrinks the effects of a run, or of a table, to the size that a track record bears out. It calls no model. */
export async function forecastEffects(source: string, options: ForecastOptions): Promise<Forecasts> {
  return isJobFolder(source) ? ofRun(source, options) : ofTable(source, options);
}
