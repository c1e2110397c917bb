import type { z } from 'zod';
import type { Json, JsonObject } from '../../base/json.js';
import type { Event, Language, Scene } from '../event.js';
import type { Amount, Condition } from '../rules.js';

export type Answer = boolean | number | string;

/** An amount's 10%, 50% and 90% quantiles, in rising order. */
export type Quantiles = readonly [low: number, median: number, high: number];
export const QUANTILE_LEVELS: Quantiles = [0.1, 0.5, 0.9];

export function quantilesBy(quantileAt: (level: number, place: number) => number): Quantiles {
  return QUANTILE_LEVELS.map(quantileAt) as unknown as Quantiles;
}

/** What a reply says of one question. Any part can be missing. */
export interface Stated<A extends Answer = Answer> {
  answer?: A;
  chance?: number;
  quantiles?: Quantiles;
  /** Of a choice's options, in their order. */
  chances?: number[];
}

/** All that the engine knows of one kind of question. `Q` is its entry in a taxonomy, and `A` is its answer. */
export interface QuestionKind<Q, A extends Answer> {
  /** Its name in a report. */
  label: string;
  schema: z.ZodType<Q> & z.core.$ZodTypeDiscriminable;
  /**
   * A rate or an amount is stored with each event, and gets tallies, baselines, calibration and the metrics of its sort.
   * Any other kind is scored by its credit alone. The SQL gives a DOUBLE, or NULL where the event has no outcome.
   */
  numeric: null | {
    is: A extends boolean ? 'rate' : A extends number ? 'amount' : never;
    sql(question: Q, compile: { condition(rule: Condition): string; amount(rule: Amount): string }): string;
  };
  /** What a plug-in is told besides the question's text. Baselines keep an amount within `min` and `max`. */
  facts(question: Q, scene?: Scene): { min?: number; max?: number; [fact: string]: unknown };
  truth(question: Q, event: Event): A | undefined;
  /** How a past event tells it, on one line. `details` gives those of its action, in brackets. */
  deed(question: Q, truth: A, label: string, details: () => string, event: Event): string | undefined;
  /** The answer's JSON schema, ample tokens for it, and the values that the templates `ask-*` are given. */
  reply(question: Q): { schema: JsonObject; tokens: number; view: Record<string, boolean | number | undefined> };
  /** The form in which a model also says how sure it is. A kind without one is always asked as `reply` says. */
  stating?: {
    schema: JsonObject;
    tokens: number;
    /** `inPercent`: the reply's other chances show that its bare numbers run to 100. */
    read(question: Q, value: Json, reply: { inPercent: boolean; scene?: Scene | undefined }): Stated<A>;
  };
  /** What a model or a plug-in gave as an answer, where it clearly is one. */
  read(question: Q, value: Answer): A | undefined;
  /** Ends the sentence "Give …", for a value that `read` refuses. */
  expected: string;
  /** A stored answer that fails this counts as unanswered. */
  is(value: unknown): value is A;
  /** The pair as numbers, with a credit from 0 to 100 where it has one. `judged` is a judge's credit. A large run reads a scene only on use. */
  grade(question: Q, given: { truth: A; answer: A; target: { scene: Scene }; judged?: number }): Grade;
  /** A baseline's answer when it has nothing to go on. With no language, it writes nothing. */
  fallback(question: Q, language?: Language): A;
}

export type Grade = Readonly<{ truth: number; answer: number; credit?: number }>;
