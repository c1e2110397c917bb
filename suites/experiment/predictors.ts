// Sets what a column or a simulator's runs predicted beside the real results.
import { type ArmEffect, armEffects, type ExperimentRun, type Test } from '../../analyses/experiments/effects.js';
import { type Counts, effectOfCounts, type PastTest } from '../../analyses/experiments/past.js';
import { loadRun } from '../../engine/load.js';
import { at, groupBy, sumBy } from '../../src/base/collections.js';
import { InputError } from '../../src/base/errors.js';
import type { Feedback } from '../../src/base/feedback.js';
import { canonicalJson, type JsonObject } from '../../src/base/json.js';
import { oneLine } from '../../src/base/strings.js';
import { readTable } from '../../src/store/tables/small.js';
import { folded, quoted } from '../../src/store/tables/table.js';
import { isRate } from '../../src/trace/taxonomy.js';
import { textIn } from '../../src/trace/values.js';
import { measurable } from '../omnibehavior/results/groups.js';
import { fieldsSetBy } from './arms.js';
import { experiment } from './benchmark.js';
import { columnAmong, readFields } from './columns.js';
import type { PastRow, TableTest } from './past-table.js';
import { type Identity, identityOf } from './record.js';

export interface Predictor {
  name: string;
  tests: PastTest[];
  identity: Identity;
  synthetic: boolean;
}

interface Options extends Feedback {
  question?: string;
  lowerIsBetter?: boolean;
}

/** `effectOf` gives an arm's predicted effect. An arm with none is left out, and so is a test with no arm left. */
function predictedTest(
  test: TableTest,
  lowerIsBetter: boolean,
  effectOf: (row: PastRow) => number | undefined,
): PastTest[] {
  const effects = test.effects.flatMap((row) => {
    const { real, se, users, counts, arm = `row ${row.row + 1}` } = row;
    const predicted = effectOf(row);
    return predicted === undefined ? [] : [{ arm, real, se, users, counts, predicted }];
  });
  const { study, outcome, control } = test;
  return effects.length > 0 ? [{ study, outcome, control: control?.counts, lowerIsBetter, effects }] : [];
}

const less = (value?: number, base?: number): number | undefined =>
  value === undefined || base === undefined ? undefined : value - base;

export function columnPredictor(table: readonly TableTest[], column: string, options: Options): Predictor {
  const { lowerIsBetter = false } = options;
  const tests = table.flatMap((test) =>
    predictedTest(test, lowerIsBetter, ({ predictions }) =>
      less(predictions.get(column), test.control ? test.control.predictions.get(column) : 0),
    ),
  );
  if (tests.length === 0)
    throw new InputError(`${quoted(column)} has no prediction of an arm beside its control. Name another column.`);
  return { name: column, tests, identity: { lowerIsBetter }, synthetic: false };
}

interface Simulated {
  run: ExperimentRun;
  test: Test;
  effects: readonly ArmEffect[];
}

/** By study. A run whose arms name no test goes by its folder's name. */
function studiesIn(runs: readonly ExperimentRun[], table: readonly TableTest[]): Map<string, Simulated> {
  const studies = new Map<string, Simulated>();
  const [only, other] = new Set(table.map(({ study }) => study));
  for (const run of runs) {
    const byTest = groupBy(armEffects(run), ({ test = '' }) => test);
    for (const test of run.tests) {
      const name = test.name || (runs.length === 1 && other === undefined && only) || run.name;
      const twin = studies.get(name)?.run.folder;
      if (twin) throw new InputError(`${twin} and ${run.folder} both hold the test ${quoted(name)}. Name one of them.`);
      studies.set(name, { run, test, effects: byTest.get(test.name) ?? [] });
    }
  }
  return studies;
}

/** Rows with no name are known by the fields that their arms set. Their order could have changed unseen. */
async function scenesOfRows(file: string, runs: readonly ExperimentRun[], feedback: Feedback): Promise<JsonObject[]> {
  const fields = fieldsSetBy(runs.flatMap(({ tests }) => tests));
  const { columns } = await readTable(file, () => ({}), { signal: feedback.signal });
  if (fields.every((field) => columnAmong(columns, [field])))
    return readFields(file, fields, { signal: feedback.signal });
  throw new InputError(
    `${file} does not say which arm each row is. Name that column with --arm, or add the columns ${oneLine(fields.join(', '))}.`,
  );
}

function lookOf(scene: JsonObject): string {
  const filled = Object.entries(scene).filter(([, value]) => textIn(value) !== '');
  return canonicalJson(Object.fromEntries(filled.map(([key, value]) => [folded(key), textIn(value)])));
}

function questionFor({ run }: Simulated, { outcome }: TableTest, { question }: Options): string | undefined {
  const known = run.questions.find(({ key }) => outcome !== undefined && folded(key) === folded(outcome))?.key;
  if (question !== undefined) {
    const { key } = at(measurable(run.questions, question), 0);
    return outcome === undefined || known === key ? key : undefined;
  }
  if (outcome !== undefined) return known;
  if (run.questions.length === 1) return at(run.questions, 0).key;
  throw new InputError(
    `${run.folder} asks several questions. Name the table's with --question: ${run.questions.map(({ key }) => key).join(', ')}.`,
  );
}

/** The name of the arm that was asked for a row. */
function armOf(
  { place, row, arm: name }: Omit<PastRow, 'predictions'>,
  { run, test: { arms } }: Simulated,
  scenes: readonly JsonObject[] | undefined,
): string {
  const arm = arms.find((each) =>
    name === undefined ? lookOf(each.scene) === lookOf(scenes?.[row] ?? {}) : each.name === name,
  );
  if (arm) return arm.sameAs ?? arm.name;
  throw new InputError(
    `${place}: ${run.folder} has no such arm in this test. Its arms are ${arms.map((each) => quoted(each.name)).join(', ')}. Run it with the table's arms.`,
  );
}

/** Arms that a run merged are one choice, so their counts are added. */
function pooled(test: TableTest, askedAs: (row: PastRow) => string): TableTest {
  if (!test.control) return test;
  const rows = [test.control, ...test.effects];
  const arms = [...groupBy(rows, askedAs).values()].map((same) => {
    const total = (key: keyof Counts): number => sumBy(same, ({ counts }) => counts?.[key] ?? 0);
    return { ...at(same, 0), counts: { trials: total('trials'), successes: total('successes') } };
  });
  const control = at(arms, 0);
  return {
    ...test,
    control,
    effects: arms.slice(1).map((arm) => ({ ...arm, ...effectOfCounts(arm.counts, control.counts) })),
  };
}

function simulatedTests(
  table: readonly TableTest[],
  runs: readonly ExperimentRun[],
  scenes: readonly JsonObject[] | undefined,
  options: Options,
): { tests: PastTest[]; used: ArmEffect[] } {
  const studies = studiesIn(runs, table);
  const used: ArmEffect[] = [];
  const tests = table.flatMap((real) => {
    const simulated = studies.get(real.study);
    const question = simulated && questionFor(simulated, real, options);
    const effects = simulated?.effects.filter((effect) => effect.question === question) ?? [];
    const [first] = effects;
    if (!simulated || !first) return [];
    if (real.control && !isRate(first))
      throw new InputError(`Counts give a rate, and ${first.question} is an amount. Name another with --question.`);
    used.push(first);
    const askedAs = (row: Omit<PastRow, 'predictions'>): string => armOf(row, simulated, scenes);
    const effectOf = (row: Omit<PastRow, 'predictions'>): number | undefined =>
      askedAs(row) === first.control ? 0 : effects.find(({ arm }) => arm === askedAs(row))?.effect;
    const [some] = real.effects;
    const control = real.control ?? (some && real.controlName && { ...some, arm: real.controlName });
    const base = control ? effectOf(control) : 0;
    const lowerIsBetter = options.lowerIsBetter ?? first.lowerIsBetter;
    return predictedTest(pooled(real, askedAs), lowerIsBetter, (row) => less(effectOf(row), base));
  });
  return { tests, used };
}

/** Runs of one simulator are one predictor, so each past experiment may have a run of its own. */
export async function runPredictors(
  file: string,
  table: readonly TableTest[],
  folders: readonly string[],
  options: Options,
): Promise<Predictor[]> {
  const runs = folders.map((folder) => loadRun(experiment, folder));
  const open = runs.find(({ complete }) => !complete);
  if (open) options.onNotice?.(`${open.folder} is not complete, so its effects rest on the answers so far.`);
  const isUnnamed = table.some(({ control, effects }) => [control ?? [], effects].flat().some(({ arm }) => !arm));
  const scenes = isUnnamed && runs.length > 0 ? await scenesOfRows(file, runs, options) : undefined;
  const groups = [...groupBy(runs, ({ settings }) => canonicalJson(identityOf(settings))).values()];
  return groups.map((own) => {
    const { settings, name, folder, tests: known } = at(own, 0);
    const { tests, used } = simulatedTests(table, own, scenes, options);
    if (tests.length === 0)
      throw new InputError(
        `${folder} and ${file} share no test and question. The run has the test ${quoted(known[0]?.name || name)}, and the table ${quoted(table[0]?.study ?? '')}. Name them alike.`,
      );
    const questions = [...new Set(used.map(({ question }) => question))];
    if (questions.length > 1 && !used.every(isRate))
      throw new InputError(`The effects on ${questions.join(', ')} have different units. Take one, with --question.`);
    const { model } = settings.simulator;
    const isAlone = groups.filter(([other]) => other?.settings.simulator.model === model).length === 1;
    const data = [...new Set(own.map((run) => run.settings.data.hash))];
    return {
      ...{ name: isAlone ? model : `${model} (${folder})`, tests },
      identity: { simulator: identityOf(settings), data, questions, lowerIsBetter: options.lowerIsBetter ?? false },
      synthetic: own.some((run) => run.settings.data.synthetic),
    };
  });
}
