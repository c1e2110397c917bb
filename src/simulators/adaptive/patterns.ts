import { at, sumBy } from '../../base/collections.js';
import type { Random } from '../../base/random.js';
import type { Event } from '../../trace/event.js';
import type { Question } from '../../trace/taxonomy.js';

/** The places, among a scenario's flags, of those that were yes in one event. */
export type Pattern = readonly number[];

/** How often a pattern was seen, and how often it would have been, were the flags independent given their chances. */
export interface Sighting {
  pattern: Pattern;
  seen: number;
  expected: number;
}

/** A chance for each pattern. The flags in `apart` are in none, and are drawn by themselves. */
export interface Joint {
  patterns: readonly Pattern[];
  shares: Float64Array;
  /** For each flag, the chance that a draw has it. */
  chances: readonly number[];
  apart: readonly number[];
}

/** With fewer events than this, a pattern that was never seen may still be possible. */
const FEW_EVENTS = 40;
const LEAST_EXPECTED = 1e-100;
const MOST_ROUNDS = 60;
const SETTLED = 1e-3;

export function patternOf({ outcomes }: Pick<Event, 'outcomes'>, flags: readonly Question[]): Pattern {
  const pattern: number[] = [];
  for (let place = 0; place < flags.length; place++) if (outcomes[at(flags, place).key] === 1) pattern.push(place);
  return pattern;
}

/** The chance of no flag, were they independent, and then the odds of each. */
export const oddsOf = (chances: readonly number[]): number[] => [
  chances.reduce((product, chance) => product * (1 - chance), 1),
  ...chances.map((chance) => chance / (1 - chance)),
];

/** The chance of a pattern, by the odds that stand at `start`. */
export function chanceBy(odds: readonly number[], pattern: Pattern, start = 0): number {
  let chance = odds[start] as number;
  for (const flag of pattern) chance *= odds[start + 1 + flag] as number;
  return chance;
}

/** Iterative proportional fitting. Where no mix of the patterns has the chances, the last in `order` keep theirs. */
function fit(shares: Float64Array, holders: readonly number[][], chances: readonly number[], order: number[]): void {
  for (let round = 0, moved = 1; round < MOST_ROUNDS && moved > SETTLED; round++) {
    moved = 0;
    for (const flag of order) {
      let [total, yes] = [0, 0];
      for (const share of shares) total += share;
      for (const place of at(holders, flag)) yes += shares[place] as number;
      const factor = ((total - yes) * at(chances, flag)) / (yes * (1 - at(chances, flag)));
      if (!(factor > 0 && factor < Number.POSITIVE_INFINITY)) continue;
      for (const place of at(holders, flag)) shares[place] = (shares[place] as number) * factor;
      moved = Math.max(moved, Math.abs(factor - 1));
    }
    const total = sumBy(shares, (share) => share);
    for (let place = 0; place < shares.length; place++) shares[place] = (shares[place] as number) / total;
  }
}

/**
 * Weighs the patterns that real events had, so that each flag gets its chance. No other pattern is drawn, so a funnel
 * stays a funnel. A flag that is not asked has the chance 0.
 */
export function jointOf(sightings: readonly Sighting[], wanted: readonly number[]): Joint {
  const possible = sightings.filter(({ pattern }) => pattern.every((flag) => at(wanted, flag) > 0));
  const events = sumBy(possible, ({ seen }) => seen);
  const counts = wanted.map(() => 0);
  for (const { pattern, seen } of possible) for (const flag of pattern) counts[flag] = at(counts, flag) + seen;
  const varies = (flag: number): boolean => at(counts, flag) > 0 && at(counts, flag) < events;
  const flags = [...wanted.keys()].filter(varies);

  const odds = oddsOf(wanted);
  const weighed = possible.flatMap(({ pattern: whole, seen, expected }) => {
    const pattern = whole.filter(varies);
    const flipped = (events < FEW_EVENTS ? flags : []).map((flag) => ({
      pattern: pattern.includes(flag) ? pattern.filter((each) => each !== flag) : [...pattern, flag],
      lift: 1 / events ** 2,
    }));
    return [{ pattern, lift: seen / Math.max(expected, LEAST_EXPECTED) }, ...flipped];
  });
  weighed.sort((a, b) => a.pattern.length - b.pattern.length);
  const patterns = weighed.map(({ pattern }) => pattern);
  const shares = Float64Array.from(weighed, ({ pattern, lift }) => lift * chanceBy(odds, pattern));
  const holders = wanted.map((): number[] => []);
  for (const [place, pattern] of patterns.entries()) for (const flag of pattern) at(holders, flag).push(place);
  const rarestFirst = flags.toSorted((a, b) => at(counts, a) - at(counts, b));
  fit(shares, holders, wanted, rarestFirst);
  return {
    patterns,
    shares,
    chances: wanted.map((chance, flag) => (varies(flag) ? sumBy(at(holders, flag), (i) => at(shares, i)) : chance)),
    apart: [...wanted.keys()].filter((flag) => !varies(flag)),
  };
}

/** `luck` is from 0 to 1, and the more of it, the more flags. */
export function drawPattern({ patterns, shares, chances, apart }: Joint, luck: number, random: Random): Pattern {
  let left = luck;
  const place = shares.findIndex((share) => {
    left -= share;
    return left < 0;
  });
  return [...(patterns.at(place) ?? []), ...apart.filter((flag) => random() < at(chances, flag))].sort((a, b) => a - b);
}
