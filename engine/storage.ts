import type { z } from 'zod';
import type { Log } from '../src/models/types.js';
import type { BenchmarkRun } from '../src/runs/benchmark-run.js';
import type { Shapes } from '../src/runs/journal.js';
import type { Plan, Types } from './types.js';

/** How a benchmark's runs are kept. */
export interface Storage<T extends Types> {
  /** What its settings must look like, for scores and reports to read them. */
  settings(): z.ZodType;
  /** The flag for a setting's dotted path, where that is not its last part in kebab case. */
  readonly flags: Readonly<Record<string, string>>;
  /** By type of record: what a stored value must look like. */
  readonly shapes: Shapes;
  /**
   * The options that give these settings again, for a resume that leaves some out. None names a model, a plug-in or a
   * file: a folder that someone sent must not choose where a key goes, or what code runs.
   */
  optionsOf?(settings: T['settings']): object;
  /** The words that name a run's folder in `runs/`. */
  nameParts(setup: T['setup']): (string | number)[];
  /** Its own types of record that cost nothing to make again. */
  free?(settings: T['settings']): readonly string[];
  /** Types of record that the subject writes for each case. A case that lacks one is not done. */
  sideRecords?(settings: T['settings'], isTraining: boolean): readonly string[];
  /** Types of record that only scores read. The viewer opens a run sooner without them. */
  readonly onlyScored?: readonly string[];
  /** The type of record in which a plug-in says what it spent, where that is not the case's output. */
  readonly stepRecord?: string;
  /** A case's record, where that is not the case less its id. */
  keep?(each: T['case']): object;
  /** Turns what `keep` gave back into cases. `about` is the plan's. */
  restorer?(about: object): (kept: { id: string }) => T['case'];
  /** The fields of a case that a large run leaves in its journal, and reads on each use. */
  readonly bulky?: readonly (keyof T['case'] & string)[];
  /** What is kept of a case is too little to ask it, so a resume plans again. */
  readonly isAbridged?: boolean;
  /** The order of the cases, which must not depend on how they were dealt among shards. */
  order(a: T['case'], b: T['case']): number;
  /** What the records of a version 1 journal are in today's layout. */
  upgrade?(journal: Log, settings: T['settings']): Iterable<readonly [type: string, key: string, value: unknown]>;
  /** The file for its scores; `scores.json` unless given. */
  readonly scoresFile?: string;
}

export type StoredPlan<Case> = Required<Omit<Plan<Case>, 'isDealt' | 'more'>>;

/** A run as the engine reads it, for its benchmark to add to. */
export interface StoredRun<T extends Types> {
  run: BenchmarkRun<T['settings'], T['case'], T['output']>;
  plan: StoredPlan<T['case']>;
  journal: Log;
  /** Nothing outside its folder may be read. */
  isConfined?: boolean;
}
