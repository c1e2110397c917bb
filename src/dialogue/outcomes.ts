// Is the agent's success as real users find it, and do several agents come in the same order?
import { groupBy, sumBy } from '../base/collections.js';
import { spearman } from '../scoring/correlation.js';
import { ALPHA, inKeyOrder, MIN_CLUSTERS } from '../scoring/inference.js';
import { errorOf, sumOf } from '../scoring/measure.js';
import { studentTail } from '../scoring/student.js';
import { type Gap, gapOf, gapWith, type Level, levelOf } from './gaps.js';
import { distinct, halvesOf, type Row, type Sides, weightsToMatch } from './sides.js';

export interface Rates {
  real?: Level;
  simulated?: Level;
  gap?: Gap;
}

/** Two agents that each side puts in its own order, beyond chance. */
export interface Reversal {
  /** The better one for people, and the better one for the simulator. */
  real: string;
  simulated: string;
  /** That the two sides give this pair one gap, corrected over all pairs. */
  p: number;
}

export interface Outcomes {
  success: Rates;
  /** Where both sides tried the same tasks. */
  byDifficulty: Partial<Record<(typeof DIFFICULTIES)[number], Rates>>;
  /** Across tasks: the covariance of people's success with other people's, and with the simulator's. */
  tasks: Rates;
  bySystem: (readonly [string, Rates])[];
  /** Of the systems' success: between the sides, and between random halves of the people. */
  spearman: number | null;
  peopleSpearman: number | null;
  reversals: Reversal[];
}

const DIFFICULTIES = ['hard', 'middling', 'easy'] as const;
const FEWEST_TO_RANK = 3;
const SPLITS = 20;

const systemOf = ({ spoken }: Row): string => spoken.system?.toLowerCase() ?? '';
const taskOf = ({ spoken }: Row): string => spoken.task ?? '';
const isJudged = ({ spoken }: Row): boolean => spoken.success !== undefined;
const shareOf = (rows: readonly Row[]): number => sumBy(rows, ({ spoken }) => Number(spoken.success)) / rows.length;

function successOf(rows: readonly Row[], clusterOf = ({ cluster }: Row): string => cluster): Level | undefined {
  return levelOf(
    rows.map((row) => ({ cluster: clusterOf(row), top: row.weight * Number(row.spoken.success), bottom: row.weight })),
    true,
  );
}

function ratesOf(realRows: readonly Row[], simulatedRows: readonly Row[], clusterOf?: (row: Row) => string): Rates {
  const [real, simulated] = [successOf(realRows, clusterOf), successOf(simulatedRows, clusterOf)];
  return { real, simulated, gap: gapOf(real, simulated, true) };
}

/** Both sides on the tasks and systems that both tried, in people's mix. Otherwise easier tasks would pass for a gap. */
function matched(
  real: Row[],
  simulated: Row[],
  hasSystems: boolean,
): { real: Row[]; simulated: Row[]; byTask: boolean } {
  const stratumOf = (row: Row): string =>
    taskOf(row) ? JSON.stringify([taskOf(row), hasSystems && systemOf(row)]) : '';
  const [theirs, ours] = [distinct(real, stratumOf), distinct(simulated, stratumOf)];
  const shared = {
    real: real.filter((row) => ours.has(stratumOf(row))),
    simulated: simulated.filter((row) => theirs.has(stratumOf(row))),
  };
  if (shared.real.length === 0) return { real, simulated, byTask: false };
  const { weightOf } = weightsToMatch(shared.real, shared.simulated, stratumOf);
  return { ...shared, simulated: shared.simulated.map((row) => ({ ...row, weight: weightOf(row) })), byTask: true };
}

/** A task's difficulty is told by both sides' tries together. By people's alone, luck would make any simulator seem off. */
function byDifficulty(real: readonly Row[], simulated: readonly Row[]): Outcomes['byDifficulty'] {
  const tasks = groupBy([...real, ...simulated], taskOf);
  const levels = new Map(
    [...tasks].map(([task, tries]) => [task, DIFFICULTIES[Math.min(2, Math.floor(3 * shareOf(tries)))]]),
  );
  const entries = DIFFICULTIES.flatMap((level) => {
    const [theirs = [], ours = []] = [real, simulated].map((rows) =>
      rows.filter((row) => levels.get(taskOf(row)) === level),
    );
    return theirs.length > 0 ? [[level, ratesOf(theirs, ours, taskOf)]] : [];
  });
  return Object.fromEntries(entries);
}

/** Each try's success, less the mean of its system on its side. */
function centred(rows: readonly Row[]): Map<string, number[]> {
  const means = new Map([...groupBy(rows, systemOf)].map(([system, own]) => [system, shareOf(own)]));
  const offOf = (row: Row): number => Number(row.spoken.success) - (means.get(systemOf(row)) ?? 0);
  return new Map([...groupBy(rows.filter(taskOf), taskOf)].map(([task, tries]) => [task, tries.map(offOf)]));
}

/** Products of two different tries, in which their luck cancels. */
function taskCovariance(realRows: readonly Row[], simulatedRows: readonly Row[]): Rates {
  const ours = centred(simulatedRows);
  const tasks = [...centred(realRows)].flatMap(([task, tries]) => {
    const [others, sum, { length }] = [ours.get(task), sumBy(tries, Number), tries];
    if (!others || length < 2) return [];
    const real = (sum ** 2 - sumBy(tries, (off) => off ** 2)) / (length * (length - 1));
    return [{ cluster: `task ${task}`, real, simulated: (sum / length) * (sumBy(others, Number) / others.length) }];
  });
  const [real, simulated] = (['real', 'simulated'] as const).map((side) =>
    levelOf(
      tasks.map((task) => ({ cluster: task.cluster, top: task[side], bottom: 1 })),
      false,
    ),
  );
  if (!real || !simulated || tasks.length < MIN_CLUSTERS) return {};
  const measure = sumOf([
    [1, simulated.measure],
    [-1, real.measure],
  ]);
  const error = Math.max(errorOf(measure).error, 0.25 / tasks.length);
  return { real, simulated, gap: gapWith(measure, error, tasks.length - 1, tasks.length) };
}

function orderAgreement(first: readonly Row[], second: readonly Row[]): number | null {
  const others = groupBy(second, systemOf);
  const pairs = [...groupBy(first, systemOf)].flatMap(([system, own]) => {
    const other = others.get(system);
    return other ? [[shareOf(own), shareOf(other)] as const] : [];
  });
  return pairs.length < FEWEST_TO_RANK
    ? null
    : spearman(
        pairs.map(([own]) => own),
        pairs.map(([, other]) => other),
      );
}

function reversalsIn(systems: Outcomes['bySystem']): Reversal[] {
  const pairs = systems.flatMap((first, place) => systems.slice(place + 1).map((second) => [first, second] as const));
  return pairs.flatMap(([[first, its], [second, others]]) => {
    const lead = (side: 'real' | 'simulated'): number =>
      (its[side]?.measure.value ?? 0) - (others[side]?.measure.value ?? 0);
    if (lead('real') * lead('simulated') >= 0) return [];
    const [theirs, ours] = [gapOf(others.real, its.real, true), gapOf(others.simulated, its.simulated, true)];
    if (!theirs || !ours || Math.max(theirs.p, ours.p) >= ALPHA) return [];
    const apart = (lead('real') - lead('simulated')) / Math.hypot(theirs.error, ours.error);
    const p = studentTail(apart, Math.min(theirs.clusters, ours.clusters) - 1) * pairs.length;
    const [real, simulated] = lead('real') > 0 ? [first, second] : [second, first];
    return p < ALPHA ? [{ real, simulated, p }] : [];
  });
}

/** Nothing where no dialogue has an outcome. */
export function outcomesOf(sides: Sides): Outcomes | undefined {
  const { real, simulated, byTask } = matched(
    sides.real.filter(isJudged),
    sides.simulated.filter(isJudged),
    sides.systems !== undefined,
  );
  if (real.length + simulated.length === 0) return undefined;
  const [theirs, ours] = [groupBy(real, systemOf), groupBy(simulated, systemOf)];
  const named = groupBy([...real, ...simulated].filter(systemOf), systemOf);
  const bySystem = inKeyOrder(named).map(
    ([key, [first]]) => [first?.spoken.system ?? key, ratesOf(theirs.get(key) ?? [], ours.get(key) ?? [])] as const,
  );
  const both = bySystem.flatMap(([, rates]) =>
    rates.real && rates.simulated ? [[rates.real.measure.value, rates.simulated.measure.value] as const] : [],
  );
  const canRank = both.length >= FEWEST_TO_RANK;
  const halves = Array.from(
    { length: canRank ? SPLITS : 0 },
    (_, split) => orderAgreement(...halvesOf(real, split)) ?? [],
  ).flat();
  return {
    success: ratesOf(real, simulated),
    byDifficulty: byTask ? byDifficulty(real, simulated) : {},
    tasks: taskCovariance(sides.real.filter(isJudged), sides.simulated.filter(isJudged)),
    bySystem,
    spearman: canRank
      ? spearman(
          both.map(([own]) => own),
          both.map(([, other]) => other),
        )
      : null,
    peopleSpearman: halves.length > 0 ? sumBy(halves, Number) / halves.length : null,
    reversals: reversalsIn(bySystem),
  };
}
