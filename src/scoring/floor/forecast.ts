import { sumBy } from '../../base/collections.js';
import { isObject } from '../../base/json.js';
import type { ChoiceForecast } from '../choices/floor.js';

/** Skills compare only under one floor, so any change to its model needs a new version. */
export const FLOOR_VERSION = 1;

/** The middles of 15 equal slices of a distribution. They include 10, 50 and 90%. */
export const FLOOR_LEVELS = Array.from({ length: 15 }, (_, slice) => (slice + 0.5) / 15);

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

/** Brier's score of a chance, or the CRPS of quantiles. */
export function floorLoss({ chance, quantiles }: Expectation, truth: number): number | undefined {
  if (chance !== undefined) return (chance - truth) ** 2;
  if (!quantiles) return undefined;
  const pinball = (quantile: number, slice: number): number =>
    (truth - quantile) * ((slice + 0.5) / quantiles.length - Number(truth < quantile));
  return (2 * sumBy(quantiles.map(pinball), Number)) / quantiles.length;
}
