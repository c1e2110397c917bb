export interface Bin {
  from: number;
  to: number;
  /** Of all the values, from 0 to 1. */
  share: number;
}

/** Even bins from `low` to `high`. The last holds `high` itself. */
export function histogramOf(values: readonly number[], low: number, high: number, bins: number): Bin[] {
  const width = (high - low) / bins;
  const counts = new Array<number>(bins).fill(0);
  for (const value of values) {
    const bin = Math.max(0, Math.min(bins - 1, Math.floor((value - low) / width + 1e-9)));
    counts[bin] = (counts[bin] ?? 0) + 1;
  }
  const edge = (bin: number): number => Number((low + bin * width).toFixed(6));
  return counts.map((count, bin) => ({ from: edge(bin), to: edge(bin + 1), share: count / (values.length || 1) }));
}
