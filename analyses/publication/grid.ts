// Which of a paper's runs belong in one table.

import { at, groupBy } from '../../src/base/collections.js';
import { hashOf } from '../../src/base/hash.js';
import type { EvalRun, RunSettings } from '../../src/runs/eval-run.js';
import { PAPER } from '../../src/scoring/paper.js';
import { memoryOf } from '../scores.js';

export const TRUNCATION = 'truncate';

const MEMORY = ['memory', 'memoryOptions', 'summarizer', 'embedder'] as const;
const TARGETS = ['users', 'targets', 'scenarios', 'split', 'minHistory', 'shard'] as const;

/** The run's settings apart from some. Where its model was served is never one. */
function keyOf({ settings }: EvalRun, ...ignored: readonly (keyof RunSettings)[]): string {
  const { simulator, plugins, namedFiles } = settings;
  const isAnyMemory = ignored.includes('memory');
  return hashOf({
    ...settings,
    simulator: { ...simulator, baseUrl: undefined },
    plugins: isAnyMemory ? plugins?.model : plugins,
    namedFiles: isAnyMemory && !plugins?.model ? undefined : namedFiles,
    ...Object.fromEntries(ignored.map((key) => [key, undefined])),
  });
}

const targetsKey = ({ settings, cases }: EvalRun): string =>
  hashOf([settings.protocol, settings.periods, cases.map(({ id }) => id).sort()]);

const groups = <Run>(runs: readonly Run[], key: (run: Run) => string): Run[][] => [...groupBy(runs, key).values()];

/** Runs that were asked the same targets under one protocol. The paper's protocol comes first, then the most targets. */
export function cohortsOf<Run extends EvalRun>(runs: readonly Run[]): Run[][] {
  const isOfficial = (cohort: readonly Run[]): number => Number(at(cohort, 0).settings.protocol === 'official');
  return groups(runs, targetsKey).sort(
    (a, b) => isOfficial(b) - isOfficial(a) || at(b, 0).cases.length - at(a, 0).cases.length,
  );
}

const isPlainTruncation = (run: EvalRun): boolean =>
  memoryOf(run) === TRUNCATION && Object.keys(run.settings.memoryOptions ?? {}).length === 0;

/** For each simulator, its run that is most like those of the paper's main table. No score has a say in that. */
export function leadRuns<Run extends EvalRun>(runs: readonly Run[]): Run[] {
  const offBudget = (run: Run): number => Math.abs(Math.log(run.settings.budget / PAPER.leaderboard.budget));
  const families = groups(runs, (run) => keyOf(run, ...MEMORY, ...TARGETS, 'budget'));
  return families.map((family) =>
    at(
      family.toSorted(
        (a, b) =>
          Number(b.complete) - Number(a.complete) ||
          b.cases.length - a.cases.length ||
          Number(isPlainTruncation(b)) - Number(isPlainTruncation(a)) ||
          offBudget(a) - offBudget(b),
      ),
      0,
    ),
  );
}

/** Runs that differ in their memory alone, with truncation first. */
export function memorySets<Run extends EvalRun>(runs: readonly Run[]): Run[][] {
  return groups(runs, (run) => keyOf(run, ...MEMORY, ...TARGETS) + targetsKey(run)).flatMap((set) => {
    const truncated = set.find(isPlainTruncation);
    const others = set.filter((run) => !isPlainTruncation(run));
    return truncated && others.length > 0 ? [[truncated, ...others]] : [];
  });
}

/** Runs that differ in their budget alone, the smallest first. */
export function budgetSets<Run extends EvalRun>(runs: readonly Run[]): Run[][] {
  const bounded = runs.filter((run) => memoryOf(run) === run.settings.memory);
  return groups(bounded, (run) => keyOf(run, 'budget', ...TARGETS) + targetsKey(run))
    .map((set) => groups(set, ({ settings }) => String(settings.budget)).map((twins) => at(twins, 0)))
    .filter((set) => set.length > 1)
    .map((set) => set.toSorted((a, b) => a.settings.budget - b.settings.budget));
}
