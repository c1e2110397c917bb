import { groupBy, remembered, sumBy } from '../base/collections.js';
import type { Row } from './grade.js';
import { inKeyOrder } from './inference.js';
import { jackknifed, type Measure, meanOf } from './measure.js';

/** Where a simulator gives no probability, its answer stands in as 1 or 0. */
export function chanceOf(row: Row): number {
  return row.probability ?? row.answer;
}

/** Rows that share one probability, with their weight on each side of the truth. */
interface Level {
  rows: Row[];
  yes: number;
  no: number;
}

/** From the least likely to the most. */
function levelsOf(rows: readonly Row[]): Level[] {
  return [...groupBy(rows, chanceOf)].sort(([a], [b]) => a - b).map(([, tied]) => ({ rows: tied, ...sidesOf(tied) }));
}

function sidesOf(rows: readonly Row[]): { yes: number; no: number } {
  return {
    yes: sumBy(rows, ({ weight, truth }) => weight * truth),
    no: sumBy(rows, ({ weight, truth }) => weight * (1 - truth)),
  };
}

/** The weight of all pairs of a real yes and a real no, and of those ranked rightly. A tie counts half. */
function pairsOf(levels: readonly Level[]): { top: number; bottom: number } {
  let [right, yes, no] = [0, 0, 0];
  for (const level of levels) {
    right += level.yes * (no + level.no / 2);
    yes += level.yes;
    no += level.no;
  }
  return { top: right, bottom: yes * no };
}

/** Over everyone's rows together; null where the truths are all alike. */
export function auc(rows: readonly Row[]): Measure | null {
  const levels = levelsOf(rows);
  const all = sidesOf(rows);
  const touched = new Map<string, { top: number; bottom: number; rows: Row[] }>();
  let [yesAbove, noBelow] = [all.yes, 0];
  for (const level of levels) {
    yesAbove -= level.yes;
    for (const row of level.rows) {
      const user = remembered(touched, row.user, () => ({ top: 0, bottom: 0, rows: [] }));
      user.top += row.weight * (row.truth ? noBelow + level.no / 2 : yesAbove + level.yes / 2);
      user.bottom += row.weight * (row.truth ? all.no : all.yes);
      user.rows.push(row);
    }
    noBelow += level.no;
  }
  // A pair within one user was counted from both of its ends.
  const parts = inKeyOrder(touched).map(([id, user]) => {
    const within = pairsOf(levelsOf(user.rows));
    return [id, { top: user.top - within.top, bottom: user.bottom - within.bottom }] as const;
  });
  return jackknifed(pairsOf(levels), parts, { max: 1 });
}

/** The mean of each user's own AUC, over users with both outcomes. Spotting heavy users earns nothing here. */
export function userAuc(rows: readonly Row[]): Measure | null {
  const users = [...groupBy(rows, ({ user }) => user)]
    .map(([id, own]) => ({ id, ...pairsOf(levelsOf(own)) }))
    .filter(({ bottom }) => bottom > 0);
  return meanOf(users, { cluster: ({ id }) => id, value: ({ top, bottom }) => top / bottom, max: 1 });
}

/** Null with no real yes. */
export function averagePrecision(rows: readonly Row[]): number | null {
  let [yes, all, area] = [0, 0, 0];
  for (const level of levelsOf(rows).reverse()) {
    yes += level.yes;
    all += level.yes + level.no;
    area += (level.yes * yes) / all;
  }
  return yes > 0 ? area / yes : null;
}
