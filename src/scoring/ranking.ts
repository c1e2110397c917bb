import { at, groupBy } from '../base/collections.js';
import type { Row } from './grade.js';
import { inKeyOrder } from './inference.js';
import { jackknifed, type Measure, meanOf } from './measure.js';

/** Where a simulator gives no probability, its answer stands in as 1 or 0. */
export function chanceOf(row: Row): number {
  return row.probability ?? row.answer;
}

function byChance(rows: readonly Row[]): Row[] {
  const chances = Float64Array.from(rows, chanceOf);
  const order = [...rows.keys()].sort((a, b) => (chances[a] ?? 0) - (chances[b] ?? 0));
  return order.map((place) => at(rows, place));
}

/** Visits each stretch of sorted rows that share a probability, with its weight of real yeses and of real noes. */
function eachTie(sorted: readonly Row[], visit: (yes: number, no: number, start: number, end: number) => void): void {
  let [start, yes, no] = [0, 0, 0];
  sorted.forEach((row, place) => {
    yes += row.weight * row.truth;
    no += row.weight * (1 - row.truth);
    const next = sorted[place + 1];
    if (next && chanceOf(next) === chanceOf(row)) return;
    visit(yes, no, start, place + 1);
    [start, yes, no] = [place + 1, 0, 0];
  });
}

/** The weight of all pairs of a real yes and a real no (`bottom`), and of those ranked rightly. A tie counts half. */
function pairsOf(sorted: readonly Row[]): { top: number; bottom: number; yes: number; no: number } {
  const sums = { top: 0, yes: 0, no: 0 };
  eachTie(sorted, (yes, no) => {
    sums.top += yes * (sums.no + no / 2);
    sums.yes += yes;
    sums.no += no;
  });
  return { ...sums, bottom: sums.yes * sums.no };
}

/** Over everyone's rows together; null where the truths are all alike. */
export function auc(rows: readonly Row[]): Measure | null {
  const sorted = byChance(rows);
  const all = pairsOf(sorted);
  const right = new Map<string, number>();
  let [yesAbove, noBelow] = [all.yes, 0];
  eachTie(sorted, (yes, no, start, end) => {
    yesAbove -= yes;
    for (let place = start; place < end; place++) {
      const { user, weight, truth } = at(sorted, place);
      right.set(user, (right.get(user) ?? 0) + weight * (truth ? noBelow + no / 2 : yesAbove + yes / 2));
    }
    noBelow += no;
  });
  // A user's leaving takes every pair that they are in. One within the user was counted from both of its ends.
  const parts = inKeyOrder(groupBy(sorted, ({ user }) => user)).map(([user, own]) => {
    const { top, bottom, yes, no } = pairsOf(own);
    return [user, { top: (right.get(user) ?? 0) - top, bottom: yes * all.no + no * all.yes - bottom }] as const;
  });
  return jackknifed(all, parts, { max: 1 });
}

/** The mean of each user's own AUC, over users with both outcomes. Spotting heavy users earns nothing here. */
export function userAuc(rows: readonly Row[]): Measure | null {
  const users = [...groupBy(rows, ({ user }) => user)]
    .map(([id, own]) => ({ id, ...pairsOf(byChance(own)) }))
    .filter(({ bottom }) => bottom > 0);
  return meanOf(users, { cluster: ({ id }) => id, value: ({ top, bottom }) => top / bottom, max: 1 });
}

/** Null with no real yes. */
export function averagePrecision(rows: readonly Row[]): number | null {
  let [found, taken, area] = [0, 0, 0];
  eachTie(byChance(rows).reverse(), (yes, no) => {
    found += yes;
    taken += yes + no;
    area += (yes * found) / taken;
  });
  return found > 0 ? area / found : null;
}
