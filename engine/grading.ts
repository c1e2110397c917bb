import type { BiasTallies } from '../analyses/bias/tallies.js';
import { InputError } from '../src/base/errors.js';
import type { Graded } from '../src/scoring/grade.js';
import type { Coverage } from '../src/scoring/headline.js';
import type { Metric } from '../src/scoring/metric.js';

/** One set of a run's answers, as numbers. That is all that `compare` and `check` read. */
export interface GradedAnswers {
  graded: Graded[];
  /** By repeat, then by case: the outputs behind the numbers, for a user's own metric. */
  repeats: readonly ReadonlyMap<string, unknown>[];
  /** Where it is counted in something other than rows. */
  coverage?: Coverage;
  /** For calibrated answers: those of a constant simulator, calibrated in the same way. */
  constant?: GradedAnswers;
}

export interface RunFacts {
  data: { hash: string; synthetic: boolean };
  /** Runs compare only where this is the same. */
  protocol: string;
  /** Its settings in words. A leaderboard shows those that differ. */
  details: Record<string, string>;
}

/** How a benchmark's runs are set against each other. */
export interface Grading<Run> {
  /** What a cluster, a case and a row are called, such as `user`, `target` and `question`. */
  readonly nouns: { cluster: string; case: string; row: string };
  factsOf(run: Run): RunFacts;
  /** Where it has several protocols: why two do not compare, and the fix. */
  unlike?(first: { name: string; protocol: string }, second: { name: string; protocol: string }): string;
  raw(run: Run): GradedAnswers;
  calibrated?(run: Run): GradedAnswers | undefined;
  /** By simple baseline: its answers to the same cases. */
  floors?(run: Run): Record<string, GradedAnswers>;
  /** Every metric that these columns have. With a question, that question's come first. */
  metrics(graded: readonly Graded[], question?: string): Metric[];
  /** Why `check` cannot take its runs, and the fix. It follows the run's folder. */
  readonly noReference?: string;
  /** Those that `check` tests; by default, the listed ones. */
  checked?(graded: readonly Graded[]): Metric[];
  /** Each cluster's totals for the tests of bias, under the names that `rename` gives. */
  biases?(run: Run, rename: (cluster: string) => string): BiasTallies;
  /** What a leaderboard is of, and what its reader must know. `shared` holds what every run answered. */
  describe(runs: readonly Run[], shared: readonly Graded[]): { subject: string; notices: (string | false)[] };
  /** How the runs differ from those of the benchmark's paper. */
  paperDifferences?(runs: readonly Run[]): string[];
}

/** Refuses two runs whose scores mean different things. */
export function checkAlike<Run>(grading: Grading<Run>, ...pair: Parameters<NonNullable<Grading<Run>['unlike']>>): void {
  const [first, second] = pair;
  if (first.protocol === second.protocol) return;
  throw new InputError(grading.unlike?.(...pair) ?? `${first.name} and ${second.name} do not compare. Run both alike.`);
}
