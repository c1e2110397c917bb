// How well some chances rank what a user took. Options that tie are taken in every order alike, so no order is favoured.
import { at, sumBy } from '../../base/collections.js';

/** From 0 to 1, but for `brier`. Those of a ranking are absent where the user took nothing. */
export interface Ranks {
  /** The likeliest option was taken. */
  top1?: number;
  /** One over the rank of the first that was taken. */
  mrr?: number;
  ndcg?: number;
  /** The share of the options that were taken, which is the top-1 of a guess. */
  chance?: number;
  /** Summed over the options. */
  brier: number;
}

const discount = (rank: number): number => 1 / Math.log2(rank + 1);

function meanDiscount(above: number, tied: number): number {
  let sum = 0;
  for (let rank = above + 1; rank <= above + tied; rank++) sum += discount(rank);
  return sum / tied;
}

export function brierOf(chances: readonly number[], taken: readonly number[]): number {
  return sumBy(chances, (chance) => chance * chance) + sumBy(taken, (place) => 1 - 2 * at(chances, place));
}

export function ranksOf(chances: readonly number[], taken: readonly number[]): Ranks {
  const brier = brierOf(chances, taken);
  if (taken.length === 0) return { brier };
  const standings = taken.map((place) => {
    const own = at(chances, place);
    return {
      above: sumBy(chances, (chance) => Number(chance > own)),
      tied: sumBy(chances, (chance) => Number(chance === own)),
    };
  });
  const { above, tied } = standings.reduce((best, next) => (next.above < best.above ? next : best));
  const hits = sumBy(standings, (standing) => Number(standing.above === above));
  let [mrr, unfound] = [0, 1];
  for (let turn = 0; turn <= tied - hits; turn++) {
    const found = (unfound * hits) / (tied - turn);
    mrr += found / (above + turn + 1);
    unfound -= found;
  }
  const gain = sumBy(standings, (standing) => meanDiscount(standing.above, standing.tied));
  const ndcg = gain / (taken.length * meanDiscount(0, taken.length));
  return { top1: above === 0 ? hits / tied : 0, mrr, ndcg, chance: taken.length / chances.length, brier };
}

/** Picks that come with no chances are certain, and the other options tie below them. */
export function asChances(places: readonly number[], size: number): number[] {
  const chances = new Array<number>(size).fill(0);
  for (const place of places) chances[place] = 1;
  return chances;
}
