// Three quantiles say where an amount lies and how widely, but not its shape. So an amount is taken from real events
// that had the drawn yes-or-no answers, and then stretched, so that over all draws it has the stated quantiles.
import { at, groupBy, leading, remembered, sumBy } from '../../base/collections.js';
import type { JsonObject } from '../../base/json.js';
import type { Random } from '../../base/random.js';
import { QUANTILE_LEVELS, type Quantiles } from '../../trace/questions/kind.js';
import { amountOf, toScale } from '../../trace/scale.js';
import { rounded } from '../adaptive/amounts.js';
import { obeying, wholeIn } from './amount-rules.js';
import type { AmountModel } from './amounts.js';
import { cellOf, nearestCell, type Pattern } from './flags.js';

/** By how many of the three quantiles are 0: the least and the most share of zeros that is taken to go with that. */
const ZEROS = [
  [0, 0.05],
  [0.15, 0.45],
  [0.55, 0.85],
  [0.95, 1],
] as const;

const zerosIn = (sorted: readonly number[]): number =>
  (leading(sorted, (each) => each <= 0) - leading(sorted, (each) => each < 0)) / sorted.length;
const oddsOf = (share: number): number => share / (1 - share);

/** What the quantiles do to the odds of a zero. Stretching alone would turn zeros into small amounts. */
function zeroOdds({ values, rules }: AmountModel, quantiles: Quantiles): number {
  const all = nearestCell(values, '');
  const usual = zerosIn(all);
  if (rules.fixed || rules.reach || usual % 1 === 0 || at(all, 0) < 0) return 1;
  const zeros = quantiles.filter((each) => each === 0).length;
  const [least, most] = at(ZEROS, zeros);
  // The first quantile over 0 is high because such amounts are common or because they are large. Each gets half the say.
  const over = 1 - leading(all, (each) => each <= (quantiles[zeros] ?? Infinity)) / all.length;
  const implied = zeros < 3 ? 1 - ((1 - at(QUANTILE_LEVELS, zeros)) * (1 - usual)) / over : usual;
  const within = (share: number): number => Math.max(least, Math.min(most, share));
  const wanted = (within(usual) + within(implied)) / 2;
  // In steps of a fifth, so that the lists for each can be kept.
  return 1.2 ** Math.round(Math.log(oddsOf(wanted) / oddsOf(usual)) / Math.log(1.2));
}

function withZeros(sorted: readonly number[], odds: number): readonly number[] {
  const others = odds === 1 ? [] : sorted.filter((each) => each !== 0);
  return others.length > 0 ? [...Array(Math.round(odds * (sorted.length - others.length))).fill(0), ...others] : sorted;
}

const known = new WeakMap<AmountModel, Map<string, number[]>>();

/** A place among the real amounts, and the stated amount that it goes to. */
type Knot = Place & { to: number };

/** `value` is a real amount on its scale. `fine` spreads equal steps out to their neighbours, in the order of their ranks. */
type Place = { rank: number; value: number; fine: number };

export interface AmountDraw {
  context: JsonObject;
  pattern: Pattern;
  /** Of each pattern, over all draws. */
  shares: ReadonlyMap<Pattern, number>;
  /** From 0 to 1: its place among the amounts that go with the pattern. */
  rank: number;
  random: Random;
}

export function drawAmount(model: AmountModel, quantiles: Quantiles, draw: AmountDraw): number {
  const { question, rules, parents, steps = [] } = model;
  const whole = wholeIn(draw.context, rules.reach?.field);
  const unit = rules.reach ? (whole ?? (Math.abs(quantiles[1]) || 1)) : 1;
  const onScale = (amount: number): number => (model.steps ? amount : toScale(question, amount));
  const step = steps.length > 1 ? Math.min(...steps.slice(1).map((each, place) => each - at(steps, place))) : 0;

  const odds = zeroOdds(model, quantiles);

  /** The real amounts that go with a pattern, as this scene would have them. */
  function amountsOf(pattern: Pattern): number[] {
    const cell = cellOf(pattern, parents);
    const make = (): number[] => {
      const values = withZeros(nearestCell(model.values, cell), odds);
      return [...Float64Array.from(values, (value) => onScale(obeying(rules, pattern, unit * value, whole))).sort()];
    };
    return rules.reach
      ? make()
      : remembered(
          remembered(known, model, () => new Map()),
          `${cell} ${odds}`,
          make,
        );
  }
  const mixture = [...groupBy(draw.shares, ([pattern]) => cellOf(pattern, parents)).values()].map((alike) => {
    const sorted = amountsOf(at(alike, 0)[0]);
    return { sorted, weight: sumBy(alike, ([, share]) => share) / sorted.length };
  });
  const shareOf = (passes: (value: number) => boolean): number =>
    sumBy(mixture, ({ sorted, weight }) => weight * leading(sorted, passes));
  /** `rankIn` picks a rank among those that equal amounts share. */
  function placeOf(value: number, rankIn: (below: number, share: number) => number): Place {
    const below = shareOf((each) => each < value);
    const share = shareOf((each) => each <= value) - below;
    const rank = rankIn(below, share);
    return { rank, value, fine: value + (share > 0 ? step * ((rank - below) / share - 0.5) : 0) };
  }

  const knots = QUANTILE_LEVELS.map((level, place): Knot => {
    const isShort = (value: number): boolean => shareOf((each) => each <= value) < level;
    const value = Math.min(...mixture.map(({ sorted }) => sorted[leading(sorted, isShort)] ?? Infinity));
    return { ...placeOf(value, () => level), to: onScale(at(quantiles, place)) };
  });
  const [first, last] = [at(knots, 0), at(knots, 2)];
  // The real tails are kept, narrowed as far as the stated middle is. An amount that is nearly always 0 has no middle.
  const narrowing =
    last.value > first.value
      ? Math.min(1, (last.to - first.to) / (last.value - first.value))
      : Number(last.to === last.value || last.to > first.to);
  if (whole !== undefined) {
    // Where the quantiles allow it, the whole stays in place, so that no amount is stretched across it.
    const knot = { ...placeOf(onScale(whole), (below) => below), to: onScale(whole) };
    const isInOrder = knots.every(({ rank, to }) => rank < knot.rank === to < knot.to);
    if (isInOrder)
      knots.splice(
        leading(knots, ({ rank }) => rank < knot.rank),
        0,
        knot,
      );
  }

  const own = amountsOf(draw.pattern);
  const drawn = placeOf(at(own, Math.floor(draw.rank * own.length)), (below, share) => below + draw.random() * share);
  const next = leading(knots, ({ rank }) => rank <= drawn.rank);
  const [low, high] = [knots[next - 1], knots[next]];
  const end = (low ?? high) as Knot;
  // Among equal real amounts, only the rank tells how far along this one is.
  const along = (part: 'fine' | 'rank', to: Knot): number => (drawn[part] - end[part]) / (to[part] - end[part]);
  const stretched =
    low && high
      ? low.to + (high.to - low.to) * along(high.fine > low.fine ? 'fine' : 'rank', high)
      : end.to + narrowing * (drawn.value - end.value);

  // A scale of stars ends where it does, unless the quantiles themselves go past it.
  const [least = Infinity, most = -Infinity] = [steps[0], steps.at(-1)];
  const kept = quantiles[0] >= least && quantiles[2] <= most ? Math.min(most, Math.max(least, stretched)) : stretched;
  const wanted = amountOf(question, model.steps ? toScale(question, kept) : kept);
  const isAmongSteps = wanted >= least && wanted <= most;
  const near = isAmongSteps ? steps : model.isWhole ? [Math.floor(wanted), Math.ceil(wanted)] : [wanted];
  // Between the knots a step was spread out, and so goes back to the nearest.
  const amount = rounded(wanted, near, low && high && isAmongSteps ? () => 0.5 : draw.random);
  return Number(obeying(rules, draw.pattern, amount, whole).toPrecision(12));
}
