// A chance for each option of a choice: that it is taken. They are kept in the order of the options.
import { at, sumBy } from '../../base/collections.js';
import { drawn, type Random } from '../../base/random.js';
import type { Count } from './options.js';

const DIGITS = 4;

/** Chances in proportion to some weights, adding up to `total`, with none above 1. */
export function chancesFrom(weights: ArrayLike<number>, total: number): number[] {
  const all = Array.from(weights);
  const isSure = all.map(() => false);
  for (let left = Math.min(total, all.length); ; ) {
    const open = sumBy(all.keys(), (place) => (isSure[place] ? 0 : at(all, place)));
    const scale = open > 0 ? left / open : 0;
    const over = [...all.keys()].filter((place) => !isSure[place] && at(all, place) * scale > 1);
    if (over.length === 0)
      return all.map((weight, place) => (isSure[place] ? 1 : Number((weight * scale).toPrecision(DIGITS))));
    for (const place of over) isSure[place] = true;
    left -= over.length;
  }
}

/** How many picks some chances may add up to. */
export function allowed({ several, none }: Count, total: number): number {
  return Math.min(several ? Infinity : 1, Math.max(none ? 0 : 1, total));
}

/** Makes stated chances fit the question. Where a pick is certain, what they leave over goes to the unstated options. */
export function fitted(question: Count, stated: readonly (number | undefined)[]): number[] {
  const total = sumBy(stated, (chance = 0) => chance);
  const wanted = allowed(question, total);
  const unstated = sumBy(stated, (chance) => Number(chance === undefined));
  // A likely few that are listed must not rank below the many that are not.
  const least = Math.min(...stated.map((chance) => chance || Infinity));
  const rest = Math.min(Math.max(0, wanted - total) / (unstated || 1), 0.99 * least);
  return chancesFrom(
    stated.map((chance) => (total + unstated * rest > 0 ? (chance ?? rest) : 1)),
    wanted,
  );
}

/**
 * Systematic sampling in a random order. Each option is taken with just its chance, and the number taken is the chances'
 * sum, rounded up or down.
 */
export function drawPlaces(question: Count, chances: readonly number[], random: Random): number[] {
  const total = sumBy(chances, Number);
  // Rounded chances may fall a little short of a pick that is certain.
  const scale = total > 0 ? allowed(question, total) / total : 0;
  const places: number[] = [];
  let next = random() * (1 - 1e-9);
  for (const place of drawn([...chances.keys()], chances.length, random)) {
    next -= at(chances, place) * scale;
    if (next >= 0) continue;
    places.push(place);
    next += 1;
  }
  return question.several ? places : places.slice(0, 1);
}
