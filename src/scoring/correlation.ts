import { sampleCorrelation } from 'simple-statistics';

/** Spearman's correlation, with ties sharing their middle rank; null where either side is constant. */
export function spearman(first: readonly number[], second: readonly number[]): number | null {
  const value = first.length < 2 ? Number.NaN : sampleCorrelation(midRanks(first), midRanks(second));
  return Number.isFinite(value) ? value : null;
}

function midRanks(values: readonly number[]): number[] {
  const sorted = Float64Array.from(values).sort();
  const ranks = new Map<number, number>();
  let start = 0;
  sorted.forEach((value, place) => {
    if (value === sorted[place + 1]) return;
    ranks.set(value, (start + place) / 2);
    start = place + 1;
  });
  return values.map((value) => ranks.get(value) ?? 0);
}
