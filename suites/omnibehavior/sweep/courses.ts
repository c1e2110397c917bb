// The two ways through a grid: every setting on every user, or a race.

import type { Comparison } from '../../../analyses/leaderboard.js';
import { type Field, fieldOf, runRace } from '../../../analyses/race.js';
import { isComparable, type Sweep, studyRace, studySweep } from '../../../analyses/sweep.js';
import type { VariedRun } from '../../../analyses/tradeoff.js';
import { InputError } from '../../../src/base/errors.js';
import { planCases } from '../../../src/tasks/plan.js';
import type { Setup } from '../setup.js';
import { begunRuns } from './folder.js';
import type { GridPoint } from './grid.js';
import type { Outcome, Stage } from './turns.js';

export interface Course {
  folder: string;
  run(points: readonly GridPoint[], stage?: Stage): Promise<Outcome & { runs: VariedRun[] }>;
  compare(runs: readonly VariedRun[]): Comparison;
}

/** `runs` are those that `studied` compares. */
type Ending = Outcome & { studied?: Sweep; runs: readonly VariedRun[] };

const namesOf = (points: readonly GridPoint[]): string[] => points.map(({ name }) => name);

export async function wholeGrid(points: readonly GridPoint[], course: Course): Promise<Ending> {
  const { runs: reached, ...outcome } = await course.run(points);
  const others = points.filter(({ name }) => !reached.some((run) => run.name === name));
  const runs = [...reached, ...begunRuns(course.folder, others)];
  return { ...outcome, runs, studied: studySweep(namesOf(points), runs, course.compare) };
}

/** The users of a race. It refuses one that could not be run, before anything is spent. */
export async function fieldFor(setups: readonly Setup[], signal?: AbortSignal): Promise<Field> {
  const [first, second] = setups;
  if (!first || !second)
    throw new InputError('A race needs two settings or more. Give a flag a list, or leave out --race.');
  if (first.settings.split)
    throw new InputError('A race picks on the train and dev splits, and reports on the test split. Leave out --split.');
  if (setups.some(({ settings }) => settings.calibrate))
    throw new InputError(
      'A correction is fitted on all users, so --calibrate cannot go with --race. Calibrate the winner afterwards.',
    );
  const { cases } = await planCases(first.dataset, first.settings, { signal });
  return fieldOf(
    cases.map(({ user }) => user),
    first.settings.seed,
  );
}

/** A resume plays the same rounds again from the stored answers, which costs nothing. */
export async function raceGrid(points: readonly GridPoint[], course: Course, field: Field): Promise<Ending> {
  let outcome: Outcome = { state: 'done' };
  async function ask(
    names: readonly string[],
    users: readonly string[],
    name: string,
  ): Promise<VariedRun[] | undefined> {
    const { runs, ...ended } = await course.run(
      points.filter((point) => names.includes(point.name)),
      { name, users },
    );
    if (ended.state !== 'done') outcome = ended;
    const isWhole = runs.length === names.length && ['done', 'failed'].includes(ended.state);
    const silent = runs.find((run) => !isComparable(run));
    if (silent && ended.state === 'done')
      outcome = {
        state: 'failed',
        reason: `The setting ${silent.name} answered nothing in ${name}. Mend it, or leave it out of the grid.`,
      };
    return isWhole && !silent ? runs : undefined;
  }
  const race = await runRace(namesOf(points), field, async (names, users, round) => {
    const runs = await ask(names, users, `round ${round + 1}`);
    return runs && course.compare(runs);
  });
  const finalists = race && (await ask(race.finalists, field.heldOut, 'the test split'));
  if (!race || !finalists) return { ...outcome, runs: [] };
  return {
    ...outcome,
    runs: finalists,
    studied: studyRace(race, finalists, begunRuns(course.folder, points), course.compare),
  };
}
