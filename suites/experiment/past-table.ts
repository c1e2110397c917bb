// A table of past experiments: a row for each effect, or for each arm with its counts.
import { type Counts, effectOfCounts, type PastEffect } from '../../analyses/experiments/past.js';
import { at, groupBy } from '../../src/base/collections.js';
import { InputError } from '../../src/base/errors.js';
import type { Feedback } from '../../src/base/feedback.js';
import { counted } from '../../src/base/strings.js';
import { readTable } from '../../src/store/tables/small.js';
import { folded, quoted } from '../../src/store/tables/table.js';
import { ARM_COLUMNS, checkApart, columnAmong } from './columns.js';

/** The table's columns, by what each holds. */
export interface PastColumns {
  study: string;
  real?: string;
  se?: string;
  trials?: string;
  successes?: string;
  predicted?: readonly string[];
  arm?: string;
  outcome?: string;
  users?: string;
}

export interface PastRow {
  place: string;
  /** Its place among the table's rows. */
  row: number;
  arm?: string;
  /** By column. */
  predictions: ReadonlyMap<string, number>;
}

export interface TableTest {
  study: string;
  outcome?: string;
  /** With counts, the control has a row of its own. With effects, a column may name it. */
  control?: PastRow & { counts: Counts };
  controlName?: string;
  effects: (PastRow & Omit<PastEffect, 'arm' | 'predicted'>)[];
}

type Cells = Readonly<Record<string, string | number | undefined>>;

export function countsIn(place: string, trials: number | undefined, successes: number | undefined): Counts {
  if (trials === undefined || successes === undefined)
    throw new InputError(`${place}: one of the two counts is empty. Fill it in, or remove the row.`);
  if (!Number.isInteger(trials) || !Number.isInteger(successes) || successes < 0 || trials < 1 || successes > trials)
    throw new InputError(
      `${place}: ${successes} of ${trials} is not a count of users who acted. Give whole numbers, the first from 0 to the second.`,
    );
  return { trials, successes };
}

export function errorIn(place: string, column: string, se: number | undefined): number {
  if (se !== undefined && se >= 0) return se;
  throw new InputError(
    `${place}: ${quoted(column)} is ${se ?? 'empty'}. Give the real effect's standard error, a number from 0.`,
  );
}

function checkForm({ real, se, trials, successes }: PastColumns): void {
  const [effects, counts] = [
    [real, se],
    [trials, successes],
  ].map((pair) => pair.filter(Boolean).length);
  if ((effects === 2 && counts === 0) || (effects === 0 && counts === 2)) return;
  throw new InputError(
    "Give the real results one way: --real and --se for effects, or --trials and --successes for each arm's counts.",
  );
}

export async function readPastTable(file: string, given: PastColumns, feedback: Feedback): Promise<TableTest[]> {
  checkForm(given);
  const { study, real, se, trials, successes, predicted = [] } = given;
  const named = [
    ...Object.entries({
      study,
      real,
      se,
      trials,
      successes,
      arm: given.arm,
      outcome: given.outcome,
      users: given.users,
    }),
    ...predicted.map((column) => ['predicted', column] as const),
  ].map(([flag, column]) => [`--${flag}`, column] as const);
  checkApart(named);
  const required = named.flatMap(([, column]) => column ?? []);
  let { arm, outcome, users } = given;
  let control: string | undefined;
  const kindsOf = (all: readonly string[]): Record<string, 'id' | 'text' | 'number'> => {
    const free = all.filter((column) => !columnAmong(required, [column]));
    arm ??= columnAmong(free, ['arm', ...ARM_COLUMNS]);
    outcome ??= columnAmong(free, ['outcome', 'question', 'metric']);
    users ??= real && columnAmong(free, ['n', 'users']);
    control = real && columnAmong(free, ['control']);
    const each = (kind: string, columns: (string | undefined)[]) =>
      columns.flatMap((name) => (name ? [[name, kind]] : []));
    return Object.fromEntries([
      ...each('id', [study]),
      ...each('text', [arm, outcome, control]),
      ...each('number', [real, se, trials, successes, users, ...predicted]),
    ]);
  };
  const { rows } = await readTable(file, kindsOf, { ...feedback, required });
  const text = (cells: Cells, column?: string): string | undefined => (column ? cells[column]?.toString() : undefined);
  const number = (cells: Cells, column?: string): number | undefined =>
    column ? (cells[column] as number) : undefined;

  const read = rows.flatMap(({ place, cells }, row) => {
    if ([real, trials, successes].every((column) => number(cells, column) === undefined)) return [];
    if (!text(cells, study))
      throw new InputError(`${place}: ${quoted(study)} is empty. Fill it in, or remove the row.`);
    const predictions = new Map(
      predicted.flatMap((column) => {
        const value = number(cells, column);
        if (trials && value !== undefined && (value < 0 || value > 1))
          throw new InputError(
            `${place}: ${quoted(column)} is ${value}. Beside counts, a prediction is the arm's rate, from 0 to 1.`,
          );
        return value === undefined ? [] : [[column, value] as const];
      }),
    );
    return [{ cells, past: { place, row, arm: text(cells, arm), predictions } }];
  });
  if (read.length === 0)
    throw new InputError(`${file} has no real result in ${quoted(real ?? trials ?? '')}. Name another column.`);
  if (read.length < rows.length)
    feedback.onNotice?.(`Left out ${counted(rows.length - read.length, 'row')} with no real result.`);

  const groups = groupBy(read, ({ cells }) =>
    JSON.stringify([text(cells, study), folded(text(cells, outcome) ?? ''), text(cells, control)]),
  );
  return [...groups.values()].map((own): TableTest => {
    const { cells: first } = at(own, 0);
    const about = { study: text(first, study) ?? '', outcome: text(first, outcome) };
    const [, twice] =
      [...groupBy(own, ({ past }) => past.arm ?? past.row).values()].find((same) => same.length > 1) ?? [];
    if (twice)
      throw new InputError(
        `${twice.past.place}: the arm ${quoted(twice.past.arm ?? '')} comes twice in ${quoted(about.study)}. Name the column that tells them apart with --outcome, or remove one.`,
      );
    if (real && se) {
      // A table may list the control too, as no effect with no error.
      const effects = own
        .filter(({ cells, past }) => cells[real] !== 0 || cells[se] || [...past.predictions.values()].some(Boolean))
        .map(({ cells, past }) => ({
          ...{ ...past, real: Number(cells[real]), users: number(cells, users) },
          se: errorIn(past.place, se, number(cells, se)),
        }));
      return { ...about, controlName: text(first, control), effects };
    }
    const arms = own.map(({ cells, past }) => ({
      ...past,
      counts: countsIn(past.place, number(cells, trials), number(cells, successes)),
    }));
    const base = arms.find((each) => each.arm?.toLowerCase() === 'control') ?? at(arms, 0);
    const effects = arms.flatMap((each) =>
      each === base ? [] : [{ ...each, ...effectOfCounts(each.counts, base.counts) }],
    );
    return { ...about, control: base, effects };
  });
}
