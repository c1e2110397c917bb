import { remembered } from '../../base/collections.js';
import { solved } from '../../scoring/solved.js';
import { logistic } from '../../trace/scale.js';

/** One event as a regression sees it. */
export interface Inputs {
  /** What is expected before anything is learnt. */
  offset: number;
  values: Float32Array;
  /** The numbers of the terms that the scene has. Each term has an effect of its own. */
  terms: readonly number[];
}

export interface Weights {
  values: Float64Array;
  terms: readonly number[];
}

export interface Regression {
  /** Gives what it expected before it saw the outcome. */
  learn(inputs: Inputs, outcome: number, user: string | undefined): number;
  /** Ends a batch. Later events leave the weights that it gives alone. */
  settle(): Weights;
}

/** How unsure a term's effect is at first. */
const TERM_VARIANCE = { logistic: 0.025, linear: 0.02 };
/** How a user's own recent error is told: one over its expected variance, and the weight that each event keeps. */
const USER = { stiffness: 2, fade: 0.95 };

const noLeaning = () => ({ error: 0, precision: 0 });

export function expectedOf({ offset, values, terms }: Inputs, weights: Weights | undefined): number {
  if (!weights) return offset;
  let total = offset;
  for (let i = 0; i < values.length; i++) total += (values[i] as number) * (weights.values[i] as number);
  for (const term of terms) total += weights.terms[term] ?? 0;
  return total;
}

/**
 * Bayesian regression that meets each event once. Many of the values say nearly the same thing, so their weights move
 * together, by a Newton step for each batch. Terms are many, so each moves alone, as in a Kalman filter.
 */
export function createRegression(link: 'logistic' | 'linear', variances: readonly number[]): Regression {
  const size = variances.length;
  const curvature = new Float64Array(size * size);
  for (const [i, variance] of variances.entries()) curvature[i * size + i] = 1 / variance;
  const pull = new Float64Array(size);
  const weights = { values: new Float64Array(size), terms: [] as number[] };
  const termVariances: number[] = [];
  const leanings = new Map<string, { error: number; precision: number }>();
  const errors = { count: 1, squares: 1 };

  function moveTerms(terms: readonly number[], error: number, precision: number): void {
    let doubt = 1;
    for (const term of terms) {
      while (termVariances.length <= term) {
        termVariances.push(TERM_VARIANCE[link]);
        weights.terms.push(0);
      }
      doubt += precision * (termVariances[term] as number);
    }
    for (const term of terms) {
      const variance = termVariances[term] as number;
      weights.terms[term] = (weights.terms[term] as number) + (error * variance) / doubt;
      termVariances[term] = variance * (1 - (precision * variance) / doubt);
    }
  }

  return {
    learn(inputs, outcome, user) {
      const { values } = inputs;
      const expected = expectedOf(inputs, weights);
      const mean = link === 'linear' ? expected : logistic(expected);
      const precision = link === 'linear' ? errors.count / errors.squares : mean * (1 - mean);
      const error = (outcome - mean) * (link === 'linear' ? precision : 1);
      errors.count += 1;
      errors.squares += (outcome - mean) ** 2;
      for (let i = 0; i < size; i++) {
        const value = values[i] as number;
        if (value === 0) continue;
        pull[i] = (pull[i] as number) + error * value;
        const share = precision * value;
        for (let j = 0, place = i * size; j <= i; j++, place++)
          curvature[place] = (curvature[place] as number) + share * (values[j] as number);
      }
      // Terms move at once, so in one user's burst of events they would learn that user. They get what is left of the error.
      const own = user === undefined ? noLeaning() : remembered(leanings, user, noLeaning);
      moveTerms(inputs.terms, error - (precision * own.error) / (own.precision + USER.stiffness), precision);
      own.error = USER.fade * own.error + error;
      own.precision = USER.fade * own.precision + precision;
      return expected;
    },
    settle() {
      const step = solved(curvature, pull);
      pull.fill(0);
      weights.values = weights.values.map((weight, i) => weight + (step[i] as number));
      return { values: weights.values, terms: weights.terms.slice() };
    },
  };
}
