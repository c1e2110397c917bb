// Linked draws are made on a bell curve, where they add, and are then turned back into even ones.
import { errorFunction } from 'simple-statistics';
import type { Random } from '../base/random.js';

export const normal = (random: Random): number =>
  Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());

/** The share of normal draws that fall below a score, in [0, 1). */
export const rankOf = (score: number): number =>
  Math.max(0, Math.min((1 + errorFunction(score / Math.SQRT2)) / 2, 1 - Number.EPSILON));
