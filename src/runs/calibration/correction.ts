import { significant } from '../../base/significant.js';
import type { Marked } from '../../scoring/answer-set.js';
import { type Dependence, drawAction, toldOf } from '../../simulators/action/draw.js';
import type { Predictors } from '../../simulators/tracking/signals.js';
import type { Prediction, Target } from '../../tasks/target.js';
import type { Answer } from '../../trace/questions/kind.js';
import { amountOf, logistic, logitOf, toScale } from '../../trace/scale.js';
import { isRate, type Question } from '../../trace/taxonomy.js';
import { type Donor, lentAmount, quantilesAround } from './donors.js';
import type { CalibrationInputs } from './inputs.js';

export type Decision = 'f1' | 'rates';

/**
 * The correction for one question. On the logit scale for a yes or no:
 *
 *     the user's level + shift + simulatorSlope × (answer − its usual answer for them) + baselineSlope × (baseline − level)
 */
export interface Correction {
  /** The history answers that it was fitted on. */
  answers: number;
  /** A user's level is their history mean, with `doubt` events at the population's mean added. */
  population: number;
  doubt: number;
  /** The simulator's mean signal, for everyone and by user. */
  usual: number;
  usualByUser: Record<string, number>;
  shift: number;
  simulatorSlope: number;
  baselineSlope: number;
  /** For a yes or no: the chance from which the answer with the best F1 is yes. */
  threshold?: number;
  /** For a number: evenly spaced quantiles of the error that is left. */
  errors?: number[];
}

export interface Calibration {
  version: 1;
  decision: Decision;
  corrections: Record<string, Correction>;
}

export interface Fitted {
  calibration: Calibration;
  /** By amount: its history answers, in the order of what was expected of them. */
  donors: ReadonlyMap<string, readonly Donor[]>;
  /** How some questions went together in the history events. */
  dependenceOf(questions: readonly Question[]): Dependence;
}

/** Models are often all but certain, and that says little more than being sure. */
const SUREST = 0.02;

/** The simulator's answer as a number: about −2 to 2 from a chance, ±1 from a bare yes or no. */
export function signalOf(question: Question, { answers, probabilities, quantiles }: Prediction): number | undefined {
  // A drawn amount is the median with noise added.
  const answer = quantiles?.[question.key]?.[1] ?? answers[question.key];
  if (typeof answer === 'number') return toScale(question, answer);
  if (typeof answer !== 'boolean') return undefined;
  const chance = probabilities?.[question.key];
  return chance === undefined ? 2 * Number(answer) - 1 : logitOf(chance, SUREST) / 2;
}

/** The part of a correction that is counted, and not fitted. */
export type Frame = Pick<Correction, 'population' | 'doubt' | 'usual' | 'usualByUser'>;

/** The user's level, and the two signals that the slopes multiply. */
export function predictorsOf(
  question: Question,
  { population, doubt, usual, usualByUser }: Frame,
  { user, signal, inputs }: { user: string; signal: number; inputs: CalibrationInputs },
): Predictors {
  const { sum = 0, count = 0 } = inputs.history[question.key] ?? {};
  const mean = (sum + doubt * population) / (count + doubt);
  const level = isRate(question) ? logitOf(mean) : mean;
  const expected = inputs.baseline[question.key];
  const baseline = expected === undefined ? level : isRate(question) ? logitOf(expected) : toScale(question, expected);
  const own = Object.hasOwn(usualByUser, user) ? usualByUser[user] : undefined;
  return { level, signals: [signal - (own ?? usual), baseline - level] };
}

export function combined(
  { level, signals }: Predictors,
  correction: Pick<Correction, 'shift' | 'simulatorSlope' | 'baselineSlope'>,
): number {
  const [answer = 0, baseline = 0] = signals;
  return level + correction.shift + correction.simulatorSlope * answer + correction.baselineSlope * baseline;
}

/** A target's raw answers, corrected. Text stays as it is, and an unanswered question stays unanswered. */
export function corrected(
  { calibration: { decision, corrections }, donors, dependenceOf }: Fitted,
  target: Target,
  raw: Marked,
  inputs: CalibrationInputs,
  seed: number,
): Marked {
  const answers = new Map<string, Answer>(Object.entries(raw.answers));
  const probabilities = new Map(Object.entries(raw.probabilities ?? {}));
  const quantiles = new Map(Object.entries(raw.quantiles ?? {}));
  const expected = new Map<string, number>();
  for (const question of target.questions) {
    const { key } = question;
    const correction = Object.hasOwn(corrections, key) ? corrections[key] : undefined;
    const signal = signalOf(question, raw);
    if (!correction || signal === undefined) continue;

    const value = combined(predictorsOf(question, correction, { user: target.user, signal, inputs }), correction);
    const { threshold = 0.5, errors = [] } = correction;
    expected.set(key, value);
    quantiles.delete(key);
    if (isRate(question)) probabilities.set(key, significant(logistic(value), 6));
    else if (decision === 'rates') quantiles.set(key, quantilesAround(donors.get(key) ?? [], value));

    if (decision === 'rates') answers.delete(key);
    else if (isRate(question)) answers.set(key, logistic(value) > threshold);
    else answers.set(key, amountOf(question, value + (errors[Math.floor(errors.length / 2)] ?? 0)));
  }

  const second = Object.entries(raw.second ?? {}).filter(([key]) => !expected.has(key));
  const stated = {
    answers: Object.fromEntries(answers),
    probabilities: Object.fromEntries(probabilities),
    quantiles: quantiles.size > 0 ? Object.fromEntries(quantiles) : undefined,
    chances: raw.chances,
    second: second.length > 0 ? Object.fromEntries(second) : undefined,
    marks: raw.marks,
  };
  if (decision === 'f1') return stated;
  const dependence = dependenceOf(toldOf(target, stated));
  const drawn = drawAction(dependence, target, stated, {
    ...{ seed, repeat: 0 },
    lend(model, draw) {
      const { key } = model.question;
      return lentAmount(donors.get(key) ?? [], expected.get(key) ?? 0, dependence, model, draw);
    },
  });
  return { ...stated, answers: { ...raw.answers, ...drawn } };
}
