import { at, sumBy } from '../../src/base/collections.js';
import { changed, joined, type List, sortedBy } from '../../src/base/lists.js';
import type { Interval } from '../../src/scoring/inference.js';
import { estimateOf } from '../../src/scoring/resample.js';
import { bySide, type Column, type Entry, type Side } from './columns.js';
import { type Gap, gapsOf } from './gap.js';
import type { Views } from './views.js';

/** A number question, such as a watch time. `real` and `simulated` are means. */
export interface Amounts extends Gap {
  unit?: string;
  /** Wasserstein's, in the question's unit: how far an answer must move, on average, to make the two distributions one. */
  distance: number | null;
  interval: Interval | null;
  /** At each of `PERCENTILES`. */
  percentiles: Record<Side, number[]>;
}

export const PERCENTILES = Array.from({ length: 19 }, (_, step) => 5 * (step + 1));

const MOST_CELLS = 64;
const DRAWS = 400;

/** By question. */
export function amountsOf(columns: readonly Column[], views: Views): Record<string, Amounts> {
  const entries = new Map(columns.map(({ question, users }) => [question.key, joined([...users.values()])]));
  const gaps = gapsOf(entries);
  return Object.fromEntries(
    columns.flatMap(({ question, users }) => {
      const gap = gaps.get(question.key);
      const all = entries.get(question.key);
      if (!gap || !all) return [];
      const cuts = cutsOf(all);
      const areas = new Map([...users].map(([user, own]) => [user, areasOf([...own], cuts)]));
      const { value: distance, interval } = estimateOf(areas, distanceOf, DRAWS);
      const percentiles = bySide((side) => percentilesOf(all, side));
      const finding = views.level([question.key], gap.difference);
      return [
        [
          question.key,
          { unit: 'unit' in question ? question.unit : undefined, ...gap, finding, distance, interval, percentiles },
        ],
      ];
    }),
  );
}

function percentilesOf(entries: List<Entry>, side: Side): number[] {
  const total = sumBy(entries, ({ weight }) => weight);
  const found: number[] = [];
  let below = 0;
  for (const entry of sortedBy(entries, (each) => each[side])) {
    below += entry.weight;
    while ((PERCENTILES[found.length] ?? Number.POSITIVE_INFINITY) <= (100 * below) / total) found.push(entry[side]);
  }
  return found;
}

/** Every value where there are few. Otherwise even steps of rank, with finer ones in a long upper tail. */
function cutsOf(entries: List<Entry>): number[] {
  const values = [
    ...Float64Array.from(
      new Set(joined([changed(entries, ({ real }) => real), changed(entries, ({ simulated }) => simulated)])),
    ).sort(),
  ];
  if (values.length <= MOST_CELLS) return values;
  const rank = (cell: number): number => Math.round((values.length - 1) * (1 - (1 - cell / MOST_CELLS) ** 2));
  return Array.from({ length: MOST_CELLS + 1 }, (_, cell) => at(values, rank(cell)));
}

/**
 * The distance is the area between the two cumulative curves. One user's signed share of it, cell by cell, can be
 * added to another's, so that a resample sorts nothing. The sum is exact unless the curves cross inside a cell.
 */
function areasOf(entries: List<Entry>, cuts: readonly number[]): { weight: number; areas: Float64Array } {
  const areas = Float64Array.from(cuts.slice(1), (high, cell) => {
    const low = at(cuts, cell);
    const within = (value: number): number => Math.min(high, Math.max(low, value));
    return sumBy(entries, ({ weight, real, simulated }) => weight * (within(simulated) - within(real)));
  });
  return { weight: sumBy(entries, ({ weight }) => weight), areas };
}

function distanceOf(users: readonly { weight: number; areas: Float64Array }[]): number {
  const totals = new Float64Array(users[0]?.areas.length ?? 0);
  for (const { areas } of users) {
    for (let cell = 0; cell < totals.length; cell++) totals[cell] = (totals[cell] ?? 0) + (areas[cell] ?? 0);
  }
  return sumBy(totals, Math.abs) / sumBy(users, ({ weight }) => weight);
}
