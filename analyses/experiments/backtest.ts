// How far one predictor's past effects can be believed.

import { median } from 'simple-statistics';
import { at, groupBy } from '../../src/base/collections.js';
import { significant } from '../../src/base/significant.js';
import { type Interval, inKeyOrder, MIN_CLUSTERS } from '../../src/scoring/inference.js';
import { estimatesOf } from '../../src/scoring/resample.js';
import { ceilingsOf } from './ceilings.js';
import { type Correction, fitCorrection } from './correction.js';
import { bestOf, type FigureName, figuresOf, floorsOf, sumsOf, totalOf } from './figures.js';
import type { PastEffect, PastTest } from './past.js';

export const FITS = ['size', 'screen', 'neither', 'untested'] as const;
export type Fit = (typeof FITS)[number];

/** To screen ideas, a predictor must order them at least this well, however many studies show that it is not 0. */
export const LEAST_CORRELATION = 0.3;
/** To size effects, its slope must lie here, and its error be surely under this share of that of "no effect". */
export const RIGHT_SLOPE = [0.8, 1.25] as const;
export const MOST_ERROR = 0.5;

type Figures = Record<FigureName, number | null>;

interface Savings {
  /** What a corrected forecast adds to 1 / variance, on average over tests like these. */
  addedPrecision: number | null;
  /** The real users that it stands in for, as a share of a typical past test's, and as a count. */
  savedShare: number | null;
  savedUsers: number | null;
}

export interface Tested extends Figures, Savings {
  studies: number;
  tests: number;
  effects: number;
  /** The real effects whose sign counts. */
  clearEffects: number;
  intervals: Record<FigureName, Interval | null>;
  floors: Omit<Figures, 'coverage'>;
  ceilings: Omit<Figures, 'coverage'>;
  /** With counts: how often two random halves of the real traffic pick the same winner. */
  halvesAgree: number | null;
  /** `size` holds `screen`. `untested`: too few studies, or real effects that are all noise. */
  fit: Fit;
  /** Null with too few studies. */
  correction: Correction | null;
  /** The largest prediction, either way. */
  largest: number;
}

type Measured = Omit<Tested, 'fit' | keyof Savings>;

/** Effects come in any unit, so these keep digits and not decimals. */
export const trimmed = (value: number): number => significant(value, 6);
const known = (value: number | null): number | null => (Number.isFinite(value) ? trimmed(Number(value)) : null);

function mapped<Key extends string, From, To>(values: Record<Key, From>, to: (value: From) => To): Record<Key, To> {
  return Object.fromEntries(Object.entries<From>(values).map(([key, value]) => [key, to(value)])) as Record<Key, To>;
}

export const isFit = (fit: Fit): boolean => fit === 'size' || fit === 'screen';

function fitOf({ intervals, correctedR, slope, floors, studies }: Measured): Fit {
  if (studies < MIN_CLUSTERS || !floors.rmse) return 'untested';
  const isAboveZero = (interval: Interval | null): boolean => interval !== null && interval[0] > 0;
  const orders = isAboveZero(intervals.r) && (correctedR ?? 0) >= LEAST_CORRELATION;
  if (!orders || !isAboveZero(intervals.gainShare)) return 'neither';
  const isRight = slope !== null && slope >= RIGHT_SLOPE[0] && slope <= RIGHT_SLOPE[1];
  return isRight && (intervals.relativeRmse?.[1] ?? 1) <= MOST_ERROR ? 'size' : 'screen';
}

/**
 * How large past effects were is known with no simulator, so that much precision is taken off. Otherwise a useless
 * simulator would seem to save users.
 */
function savingsOf(effects: readonly PastEffect[], fit: Fit, { correctedRmse, floors, correction }: Measured): Savings {
  if (fit === 'neither') return { addedPrecision: 0, savedShare: 0, savedUsers: 0 };
  if (!correction || !floors.rmse) return { addedPrecision: null, savedShare: null, savedUsers: null };
  // The error on held-out studies can be 0 by chance, and the correction's own cannot.
  const error = Math.max(correctedRmse ?? 0, correction.spread);
  const added = Math.max(0, 1 / error ** 2 - 1 / floors.rmse ** 2);
  const perUser = effects.flatMap(({ se, users }) => (users ? se ** 2 * users : []));
  return {
    addedPrecision: trimmed(added),
    savedShare: trimmed(added * median(effects.map(({ se }) => se ** 2))),
    savedUsers: perUser.length > 0 ? Math.floor(added * median(perUser)) : null,
  };
}

export function backtestOf(given: readonly PastTest[]): Tested {
  const studies = inKeyOrder(groupBy(given, ({ study }) => study));
  const tests = studies.flatMap(([, own]) => own);
  const effects = tests.flatMap((test) => test.effects);
  const corrections =
    studies.length < MIN_CLUSTERS
      ? undefined
      : fitCorrection(studies.map(([, own]) => own.flatMap((test) => test.effects)));
  const scored = groupBy(
    ceilingsOf(tests).map((ceiling, place) => ({ test: at(tests, place), ceiling })),
    ({ test }) => test.study,
  );
  const sums = new Map(
    [...scored].map(([study, own], place) => [
      study,
      totalOf(own.map(({ test, ceiling }) => sumsOf(test, ceiling, corrections?.without[place]))),
    ]),
  );
  const whole = totalOf([...sums.values()]);
  const estimates = estimatesOf(sums, (sample) => figuresOf(totalOf(sample)));
  const figures = {
    ...{ studies: studies.length, tests: tests.length, effects: effects.length, clearEffects: whole.clear },
    ...mapped(estimates, ({ value }) => known(value)),
    intervals: mapped(estimates, ({ interval }) => interval && ([trimmed(interval[0]), trimmed(interval[1])] as const)),
    floors: mapped(floorsOf(whole), known),
    ceilings: mapped(bestOf(whole), known),
    halvesAgree: known(whole.halves / whole.split),
    correction: corrections ? mapped(corrections.whole, trimmed) : null,
    largest: trimmed(effects.reduce((most, { predicted }) => Math.max(most, Math.abs(predicted)), 0)),
  };
  const fit = fitOf(figures);
  return { fit, ...figures, ...savingsOf(effects, fit, figures) };
}

export interface Backtest {
  /** The table's name. */
  source: string;
  /** A run in it was made on generated data. */
  synthetic: boolean;
  predictors: Record<string, Tested>;
}
