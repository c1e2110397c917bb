// An amount is drawn from the real ones of which about as much was expected (predictive mean matching). Adding an
// error to the expected value would smear zeros and whole numbers, and move the mean of a long or a bounded amount.

import { at, leading, remembered } from '../../base/collections.js';
import { obeying, wholeIn } from '../../simulators/action/amount-rules.js';
import type { AmountModel } from '../../simulators/action/amounts.js';
import type { Dependence } from '../../simulators/action/draw.js';
import type { Example } from '../../simulators/action/examples.js';
import { cellOf, patternOf } from '../../simulators/action/flags.js';
import type { AmountDraw } from '../../simulators/action/stretch.js';
import { type Quantiles, quantilesBy } from '../../trace/questions/kind.js';

export interface Donor extends Example {
  expected: number;
  amount: number;
}

/** The `count` donors around an expected value, smallest amount first. `donors` are sorted by what was expected of them. */
function nearest(donors: readonly Donor[], expected: number, count: number): Donor[] {
  const middle = leading(donors, (donor) => donor.expected < expected);
  const start = Math.max(0, Math.min(donors.length - count, middle - Math.floor(count / 2)));
  return donors.slice(start, start + count).sort((a, b) => a.amount - b.amount);
}

/** An outer quantile takes more donors to pin than a draw does. */
export function quantilesAround(donors: readonly Donor[], expected: number): Quantiles {
  const alike = nearest(donors, expected, Math.ceil(donors.length ** (2 / 3)));
  return quantilesBy((level) => at(alike, Math.floor(level * alike.length)).amount);
}

const byCell = new WeakMap<AmountModel, Map<string, Donor[]>>();

/** A real amount, from a donor whose yes-or-no answers were those that are drawn, as far as there is one. */
export function lentAmount(
  donors: readonly Donor[],
  expected: number,
  { flags }: Dependence,
  model: AmountModel,
  { pattern, rank, context }: AmountDraw,
): number {
  const { parents, rules } = model;
  const cells = remembered(byCell, model, () => new Map<string, Donor[]>());
  const within = (cell: string): Donor[] =>
    remembered(cells, cell, () => {
      const own = donors.filter((donor) => cellOf(patternOf(donor, flags), parents).startsWith(cell));
      return own.length > 0 ? own : within(cell.slice(0, -1));
    });
  const own = within(cellOf(pattern, parents));
  const alike = nearest(own, expected, Math.ceil(Math.sqrt(own.length)));
  const donor = at(alike, Math.floor(rank * alike.length));

  const [whole, theirs] = [context, donor.context].map((each) => wholeIn(each, rules.reach?.field));
  // A video that was watched to its end lends its share of the length, and so does one too long for this one.
  const isShare = whole !== undefined && theirs !== undefined && donor.amount >= Math.min(whole, theirs);
  return obeying(
    rules,
    pattern,
    isShare ? Number(((donor.amount * whole) / theirs).toPrecision(6)) : donor.amount,
    whole,
  );
}
