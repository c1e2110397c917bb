/** Ranks from 1. Ties share their mean. */
export function midRanks(values: readonly number[]): number[] {
  const sorted = Float64Array.from(values).sort();
  const ranks = new Map<number, number>();
  let start = 0;
  sorted.forEach((value, place) => {
    if (value === sorted[place + 1]) return;
    ranks.set(value, (start + place) / 2 + 1);
    start = place + 1;
  });
  return values.map((value) => ranks.get(value) ?? 0);
}
