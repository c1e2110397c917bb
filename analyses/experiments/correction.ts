// How predicted effects map to true ones: true = slope × predicted + an error that may grow with the prediction.
import { at, sumBy } from '../../src/base/collections.js';
import { ALPHA, type Interval } from '../../src/scoring/inference.js';
import { studentCritical, studentTail } from '../../src/scoring/student.js';
import type { PastEffect } from './past.js';

export interface Correction {
  /** Never below 0, and drawn toward 0 where it is in doubt. */
  slope: number;
  /** The error's standard deviation is the hypotenuse of `spread` and `growth` × the prediction. */
  spread: number;
  growth: number;
  studies: number;
}

/** What is believed of one true effect. */
export interface Belief {
  effect: number;
  error: number;
  freedom: number;
}

/** One pair of sizes that the error might have. */
interface Candidate {
  spread: number;
  growth: number;
}

/** Under one candidate, the sums that a likelihood needs: each is of a product, over the variance. */
type Sums = [xx: number, xy: number, yy: number, logs: number];

const OCTAVES = 10;

/** The steps lie at fixed values, so a study that is held out moves only the far ends, which carry no weight. */
function ladder(scale: number, perOctave: number): number[] {
  const top = Math.ceil(Math.log2(scale)) + 2;
  return Array.from({ length: OCTAVES * perOctave }, (_, step) => 2 ** (top - step / perOctave));
}

function candidatesFor(effects: readonly PastEffect[]): Candidate[] {
  const size = (of: (effect: PastEffect) => number): number =>
    Math.sqrt(sumBy(effects, (effect) => of(effect) ** 2) / effects.length);
  const [real, predicted] = [size(({ real, se }) => Math.hypot(real, se)) || 1, size((each) => each.predicted)];
  const growths = predicted > 0 ? ladder(real / predicted, 2) : [0];
  return ladder(real, 4).flatMap((spread) => growths.map((growth) => ({ spread, growth })));
}

function sumsOf(effects: readonly PastEffect[], { spread, growth }: Candidate): Sums {
  const sums: Sums = [0, 0, 0, 0];
  for (const { predicted, real, se } of effects) {
    const variance = spread ** 2 + (growth * predicted) ** 2 + se ** 2;
    sums[0] += predicted ** 2 / variance;
    sums[1] += (predicted * real) / variance;
    sums[2] += real ** 2 / variance;
    sums[3] += Math.log(variance);
  }
  return sums;
}

/**
 * Means over the posterior, with flat priors. A point estimate of the error is often 0 where real tests are noisy, and
 * would claim certainty. Effects of one study share users, so all of them together count as many as there are studies.
 */
function posterior(candidates: readonly Candidate[], all: readonly Sums[], studies: number, rows: number): Correction {
  const share = studies / rows;
  const fits = candidates.map(({ spread, growth }, place) => {
    const [xx, xy, yy, logs] = at(all, place);
    const [slope, doubt] = xx > 0 ? [xy / xx, 1 / (share * xx)] : [0, 0];
    // The steps are even in the logarithm, so a flat prior weighs each by its size.
    const log = Math.log(spread * (growth || 1) * Math.sqrt(doubt || 1)) - (share * (logs + yy - slope * xy)) / 2;
    return { spread, growth: xx > 0 ? growth : 0, slope, doubt, log };
  });
  const top = Math.max(...fits.map(({ log }) => log));
  const weighed = fits.map((fit) => ({ fit, weight: Math.exp(fit.log - top) }));
  const total = sumBy(weighed, ({ weight }) => weight);
  const mean = (of: (fit: (typeof fits)[number]) => number): number =>
    sumBy(weighed, ({ fit, weight }) => weight * of(fit)) / total;
  const fitted = mean((fit) => fit.slope);
  const doubt = mean((fit) => fit.doubt + (fit.slope - fitted) ** 2);
  const slope = fitted > 0 ? Math.max(0, fitted - doubt / fitted) : 0;
  return {
    slope,
    spread: Math.sqrt(mean((fit) => fit.spread ** 2)),
    growth: Math.sqrt(mean((fit) => fit.growth ** 2) + doubt + (fitted - slope) ** 2),
    studies,
  };
}

/** The correction from all the studies, and for each study the one from all the others. */
export function fitCorrection(studies: readonly (readonly PastEffect[])[]): {
  whole: Correction;
  without: Correction[];
} {
  const effects = studies.flat();
  const candidates = candidatesFor(effects);
  const totals = candidates.map((candidate) => sumsOf(effects, candidate));
  const without = studies.map((own) => {
    const rest = candidates.map((candidate, place) => {
      const gone = sumsOf(own, candidate);
      return at(totals, place).map((sum, part) => sum - at(gone, part)) as Sums;
    });
    return posterior(candidates, rest, studies.length - 1, effects.length - own.length);
  });
  return { whole: posterior(candidates, totals, studies.length, effects.length), without };
}

/** `noise` is the standard error of the prediction itself, from the choice of simulated users. */
export function beliefOf({ slope, spread, growth, studies }: Correction, predicted: number, noise = 0): Belief {
  return {
    effect: slope * predicted,
    error: Math.hypot(spread, growth * predicted, slope * noise),
    freedom: studies - 1,
  };
}

export function intervalOf({ effect, error, freedom }: Belief): Interval {
  const reach = studentCritical(ALPHA, freedom) * error;
  return [effect - reach, effect + reach];
}

export function chanceAboveZero({ effect, error, freedom }: Belief): number {
  const tail = effect === 0 ? 0.5 : studentTail(effect / error, freedom) / 2;
  return effect > 0 ? 1 - tail : tail;
}
