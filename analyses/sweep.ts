import { at, knownSum, sumBy } from '../src/base/collections.js';
import type { EvalRun } from '../src/runs/eval-run.js';
import type { Comparison } from './leaderboard.js';
import type { Race } from './race.js';
import { type Tradeoff, tradeoffOf, type VariedRun } from './tradeoff.js';

/** Runs are compared on the questions that all answered, so one that has barely begun would narrow the rest. */
const LEAST_ANSWERED = 0.9;

/** The content of `sweep.json`. */
export interface Sweep extends Tradeoff {
  version: 1;
  comparison: Comparison;
  /** The settings that have too few answers yet to be compared. */
  unfinished: string[];
  /** What the settings really paid, the judge included. A prompt that several share is paid for once. */
  paid: { requests: number; cached: number; cost: number | null };
  /** After a race, `best` is its winner, and the scores are those of its finalists on the held-out users. */
  race?: Race;
}

export function isComparable({ complete, cases, predictions }: EvalRun): boolean {
  const answered = sumBy(predictions.values(), ({ answers }) => Number(Object.keys(answers).length > 0));
  return answered > 0 && (complete || answered >= LEAST_ANSWERED * cases.length);
}

/** A run as if it had been made on these users alone. */
export function onUsers<Run extends EvalRun>(run: Run, users: readonly string[], complete: boolean): Run {
  const wanted = new Set(users);
  const cases = run.cases.filter(({ user }) => wanted.has(user));
  const ids = new Set(cases.map(({ id }) => id));
  const cut = <T>(all: ReadonlyMap<string, T>): Map<string, T> => new Map([...all].filter(([id]) => ids.has(id)));
  return {
    ...run,
    cases,
    complete,
    predictions: cut(run.predictions),
    repeats: run.repeats.map(cut),
    shown: cut(run.shown),
  };
}

type Compare = (runs: readonly EvalRun[]) => Comparison;

function paidBy(runs: readonly EvalRun[]): Sweep['paid'] {
  const usages = runs.map(({ usage }) => usage);
  return {
    requests: sumBy(usages, ({ requests }) => requests),
    cached: sumBy(usages, ({ cached }) => cached),
    cost: knownSum(usages.map(({ cost }) => cost)),
  };
}

/** `names` are those of the whole grid, and `runs` the ones begun. Nothing until one of them can be scored. */
export function studySweep(names: readonly string[], runs: readonly VariedRun[], compare: Compare): Sweep | undefined {
  const compared = runs.filter(isComparable);
  if (compared.length === 0) return undefined;
  const comparison = compare(compared);
  return {
    version: 1,
    ...tradeoffOf(compared, comparison),
    unfinished: names.filter((name) => !compared.some((run) => run.name === name)),
    paid: paidBy(runs),
    comparison,
  };
}

/** `finalists` hold the held-out users alone, and `all` is every setting's run. */
export function studyRace(
  race: Race,
  finalists: readonly VariedRun[],
  all: readonly EvalRun[],
  compare: Compare,
): Sweep {
  const comparison = compare(finalists);
  // Picking again on the held-out users would flatter the winner's score once more.
  const best = at(race.finalists, 0);
  return {
    version: 1,
    ...tradeoffOf(finalists, comparison),
    best,
    unfinished: [],
    paid: paidBy(all),
    comparison,
    race,
  };
}
