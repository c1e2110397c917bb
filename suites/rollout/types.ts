import type { JsonObject } from '../../src/base/json.js';
import type { BenchmarkRun } from '../../src/runs/benchmark-run.js';
import type { RunSettings } from '../../src/runs/eval-run.js';
import type { Ending } from '../../src/runs/session.js';
import type { Deeds } from '../../src/scoring/survival.js';
import type { Response } from '../../src/simulators/types.js';
import type { Prediction } from '../../src/tasks/target.js';
import type { Scene } from '../../src/trace/event.js';
import type { Taxonomy } from '../../src/trace/taxonomy.js';
import type { EvalSetup } from '../omnibehavior/types.js';

/** `targets` counts sessions. */
export interface RolloutSettings extends RunSettings {
  maxSteps: number;
  /** The user's own, with the hash of its files. Absent for the logged scenes. */
  environment?: { name: string; hash: string; options?: JsonObject; asLogged?: boolean };
  /** The real steps are asked too, each with the real ones before it. */
  oneStep: boolean;
}

export interface RolloutSetup extends EvalSetup {
  settings: RolloutSettings;
}

/** Where a session begins. */
export interface Start {
  /** `user:index`, of its first event. */
  readonly id: string;
  readonly user: string;
  readonly index: number;
  readonly time: number;
}

export interface SessionCase extends Start {
  /** How many of the user's sessions it stands for. */
  readonly weight: number;
  /** Up to the cap, or to where the log no longer tells whether they left. */
  readonly real: readonly Deeds[];
  /** At each real step: the loss of skill's floor on whether they left. */
  readonly floors?: readonly number[];
}

export interface SimulatedStep extends Prediction {
  readonly scene: Scene;
}

export interface Rollout extends Pick<Response, 'failure'> {
  readonly steps: readonly SimulatedStep[];
  /** One that a `failure` or the `cap` ended is censored. */
  readonly ended: Ending | 'failure';
  readonly oneStep?: readonly Prediction[];
}

/** The type of record for a step that may have been paid for. A session that was stopped goes on from these. */
export const STEP = 'step';
export type StepRecord = Response & { readonly scene?: Scene };

export interface RolloutRun extends BenchmarkRun<RolloutSettings, SessionCase, Rollout> {
  readonly taxonomy: Taxonomy;
  readonly rollouts: ReadonlyMap<string, Rollout>;
}

/** People met only the log's scenes, so they are no yardstick under any other environment. */
export const isAsLogged = ({ environment }: Pick<RolloutSettings, 'environment'>): boolean =>
  !environment || environment.asLogged === true;
