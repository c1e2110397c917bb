// Figures as a sentence gives them: few digits, and no notation.
import { oneLine, shorten } from '../../base/strings.js';
import type { Probe } from './probe.js';

const LONGEST_NAME = 60;

export const quoted = (name = ''): string => `“${shorten(oneLine(name), LONGEST_NAME)}”`;
export const named = ({ labels }: Probe, place = 0): string => quoted(labels[place]);
export const fieldName = ({ field, labels }: Probe): string | undefined => field && (labels[1] ?? field);

export function plain(value: number, digits = 3): string {
  if (Math.abs(value) >= 1e15) return value.toExponential(1);
  return (Number(value.toPrecision(digits)) + 0).toLocaleString('en-US', { maximumFractionDigits: 6 });
}

export const percent = (share: number): string => `${plain(100 * share, Math.abs(share) < 0.995 ? 2 : 3)}%`;
export const points = (share: number): string => `${plain(100 * share, 2)} points`;
export const correlation = (value: number): string => (Number(value.toFixed(2)) + 0).toFixed(2);

/** Such as `2.4 times too often` or `30% too often`, for a ratio over 1. */
export function excess(ratio: number, how: string): string {
  return `${ratio < 1.95 ? percent(ratio - 1) : `${plain(ratio, 2)} times`} too ${how}`;
}

/** Such as `2.4 times as much as` or `only 30% as much as`. */
export function asMuch(ratio: number, how: string): string {
  return `${ratio > 1 ? `${plain(ratio, 2)} times` : `only ${Math.round(100 * ratio)}%`} as ${how} as`;
}

export const against = (simulated: string, real: string): string => `(${simulated} against people’s ${real})`;

export function series(items: readonly string[], last: 'and' | 'or'): string {
  return items.length < 2 ? items.join('') : `${items.slice(0, -1).join(', ')} ${last} ${items.at(-1)}`;
}
