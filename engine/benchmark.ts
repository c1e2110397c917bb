// The contract of a benchmark. Whatever meets it gets resume, the spending limit, batches, shards, exchanges, users'
// own metrics, and the commands score, compare, check, merge, report and view.

import type { Comparison } from '../analyses/leaderboard.js';
import type { Casebook } from '../reports/cases/types.js';
import type { Report } from '../reports/report.js';
import type { Job } from '../src/runs/job.js';
import type { Grading } from './grading.js';
import type { Storage, StoredRun } from './storage.js';
import type { Subject } from './subject.js';
import type { CaseParts, Plan, Types } from './types.js';

export interface Benchmark<T extends Types = Types> {
  /** Names its runs in `run.json` and in `suites/index.ts`. */
  readonly kind: string;
  /** A case's requests wait on one another's replies, so they cannot go in a batch. */
  readonly hasTurns?: boolean;
  readonly storage: Storage<T>;
  readonly grading: Grading<T['run']>;
  plan(setup: T['setup'], job: Job): Promise<Plan<T['case']>>;
  /** Takes a case apart. */
  partsOf(each: T['case'], settings: T['settings']): CaseParts<T['input']>;
  /** Opens what is being tested. The engine hands it inputs, and never a truth. */
  open(setup: T['setup'], job: Job): Promise<SubjectOf<T>>;
  /** `setup` is given for a run that was just made. */
  read(stored: StoredRun<T>, setup?: T['setup']): T['run'];
  score(run: T['run']): T['scores'];
  /** By name: files for the run's folder, besides its scores and its report. */
  files?(run: T['run'], scores: T['scores']): Record<string, string | Iterable<string>>;
  report(run: T['run'], scores: T['scores'], options: { paper?: boolean }): Report;
  /** Its cases, for the viewer. A run that is still going has no scores. */
  cases(run: T['run'], scores?: T['scores']): Casebook;
  /** What a terminal shows, where the scores alone are enough. */
  summary?(scores: T['scores'], options: { details?: boolean }): Report;
  /** More than the leaderboard, for a report of several runs. */
  reportSeveral?(runs: readonly T['run'][], comparison: Comparison): Report;
  /** For a report that is shared: the runs, with no name that could hold a user's id. */
  withoutIds?(runs: readonly T['run'][]): T['run'][];
}

export type SubjectOf<T extends Types> = Subject<T['case'], T['input'], T['output']>;
