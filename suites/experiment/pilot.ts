// A small real test of an experiment's arms, for `omni estimate`.
import type { Occasion, RealEstimate } from '../../analyses/estimate.js';
import { type ArmEffect, armEffects, type ExperimentRun, type Test } from '../../analyses/experiments/effects.js';
import { type ForecastRow, forecastRow, type Standing } from '../../analyses/experiments/forecast.js';
import { expectationOf } from '../../analyses/experiments/paired.js';
import { CLEAR_Z, type Counts, effectOfCounts } from '../../analyses/experiments/past.js';
import { at, groupBy, sumBy } from '../../src/base/collections.js';
import { InputError } from '../../src/base/errors.js';
import type { Feedback } from '../../src/base/feedback.js';
import { counted } from '../../src/base/strings.js';
import type { Interval } from '../../src/scoring/inference.js';
import { readTable } from '../../src/store/tables/small.js';
import { quoted } from '../../src/store/tables/table.js';
import type { Answers } from '../../src/tasks/target.js';
import { isRate, type Question } from '../../src/trace/taxonomy.js';
import { readTruths } from '../omnibehavior/results/truths.js';
import { ARM_COLUMNS, columnAmong } from './columns.js';
import { countsIn } from './past-table.js';

const SIZE_COLUMNS = ['users', 'trials', 'n'];

/** The run, cut down to the one test that was piloted. */
export function oneTest(run: ExperimentRun, name: string | undefined): ExperimentRun {
  const test =
    name === undefined && run.tests.length === 1 ? run.tests[0] : run.tests.find((each) => each.name === name);
  if (test) return { ...run, tests: [test], cases: run.cases.filter((each) => each.test === test.name) };
  const some = run.tests.flatMap((each) => (each.name ? quoted(each.name) : [])).slice(0, 3);
  throw new InputError(
    some.length === 0
      ? `${run.folder} has one test, with no name. Leave out --test.`
      : `${run.folder} has ${counted(run.tests.length, 'test')}. Name the one that was piloted with --test, such as ${some.join(', ')}.`,
  );
}

/** Whether a file has a row for each arm, and not for each user. */
export async function holdsCounts(file: string, { signal }: Feedback): Promise<boolean> {
  const { columns } = await readTable(file, () => ({}), { signal });
  return !columnAmong(columns, ['user', 'user_id']) && columnAmong(columns, SIZE_COLUMNS) !== undefined;
}

/**
 * One occasion for each user and arm, weighed by the user's scenes. A merged arm takes the answers of its twin, since
 * real users may still tell them apart.
 */
export async function pilotOccasions(run: ExperimentRun, file: string, feedback: Feedback): Promise<Occasion[]> {
  const { arms } = at(run.tests, 0);
  const byUser = groupBy(run.cases, ({ user }) => user);
  const about = { users: new Set(byUser.keys()), scenes: arms.map(({ name }) => name), questions: run.questions };
  const truths = await readTruths(file, about, feedback);
  return [...byUser].flatMap(([user, all]) =>
    arms.flatMap(({ name, sameAs = name }) =>
      run.questions.flatMap(({ key }): Occasion[] => {
        const own = all.filter(({ arm, questions }) => arm === sameAs && questions.some((each) => each.key === key));
        const given = own.flatMap(({ id, weight }) =>
          run.repeats.flatMap((outputs) => {
            const value = expectationOf(outputs.get(id), key);
            return value === undefined ? [] : [{ value, weight }];
          }),
        );
        const mean = sumBy(given, ({ value, weight }) => value * weight) / sumBy(given, ({ weight }) => weight);
        const answers: Answers = given.length > 0 ? { [key]: mean } : {};
        const [weight, truth] = [sumBy(own, (each) => each.weight), truths.get(user)?.get(name)];
        return own.length > 0 ? [{ user, weight, group: name, asked: [key], prediction: { answers }, truth }] : [];
      }),
    ),
  );
}

/** An arm less another, as the simulator has it. Only the errors of effects against the control are known. */
function predictedOf(effects: readonly ArmEffect[], { arms }: Test, question: string, names: [string, string]) {
  const own = effects.filter((effect) => effect.question === question);
  const [first, second] = names.map((name) => {
    const asked = arms.find((arm) => arm.name === name)?.sameAs ?? name;
    return asked === at(arms, 0).name ? { effect: 0, standardError: 0 } : own.find(({ arm }) => arm === asked);
  });
  if (!first || !second || !own[0]?.forecast) return undefined;
  const standardError = Math.hypot(first.standardError ?? 0, second.standardError ?? 0);
  return { effect: first.effect - second.effect, standardError, lowerIsBetter: own[0].lowerIsBetter };
}

/** The error that a normal interval of this width would have, so that few degrees of freedom are paid for. */
const errorOf = ([low, high]: Interval): number => (high - low) / (2 * CLEAR_Z);

/** Joins the record's forecast to each difference that real users gave. */
export function withPilot(run: ExperimentRun, record: Standing, differences: readonly RealEstimate[]): ForecastRow[] {
  const [test, effects] = [at(run.tests, 0), armEffects({ ...run, record })];
  return differences.flatMap(({ question, group = '', less = '', estimate, interval, realOnly, realUsers: users }) => {
    const predicted = predictedOf(effects, test, question, [group, less]);
    if (!predicted || !interval || !realOnly.interval) return [];
    const real = { effect: estimate, error: errorOf(interval), aloneError: errorOf(realOnly.interval), users };
    const shown = { effect: realOnly.value, interval: realOnly.interval, users };
    return [forecastRow(record, { arm: `${group} − ${less}`, question }, predicted, real, shown)];
  });
}

/** The same for a table of each arm's users and those who acted. These need not be simulated users. */
export async function withCounts(
  run: ExperimentRun,
  record: Standing,
  { file, questions }: { file: string; questions: readonly Question[] },
  feedback: Feedback,
): Promise<{ forecasts: ForecastRow[]; realUsers: number }> {
  const [test, effects] = [at(run.tests, 0), armEffects({ ...run, record })];
  const rates = questions.filter((question) => isRate(question) && record.questions?.includes(question.key));
  const kinds: Record<string, 'text' | 'number'> = {
    ...Object.fromEntries(rates.map(({ key }) => [key, 'number'])),
    ...{ arm: 'text', users: 'number' },
  };
  const aliases = { arm: ARM_COLUMNS, users: SIZE_COLUMNS };
  const { rows } = await readTable(file, kinds, { ...feedback, required: ['arm', 'users'], aliases });
  const byArm = new Map<string, (typeof rows)[number]>();
  for (const row of rows) {
    const name = String(row.cells.arm ?? '');
    if (byArm.has(name))
      throw new InputError(`${row.place}: the arm ${quoted(name)} comes twice. Give one row for each.`);
    if (!test.arms.some((arm) => arm.name === name))
      throw new InputError(
        `${row.place}: ${quoted(name)} is not an arm of the run. Use: ${test.arms.map((arm) => quoted(arm.name)).join(', ')}.`,
      );
    byArm.set(name, row);
  }
  const forecasts = rates.flatMap(({ key: question }) => {
    const [base, ...others] = test.arms.flatMap(({ name }): { name: string; counts: Counts }[] => {
      const { place = '', cells } = byArm.get(name) ?? {};
      const [users, acted] = [cells?.users, cells?.[question]] as (number | undefined)[];
      return acted === undefined ? [] : [{ name, counts: countsIn(place, users, acted) }];
    });
    return others.flatMap(({ name, counts }) => {
      const predicted = base && predictedOf(effects, test, question, [name, base.name]);
      if (!base || !predicted) return [];
      const { real: effect, se: error, users } = effectOfCounts(counts, base.counts);
      return [forecastRow(record, { arm: `${name} − ${base.name}`, question }, predicted, { effect, error, users })];
    });
  });
  if (forecasts.length === 0)
    throw new InputError(
      `${file} has no counts of two arms on a rate that the record covers. Add a column of the users who acted, named one of: ${record.questions?.join(', ')}.`,
    );
  return { forecasts, realUsers: sumBy(rows, ({ cells }) => Number(cells.users ?? 0)) };
}
