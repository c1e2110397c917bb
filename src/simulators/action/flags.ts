// Yes-or-no answers are drawn one after another. Real events give the odds of each beside the earlier answers, and
// those odds are scaled so that, over all draws, it has the chance that was stated.
import { at, groupBy, sumBy } from '../../base/collections.js';
import { seeded } from '../../base/random.js';
import type { Question } from '../../trace/taxonomy.js';
import { areAtOdds } from './declared.js';
import { closest, EVIDENCE, type Example, type Grouped, levelsIn } from './examples.js';

/** The answers so far, as `1` and `0` in the order of the draw. One that nothing later reads may be `-`. */
export type Pattern = string;

export interface FlagModel {
  key: string;
  /** Where the answer at `place` is `is`, this one can only be `must`. */
  rules: { place: number; is: string; must: boolean }[];
  /** The places of the earlier answers that move its odds. */
  parents: number[];
  /** By the answers of its first few parents: what its odds are multiplied by. */
  odds: Map<string, number>;
}

const MOST_PARENTS = 4;
/** In events' worth: how firmly the odds under some answers are held to those under one answer fewer. */
const STIFFNESS = 1;
const MOST_PATTERNS = 512;
const MOST_ROUNDS = 60;

export const cellOf = (pattern: Pattern, places: readonly number[]): string =>
  places.map((place) => pattern[place]).join('');

export const patternOf = ({ outcomes }: Pick<Example, 'outcomes'>, flags: readonly { key: string }[]): Pattern =>
  flags.map(({ key }) => (outcomes[key] ? 1 : 0)).join('');

/** The entry for the longest beginning of a cell that has one. */
export function nearestCell<T>(byCell: ReadonlyMap<string, T>, cell: string): T {
  return byCell.get(cell) ?? nearestCell(byCell, cell.slice(0, -1));
}

function forced({ rules }: Pick<FlagModel, 'rules'>, pattern: Pattern): boolean | undefined {
  return rules.find(({ place, is }) => pattern[place] === is)?.must;
}

/** The commonest comes first, so that a funnel is drawn from its top. */
function inOrder(flags: readonly Question[], examples: readonly Grouped[]): Question[] {
  const counted = flags.map((flag) => ({
    flag,
    yeses: sumBy(examples, ({ outcomes }) => outcomes[flag.key] ?? 0),
    needed: flags.filter((other) => areAtOdds(flag, false, other, true)).length,
  }));
  return counted.sort((a, b) => b.yeses - a.yeses || b.needed - a.needed).map(({ flag }) => flag);
}

/** Every example must have every flag. */
export function learnFlags(questions: readonly Question[], examples: readonly Grouped[]): FlagModel[] {
  const flags = inOrder(questions, examples);
  const patterns = examples.map((example) => patternOf(example, flags));
  const columns = flags.map(({ key }) => examples.map(({ outcomes }) => outcomes[key] ?? 0));
  const levels = columns.map((column) => levelsIn(examples, column));
  const surprises = columns.map((column, flag) => column.map((value, row) => value - at(at(levels, flag), row)));

  function rulesBetween(place: number, flag: number): FlagModel['rules'] {
    const counts = [0, 0, 0, 0];
    const [first, second] = [at(columns, place), at(columns, flag)];
    for (let row = 0; row < first.length; row++) (counts[2 * at(first, row) + at(second, row)] as number)++;
    const seen = (a: boolean, b: boolean): number => at(counts, 2 * Number(a) + Number(b));
    return [false, true].flatMap((a) =>
      [true, false].flatMap((b) => {
        const expected = (seen(a, !b) * seen(!a, b)) / examples.length;
        const isRuledOut =
          seen(a, b) === 0 && (expected >= EVIDENCE || areAtOdds(at(flags, place), a, at(flags, flag), b));
        return isRuledOut ? [{ place, is: String(Number(a)), must: !b }] : [];
      }),
    );
  }

  return flags.map(({ key }, flag) => {
    const rules = flags.slice(0, flag).flatMap((_, place) => rulesBetween(place, flag));
    const parents = closest(surprises.slice(0, flag), at(surprises, flag), MOST_PARENTS);
    const [column, level] = [at(columns, flag), at(levels, flag)];
    const odds = new Map<string, number>();
    // Mantel and Haenszel's odds ratio against the other events of each group.
    const fill = (rows: readonly number[], cell: string, before: number): void => {
      const over = sumBy(rows, (row) => at(column, row) * (1 - at(level, row)));
      const under = sumBy(rows, (row) => (1 - at(column, row)) * at(level, row));
      const ratio = (over + (STIFFNESS * before) / (1 + before)) / (under + STIFFNESS / (1 + before));
      odds.set(cell, ratio);
      const parent = parents[cell.length];
      if (parent === undefined) return;
      for (const [answer, some] of groupBy(rows, (row) => at(patterns, row)[parent])) fill(some, cell + answer, ratio);
    };
    fill(
      [...patterns.keys()].filter(
        (row) => !Number.isNaN(level[row]) && forced({ rules }, at(patterns, row)) === undefined,
      ),
      '',
      1,
    );
    return { key, rules, parents, odds };
  });
}

/** The chance of a yes after any pattern, such that it is `chance` over all of them, or as near as the rules allow. */
function chanceAfter(
  model: FlagModel,
  shares: ReadonlyMap<Pattern, number>,
  chance: number,
): (pattern: Pattern) => number {
  const oddsOf = (pattern: Pattern): number => nearestCell(model.odds, cellOf(pattern, model.parents));
  const free: { share: number; odds: number }[] = [];
  let wanted = chance;
  for (const [pattern, share] of shares) {
    const must = forced(model, pattern);
    if (must === undefined) free.push({ share, odds: oddsOf(pattern) });
    else if (must) wanted -= share;
  }

  // The total is concave in the factor, so Newton's steps from 0 never overshoot.
  let factor = wanted > 0 && wanted >= sumBy(free, ({ share }) => share) - 1e-12 ? Infinity : 0;
  for (let round = 0; round < MOST_ROUNDS && factor < Infinity; round++) {
    const lack = wanted - sumBy(free, ({ share, odds }) => share - share / (1 + factor * odds));
    if (lack <= 1e-9 * wanted || wanted <= 0) break;
    factor += lack / sumBy(free, ({ share, odds }) => (share * odds) / (1 + factor * odds) ** 2);
  }
  return (pattern) => Number(forced(model, pattern) ?? 1 - 1 / (1 + factor * oddsOf(pattern)));
}

/** Keeps each rare pattern by lot, with a share that makes up for those that go. The lots are the same in every draw. */
function thinned(shares: ReadonlyMap<Pattern, number>): Map<Pattern, number> {
  const [least, random] = [2 / MOST_PATTERNS, seeded('patterns', shares.size)];
  const kept = [...shares].flatMap(([pattern, share]) =>
    share >= least * random() ? [[pattern, Math.max(share, least)] as const] : [],
  );
  const total = sumBy(kept, ([, share]) => share);
  return new Map(kept.map(([pattern, share]) => [pattern, share / total]));
}

export interface FlagStatement {
  chance: number;
  /** An answer that stands, and that the later ones are drawn to go with. */
  answer?: boolean;
  /** From 0 to 1. The less of it, the likelier a yes. */
  luck: number;
}

/** Gives the drawn pattern, and the share of each pattern over all draws, as far as the places in `kept` tell them apart. */
export function drawFlags(
  models: readonly FlagModel[],
  statements: readonly FlagStatement[],
  kept: readonly number[],
): { pattern: Pattern; shares: Map<Pattern, number> } {
  const lastRead = models.map((_, place) => (kept.includes(place) ? models.length : place));
  for (const [flag, { rules, parents }] of models.entries()) {
    for (const place of [...parents, ...rules.map((rule) => rule.place)])
      lastRead[place] = Math.max(at(lastRead, place), flag);
  }

  let [pattern, shares] = ['', new Map([['', 1]])];
  for (const [flag, model] of models.entries()) {
    const { chance, answer, luck } = at(statements, flag);
    const yesAfter = chanceAfter(model, shares, chance);
    // An answer that stands can rule an earlier one out, as a like does a no to the click.
    const [demand] = models.flatMap(({ rules }, later) => {
      const stands = later > flag ? at(statements, later).answer : undefined;
      return stands === undefined ? [] : rules.filter(({ place, must }) => place === flag && must !== stands);
    });
    pattern += Number(answer ?? (demand ? demand.is === '0' : luck < yesAfter(pattern)));

    const next = new Map<Pattern, number>();
    for (const [before, share] of shares) {
      const yes = yesAfter(before);
      for (const [digit, part] of [1 - yes, yes].entries()) {
        if (part === 0) continue;
        const after = `${before}${digit}`.replace(/\d/g, (each, place) => (at(lastRead, place) > flag ? each : '-'));
        next.set(after, (next.get(after) ?? 0) + share * part);
      }
    }
    shares = next.size > MOST_PATTERNS ? thinned(next) : next;
  }
  return { pattern, shares };
}
