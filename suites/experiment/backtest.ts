import { rmSync } from 'node:fs';
import { basename, extname, join } from 'node:path';
import { z } from 'zod';
import { type Backtest, backtestOf } from '../../analyses/experiments/backtest.js';
import { backtestReport } from '../../reports/experiment/backtest.js';
import { sumBy } from '../../src/base/collections.js';
import { InputError } from '../../src/base/errors.js';
import { Feedback } from '../../src/base/feedback.js';
import { Flag, optional, Text, Texts } from '../../src/base/options.js';
import { counted, withCommas } from '../../src/base/strings.js';
import { defaultFolder, isJobFolder } from '../../src/runs/folder.js';
import { distinctFolders } from '../../src/runs/several.js';
import { quoted } from '../../src/store/tables/table.js';
import { readPastTable } from './past-table.js';
import { columnPredictor, runPredictors } from './predictors.js';
import { checkRecordFile, RECORD_FILE, writeRecord } from './record.js';

const OneOrMore = z.union([Text, Texts]);

export const BacktestOptions = optional({
  ...Feedback.shape,
  /** Columns of each real effect and its standard error. */
  real: Text,
  se: Text,
  /** Or, with a row for each arm and the control first: columns of its users, and of those who acted. */
  trials: Text,
  successes: Text,
  /** Columns of predicted effects. Beside counts, of predicted rates. */
  predicted: OneOrMore,
  /** Folders of experiments on the same tests. */
  run: OneOrMore,
  /** For a run: the question that the table's results are of. */
  question: Text,
  /** Columns that are found by their usual names unless given. */
  arm: Text,
  outcome: Text,
  users: Text,
  lowerIsBetter: Flag,
  /** The folder for the record and the report. Left out, one in `runs/`. */
  out: Text,
  report: Flag,
}).extend({
  /** The column that names each experiment. */
  study: Text,
});
export type BacktestOptions = z.infer<typeof BacktestOptions>;

export interface Backtested extends Backtest {
  /** The files written. There is no record where no predictor has enough studies. */
  record: string | null;
  report: string | null;
}

/** Sets past predictions against real effects, and saves the track record. It calls no model. */
export async function backtest(file: string, options: BacktestOptions): Promise<Backtested> {
  const { onNotice, signal, onProgress: _, out, report: wantsReport = true, ...asked } = options;
  const [predicted = [], folders = []] = [options.predicted, options.run].map((given) => [given ?? []].flat());
  if (predicted.length + folders.length === 0)
    throw new InputError('There is nothing to test. Name columns with --predicted, or a run with --run.');
  if (options.question !== undefined && folders.length === 0)
    throw new InputError("--question picks among a run's questions. Add --run, or leave it out.");
  const source = basename(file);
  const folder = out ?? defaultFolder(['backtest', basename(file, extname(file))], { file, ...asked });
  if (isJobFolder(folder)) throw new InputError(`${folder} is a run, whose report would be lost. Name another --out.`);
  const [record, report] = [join(folder, RECORD_FILE), join(folder, 'report.html')];
  checkRecordFile(record);

  const table = await readPastTable(file, { ...options, predicted }, { onNotice, signal });
  const all = [
    ...predicted.map((column) => columnPredictor(table, column, options)),
    ...(await runPredictors(file, table, folders.length > 0 ? distinctFolders(folders) : [], options)),
  ].map((predictor) => ({ ...predictor, tested: backtestOf(predictor.tests) }));
  const twice = all.find(({ name }, place) => all.findIndex((other) => other.name === name) < place);
  if (twice) throw new InputError(`A column and a run are both named ${quoted(twice.name)}. Rename the column.`);
  const effects = sumBy(table, (test) => test.effects.length);
  for (const { name, tested } of all.filter(({ tested }) => tested.effects < effects))
    onNotice?.(
      `${quoted(name)} is tested on ${withCommas(tested.effects)} of the ${counted(effects, 'effect')}. The rest have no prediction, or were merged.`,
    );

  const result = {
    source,
    synthetic: all.some(({ synthetic }) => synthetic),
    predictors: Object.fromEntries(all.map(({ name, tested }) => [name, tested])),
  };
  if (wantsReport) {
    const { writeReport } = await import('../../reports/render/write.js');
    await writeReport(backtestReport(result, new Map(all.map(({ name, tests }) => [name, tests]))), report);
  }
  const isSaved = writeRecord(record, source, all);
  // An earlier record must not stand beside a report that no longer bears it out.
  if (!isSaved) rmSync(record, { force: true });
  return { ...result, record: isSaved ? record : null, report: wantsReport ? report : null };
}
