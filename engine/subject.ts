import type { Plan } from './types.js';

/** Gives one repeat's output. `earlier` is that of a try that failed. */
export type Ask<Made> = (repeat: number, earlier: Made | undefined) => Promise<Made>;

/**
 * Gets one case ready, as by recalling a past. A cluster's cases come one at a time, in the plan's order. One that is
 * not `isOpen` has its outputs and lacks only a side record, so it needs no `Ask`.
 */
export type Prepare<Input, Made> = (
  input: Input,
  isOpen: boolean,
) => Ask<Made> | undefined | Promise<Ask<Made> | undefined>;

/** A simulator, a model or an agent, ready to be asked. Only `follow` is required. */
export interface Subject<Case, Input, Made> {
  follow(cluster: string, isTraining: boolean): Prepare<Input, Made> | Promise<Prepare<Input, Made>>;
  /** Refuses a plan that it could not finish, before anything is spent. */
  check?(plan: Plan<Case>): void;
  /** In an unfinished run: this case lacks a side record that older runs did not keep, and that costs nothing. */
  wants?(each: Case): boolean;
  /** Told which clusters will come, it gives their order. No result may depend on that. */
  order?(clusters: readonly string[]): readonly string[];
  /** How many clusters to follow at once; 1 unless given. */
  readonly lanes?: number;
  /** How many asks may be open at once; by default, enough to keep the models busy. */
  readonly width?: number;
  /** A cluster's next case waits for the last output. */
  readonly inTurn?: boolean;
  /** It remembers across clusters, so its asks start in order of this time, training cases among them. */
  timeOf?: (input: Input) => number;
  /**
   * It keeps no state across clusters, and reads no record of another's cases, so copies of it may follow clusters in
   * other processes.
   */
  readonly isCopyable?: boolean;
  /** It may spend outside the job's models, and says so in each output's `usage`. */
  readonly spendsByItself?: boolean;
  /** The outputs so far are void, and every case is asked again. */
  readonly afresh?: boolean;
  /** All of this cluster's outputs are in. */
  leave?(cluster: string): void | Promise<void>;
  /** Work on the outputs, such as judging them. */
  afterwards?(plan: Plan<Case>): Promise<void>;
  close?(): void | Promise<void>;
}
