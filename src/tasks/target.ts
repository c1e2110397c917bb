import type { Scene } from '../trace/event.js';
import type { Answer, Quantiles } from '../trace/questions/kind.js';
import type { Question } from '../trace/taxonomy.js';

/** By question. An unanswered question is absent. */
export type Answers = Readonly<Record<string, Answer>>;

/** An event to predict. Nothing here reaches its truth. */
export interface Target {
  /** `user:index`. */
  readonly id: string;
  readonly user: string;
  readonly scene: Scene;
  readonly questions: readonly Question[];
}

/** A target with what only scoring may see. */
export interface Case extends Target {
  readonly index: number;
  /** A text question whose event has no text has an empty truth, and is not scored. */
  readonly truth: Answers;
  /** The inverse of its chance of being sampled; 1 where that is unknown, as in the official protocol. */
  readonly weight: number;
  /** The number of events in its past. */
  readonly pastSize: number;
}

export type { Quantiles };

export interface Prediction {
  /** What the simulated user does. Where a chance or quantiles are stated and no answer, the engine draws it. */
  readonly answers: Answers;
  /** The chance of a yes, for the yes-or-no questions where the simulator gave one. */
  readonly probabilities?: Readonly<Record<string, number>>;
  /** For the amounts where the simulator gave them. */
  readonly quantiles?: Readonly<Record<string, Quantiles>>;
  /** For a choice: the chance that each option is taken, in the order of the options. */
  readonly chances?: Readonly<Record<string, readonly number[]>>;
  /** Where `answers` were drawn: the simulator's own yes or no, and its own amounts. */
  readonly own?: Answers;
  /** A second draw, independent of the first. It gives a proper score where nothing is stated. */
  readonly second?: Answers;
}
