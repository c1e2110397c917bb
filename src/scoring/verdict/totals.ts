import { at, sumBy } from '../../base/collections.js';
import type { Measure } from '../measure.js';
import { ratioOf, withInterval } from '../measure.js';
import { choices } from './choices.js';
import { patterns } from './patterns.js';
import { people } from './people.js';
import { type Check, type CheckOptions, type Probe, readingOf } from './probe.js';
import { rates } from './rates.js';
import { response } from './response.js';
import { type Series, tableOf } from './series.js';

/** The registry of checks, in the order of the card. */
export const CHECKS = { rates, patterns, people, response, choices } satisfies Record<string, Check>;
export type CheckName = keyof typeof CHECKS;
export const CHECK_NAMES = Object.keys(CHECKS) as CheckName[];

/** All that a verdict rests on, as JSON: numbers by user, and the names of questions and fields. */
export interface Totals {
  version: 1;
  users: readonly string[];
  checks: Partial<Record<CheckName, Probe[]>>;
}

export function totalsOf(
  series: readonly Series[],
  { checks = CHECK_NAMES, ...options }: CheckOptions & { checks?: readonly CheckName[] } = {},
): Totals {
  const table = tableOf(series);
  const probes = checks.map((name) => [name, CHECKS[name].probes(table, options)]);
  return { version: 1, users: table.users, checks: Object.fromEntries(probes) };
}

/**
 * One check's mean squared gap, in margins: 0 for a perfect simulator, and 1 where every gap is just large enough to
 * matter. Sampling noise is taken out, so it can fall below 0, and neither few users nor answers that never vary help.
 */
export function gapSize({ users, checks }: Totals, check: CheckName): Measure | null {
  return gapIn(checks[check] ?? [], users);
}

export function gapIn(all: readonly Probe[], users: readonly string[]): Measure | null {
  const probes = all.filter((probe) => probe.users.length > 1);
  // Only a simulator that skips has those probes, and they must not thin out its other gaps.
  const mass = sumBy(probes, (probe) => (probe.form === 'skipped' ? 0 : probe.mass));
  if (mass === 0) return null;
  const moves = new Map<string, number>();
  let value = 0;
  for (const probe of probes) {
    const { gap, shifts } = readingOf(probe);
    const sizeOf = (each: number): number =>
      (probe.mass / mass) * (probe.isError ? -each / probe.margin : (each / probe.margin) ** 2);
    value += sizeOf(gap) - (probe.isError ? 0 : sumBy(shifts, sizeOf));
    shifts.forEach((shift, place) => {
      const user = at(users, at(probe.users, place));
      moves.set(user, (moves.get(user) ?? 0) + sizeOf(gap + shift) - sizeOf(gap));
    });
  }
  return { value, terms: [{ factor: 1, ratio: { value, shifts: moves, support: moves.size, unseen: 0 } }] };
}

/** 100 for a perfect simulator, and 0 for one that treats everyone alike. Null unless real users are shown to differ. */
export function personMatch({ users, checks }: Totals): Measure | null {
  const probe = checks.people?.find(({ form }) => form === 'match');
  if (!probe) return null;
  const ratio = (top: readonly number[], bottom: readonly number[]): Measure | null =>
    ratioOf(probe.users.keys(), {
      cluster: (place) => at(users, at(probe.users, place)),
      top: (place) => 100 * at(top, place),
      bottom: (place) => at(bottom, place),
    });
  const [lowest = 0] = withInterval(ratio(probe.real, probe.weights)).interval ?? [];
  return lowest > 0 ? ratio(probe.simulated, probe.real) : null;
}
