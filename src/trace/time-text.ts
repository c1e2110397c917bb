import type { Moment } from './event.js';

/** A moment in UTC, as `2025-09-01` or `2025-09-01 08:30:00`, however its source wrote it. */
export function plainTime({ time, precision }: Pick<Moment, 'time' | 'precision'>): string {
  const text = new Date(time).toISOString();
  return precision === 'day' ? text.slice(0, 10) : `${text.slice(0, 10)} ${text.slice(11, 19)}`;
}
