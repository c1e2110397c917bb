import type { Interval } from './inference.js';

/** As the authors' Python rounds: an exact half goes to the even digit. */
export function rounded(value: number, digits?: number): number;
export function rounded(value: number | null | undefined, digits?: number): number | null;
export function rounded(value: number | null | undefined, digits = 2): number | null {
  if (value === null || value === undefined) return null;
  const isExactHalf = Math.abs(value * 2 ** (digits + 1)) % 2 === 1;
  if (isExactHalf) return (2 * Math.round((value * 10 ** digits) / 2)) / 10 ** digits + 0;
  return Number(value.toFixed(digits)) + 0;
}

export function roundedInterval(interval: Interval | null, digits = 2): Interval | null {
  return interval && [rounded(interval[0], digits), rounded(interval[1], digits)];
}
