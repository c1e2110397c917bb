import { sampleCorrelation } from 'simple-statistics';
import { midRanks } from '../base/ranks.js';

/** Spearman's correlation, with ties sharing their middle rank; null where either side is constant. */
export function spearman(first: readonly number[], second: readonly number[]): number | null {
  const value = first.length < 2 ? Number.NaN : sampleCorrelation(midRanks(first), midRanks(second));
  return Number.isFinite(value) ? value : null;
}
