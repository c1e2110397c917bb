import { remembered } from '../base/collections.js';
import { type Moment, PRECISION_MS } from './event.js';

const twoDigits = (value: number): string => (value < 10 ? `0${value}` : String(value));

// Formatting a date is slow, and a log has few.
const dates = new Map<number, string>();

/** A moment in UTC, as `2025-09-01` or `2025-09-01 08:30:00`, however its source wrote it. */
export function plainTime({ time, precision }: Pick<Moment, 'time' | 'precision'>): string {
  const day = Math.floor(time / PRECISION_MS.day);
  const date = dates.get(day) ?? remembered(dates, day, () => new Date(time).toISOString().slice(0, 10));
  if (precision === 'day') return date;
  const second = Math.floor((time - day * PRECISION_MS.day) / 1000);
  return `${date} ${twoDigits(Math.floor(second / 3600))}:${twoDigits(Math.floor(second / 60) % 60)}:${twoDigits(second % 60)}`;
}
