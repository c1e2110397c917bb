import { at, sumBy } from '../../base/collections.js';
import { isObject } from '../../base/json.js';
import { QUANTILE_LEVELS } from '../../trace/questions/kind.js';
import type { ChoiceForecast } from '../choices/floor.js';

/** Skills compare only under one floor, so any change to its model needs a new version. */
export const FLOOR_VERSION = 1;

const slicesOf = (count: number): number[] => Array.from({ length: count }, (_, slice) => (slice + 0.5) / count);

/** The middles of 15 equal slices of a distribution. They include 10, 50 and 90%. */
export const FLOOR_LEVELS = slicesOf(15);

/** What the floor expects of one question. Amounts are on the scale that `toScale` gives. */
export interface Expectation {
  chance?: number;
  /** At `FLOOR_LEVELS`. */
  quantiles?: number[];
  /** How far the user's own past lies above everyone's. Absent where they have none. */
  past?: number;
}

export interface FloorForecast {
  version: number;
  questions: Record<string, Expectation>;
  choices?: Record<string, ChoiceForecast>;
}

export function isExpectation(value: unknown): boolean {
  if (!isObject(value)) return false;
  const { chance = 0, past = 0, quantiles = [0] } = value;
  return Array.isArray(quantiles) && quantiles.length > 0 && [chance, past, ...quantiles].every(Number.isFinite);
}

/** Twice the mean pinball loss. A lone value's is its absolute error, and that of evenly spread levels is the CRPS. */
export function quantileLoss(quantiles: readonly number[], levels: readonly number[], truth: number): number {
  const pinball = (quantile: number, place: number): number =>
    (truth - quantile) * (at(levels, place) - Number(truth < quantile));
  return (2 * sumBy(quantiles.map(pinball), Number)) / quantiles.length;
}

/** Brier's score of a chance, or the CRPS of quantiles. */
export function floorLoss({ chance, quantiles }: Expectation, truth: number): number | undefined {
  if (chance !== undefined) return (chance - truth) ** 2;
  return quantiles && quantileLoss(quantiles, slicesOf(quantiles.length), truth);
}

/** The loss of just those quantiles that a simulator states. */
export function floorQuantileLoss({ quantiles }: Expectation, truth: number): number | undefined {
  const stated = quantiles && QUANTILE_LEVELS.map((level) => at(quantiles, Math.floor(level * quantiles.length)));
  return stated && quantileLoss(stated, QUANTILE_LEVELS, truth);
}
