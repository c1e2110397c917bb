// What a track record makes of a new prediction, alone or with a small real test.
import type { Interval } from '../../src/scoring/inference.js';
import { studentTail } from '../../src/scoring/student.js';
import { type Fit, isFit, trimmed } from './backtest.js';
import { type Belief, beliefOf, type Correction, chanceAboveZero, intervalOf } from './correction.js';

/** One predictor's part of a track record. */
export interface Standing {
  name: string;
  /** The table of past experiments. */
  source: string;
  fit: Fit;
  correction: Correction;
  addedPrecision: number;
  largest: number;
  lowerIsBetter: boolean;
  /** For a run's: the questions whose effects it was tested on. */
  questions?: readonly string[];
}

export interface Predicted {
  effect: number;
  /** From the choice of simulated users. */
  standardError?: number | null;
  lowerIsBetter: boolean;
}

interface Believed {
  effect: number;
  interval: Interval;
  /** That the arm truly beats its control. */
  chanceBetter: number;
}

/** Of the true effect. Its interval holds the simulator's past error. */
export interface EffectForecast extends Believed {
  /** The prediction is larger than any in the record, which so says little of it. */
  beyondRecord: boolean;
}

export interface RealTest {
  effect: number;
  error: number;
  users?: number;
  /** Its error with no help from simulated users, where that is larger. */
  aloneError?: number;
}

export interface Combined extends Believed {
  /** Why the forecast was left out, and the figure is the real test's own. */
  unused?: 'unfit' | 'contradicted';
  /** The further real users that would be as precise with no simulator, as a share of the test's and as a count. */
  savedShare: number;
  savedUsers: number | null;
}

/** A real test that is this unlikely under a forecast shows that the record does not hold here. */
const CONTRADICTED_P = 0.001;
/** A real test's error is taken as known. */
const NORMAL = 1e4;

function believed(belief: Belief, lowerIsBetter: boolean): Believed {
  const [low, high] = intervalOf(belief);
  const above = chanceAboveZero(belief);
  return {
    effect: trimmed(belief.effect),
    interval: [trimmed(low), trimmed(high)],
    chanceBetter: trimmed(lowerIsBetter ? 1 - above : above),
  };
}

const priorOf = ({ correction }: Standing, { effect, standardError }: Predicted): Belief =>
  beliefOf(correction, effect, standardError ?? 0);

export function forecastOf(standing: Standing, predicted: Predicted): EffectForecast {
  return {
    ...believed(priorOf(standing, predicted), predicted.lowerIsBetter),
    beyondRecord: trimmed(Math.abs(predicted.effect)) > standing.largest,
  };
}

/** Weighs the corrected forecast and the real test by their precision. */
export function combine(standing: Standing, predicted: Predicted, real: RealTest): Combined {
  const prior = priorOf(standing, predicted);
  const surprise = studentTail((real.effect - prior.effect) / Math.hypot(prior.error, real.error), prior.freedom);
  const unused = !isFit(standing.fit) ? 'unfit' : surprise < CONTRADICTED_P ? 'contradicted' : undefined;
  const trust = unused ? 0 : real.error ** 2 / (real.error ** 2 + prior.error ** 2);
  const joined = {
    effect: trust * prior.effect + (1 - trust) * real.effect,
    error: real.error * Math.sqrt(1 - trust),
    freedom: trust ? Math.min(NORMAL, prior.freedom / trust ** 2) : NORMAL,
  };
  const alone = (real.aloneError ?? real.error) ** 2;
  const saved = Math.max(0, alone / real.error ** 2 - 1) + (unused ? 0 : alone * standing.addedPrecision);
  return {
    ...believed(joined, predicted.lowerIsBetter),
    unused,
    savedShare: trimmed(saved),
    savedUsers: saved === 0 ? 0 : real.users === undefined ? null : Math.floor(saved * real.users),
  };
}

export interface ForecastRow {
  test?: string;
  arm: string;
  question?: string;
  /** The simulator's own figure. */
  predicted: number;
  forecast: EffectForecast;
  /** With a real test of the same arm. */
  real?: { effect: number; interval: Interval; users?: number };
  combined?: Combined;
}

export interface Forecasts {
  record: Standing;
  synthetic: boolean;
  forecasts: ForecastRow[];
}

/** `shown` is the real test as the reader knows it, where `real` has had help. */
export function forecastRow(
  standing: Standing,
  names: Pick<ForecastRow, 'test' | 'arm' | 'question'>,
  predicted: Predicted,
  real?: RealTest,
  shown?: ForecastRow['real'],
): ForecastRow {
  const row = { ...names, predicted: predicted.effect, forecast: forecastOf(standing, predicted) };
  if (!real) return row;
  const { effect, interval } = believed({ ...real, freedom: NORMAL }, false);
  return {
    ...row,
    real: shown ?? { effect, interval, users: real.users },
    combined: combine(standing, predicted, real),
  };
}
