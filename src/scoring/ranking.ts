import { remembered, sumBy } from '../base/collections.js';
import { grouped, type List, readerOf, reversed, sortedBy } from '../base/lists.js';
import type { Row } from './grade.js';
import { inKeyOrder } from './inference.js';
import { deferred, jackknifed, type Measure, meanOf } from './measure.js';

/** Where a simulator gives no probability, its answer stands in as 1 or 0. */
export function chanceOf(row: Row): number {
  return row.probability ?? row.answer;
}

const inChanceOrder = new WeakMap<List<Row>, List<Row>>();

/** Three metrics read one question's rows in this order, and sorting is most of their work. */
function byChance(rows: List<Row>): List<Row> {
  return remembered(inChanceOrder, rows, () => sortedBy(rows, chanceOf));
}

/** Visits each stretch of sorted rows that share a probability, with its weight of real yeses and of real noes. */
function eachTie(sorted: List<Row>, visit: (yes: number, no: number, start: number, end: number) => void): void {
  let [start, end, yes, no, chance] = [0, 0, 0, 0, 0];
  for (const row of sorted) {
    if (end > start && chanceOf(row) !== chance) {
      visit(yes, no, start, end);
      [start, yes, no] = [end, 0, 0];
    }
    chance = chanceOf(row);
    yes += row.weight * row.truth;
    no += row.weight * (1 - row.truth);
    end += 1;
  }
  if (end > start) visit(yes, no, start, end);
}

type Pairs = Record<'top' | 'bottom' | 'yes' | 'no', number>;

/** The weight of all pairs of a real yes and a real no (`bottom`), and of those ranked rightly. A tie counts half. */
function pairsOf(sorted: List<Row>): Pairs {
  const sums = { top: 0, yes: 0, no: 0 };
  eachTie(sorted, (yes, no) => {
    sums.top += yes * (sums.no + no / 2);
    sums.yes += yes;
    sums.no += no;
  });
  return { top: sums.top, bottom: sums.yes * sums.no, yes: sums.yes, no: sums.no };
}

/** Over everyone's rows together; null where the truths are all alike. */
export function auc(rows: List<Row>): Measure | null {
  const sorted = byChance(rows);
  const all = pairsOf(sorted);
  return all.bottom ? deferred(all.top / all.bottom, () => jackknifedAuc(sorted, all)?.terms) : null;
}

function jackknifedAuc(sorted: List<Row>, all: Pairs): Measure | null {
  const rowAt = readerOf(sorted);
  const right = new Map<string, number>();
  let [yesAbove, noBelow] = [all.yes, 0];
  eachTie(sorted, (yes, no, start, end) => {
    yesAbove -= yes;
    for (let place = start; place < end; place++) {
      const { user, weight, truth } = rowAt(place);
      right.set(user, (right.get(user) ?? 0) + weight * (truth ? noBelow + no / 2 : yesAbove + yes / 2));
    }
    noBelow += no;
  });
  // A user's leaving takes every pair that they are in. One within the user was counted from both of its ends.
  const parts = inKeyOrder(grouped(sorted, ({ user }) => user)).map(([user, own]) => {
    const { top, bottom, yes, no } = pairsOf(own);
    return [user, { top: (right.get(user) ?? 0) - top, bottom: yes * all.no + no * all.yes - bottom }] as const;
  });
  // With a dozen yeses the jackknife misses the kind that did not turn up, so one more of each outcome is allowed for.
  // That fades as 1 / n, and toward an AUC of 0 or 1, where Wilson's interval does the same work.
  const share = (truth: number, total: number): number =>
    sumBy(sorted, (row) => (row.truth === truth ? (row.weight / total) ** 2 : 0));
  const ranks = chanceOf(rowAt(0)) < chanceOf(rowAt(sorted.length - 1));
  const toEnd = Math.min(all.top, all.bottom - all.top) / all.bottom;
  const unseen = ranks ? toEnd * Math.hypot(share(1, all.yes), share(0, all.no)) : 0;
  return jackknifed(all, parts, { max: 1, unseen });
}

/** The mean of each user's own AUC, over users with both outcomes. Spotting heavy users earns nothing here. */
export function userAuc(rows: List<Row>): Measure | null {
  const users = [...grouped(byChance(rows), ({ user }) => user)]
    .map(([id, own]) => ({ id, ...pairsOf(own) }))
    .filter(({ bottom }) => bottom > 0);
  return meanOf(users, { cluster: ({ id }) => id, value: ({ top, bottom }) => top / bottom, max: 1 });
}

/** Null with no real yes. */
export function averagePrecision(rows: List<Row>): number | null {
  let [found, taken, area] = [0, 0, 0];
  eachTie(reversed(byChance(rows)), (yes, no) => {
    found += yes;
    taken += yes + no;
    area += (yes * found) / taken;
  });
  return found > 0 ? area / found : null;
}
