// The real amounts that go with each pattern of yes-or-no answers.
import { probit } from 'simple-statistics';
import { at, groupBy, leading } from '../../base/collections.js';
import { isSkewed, toScale } from '../../trace/scale.js';
import type { Question } from '../../trace/taxonomy.js';
import { type AmountRules, learnAmountRules, wholeIn } from './amount-rules.js';
import { closest, type Grouped, levelsIn, linkOf, meanOf, surprisesIn } from './examples.js';
import { cellOf, nearestCell, patternOf } from './flags.js';

export interface AmountModel {
  question: Question;
  rules: AmountRules;
  /** The places of the flags that it goes with. */
  parents: number[];
  /** By the answers of its first few parents: real amounts, sorted. Under a `reach` rule, as shares of their wholes. */
  values: Map<string, number[]>;
  /** The amounts that occur, where they are few, as with stars. */
  steps?: number[];
  isWhole: boolean;
}

const MOST_PARENTS = 3;
/** A group's level is shrunk as if by this many events at everyone's. */
const PRIOR_EVENTS = 3;
const VALUES = { fewest: 8, kept: 400 };
/** Amounts are steps if there are no more than this many, and each has been met this often on average. */
const STEPS = { most: 24, times: 5 };
/** With no events to learn from, an amount is taken to be normal on its scale. */
const BELL = Array.from({ length: 100 }, (_, slice) => probit((slice + 0.5) / 100));

function spaced(values: readonly number[], count: number): number[] {
  const sorted = new Float64Array(values).sort();
  return Array.from({ length: count }, (_, slice) => at(sorted, Math.floor(((slice + 0.5) * sorted.length) / count)));
}

/** How much of a flag's link with some values holds within groups. The rest comes from who the users are. */
function trustIn(examples: readonly Grouped[], flag: readonly number[], values: readonly number[]): number {
  const everyone = examples.map((each) => ({ ...each, group: '' }));
  const [within = 0, overall = 0] = [examples, everyone].map(
    (some) => linkOf(surprisesIn(some, flag), surprisesIn(some, values)).correlation,
  );
  return overall === 0 ? 0 : Math.max(0, Math.min(1, within / overall));
}

/** Takes out each group's own level, which the stated quantiles bring back. Zeros stay zeros. */
function levelled(examples: readonly Grouped[], values: readonly number[], cells: readonly string[]): number[] {
  const rows = [...values.keys()].filter((row) => at(values, row) > 0);
  const logOf = (row: number): number => Math.log(at(values, row));
  const usual = new Map(
    [...groupBy(rows, (row) => at(cells, row))].map(([cell, own]) => [cell, meanOf(own.map(logOf))]),
  );
  const levels = levelsIn(
    rows.map((row) => at(examples, row)),
    rows.map((row) => logOf(row) - (usual.get(at(cells, row)) ?? 0)),
    PRIOR_EVENTS,
  );
  const result = [...values];
  for (const [place, row] of rows.entries()) result[row] = at(values, row) * Math.exp(-at(levels, place));
  return result;
}

/** `flags` are in the order of the draw. `ranks` gives each example's place, from 0 to 1, among those with its answers, or NaN where they are all equal. */
export function learnAmount(
  question: Question,
  flags: readonly Question[],
  examples: readonly Grouped[],
): { model: AmountModel; ranks: number[] } {
  const rules = learnAmountRules(question, flags, examples);
  const amounts = examples.map(({ outcomes }) => outcomes[question.key] as number);
  const surprisesOf = (of: Question): number[] =>
    surprisesIn(
      examples,
      examples.map(({ outcomes }) => toScale(of, outcomes[of.key] as number)),
    );
  const ruling = [rules.fixed, rules.reach].flatMap((rule) => rule?.place ?? []);
  const linked = closest(flags.map(surprisesOf), surprisesOf(question), MOST_PARENTS);
  const parents = [...new Set([...ruling, ...linked])].slice(0, MOST_PARENTS);
  const cells = examples.map((each) => cellOf(patternOf(each, flags), parents));

  const distinct = [...new Set(amounts)];
  const hasSteps = distinct.length <= STEPS.most && amounts.length >= STEPS.times * Math.max(2, distinct.length);
  const values = rules.reach
    ? amounts.map((amount, row) => amount / (wholeIn(at(examples, row).context, rules.reach?.field) ?? Number.NaN))
    : isSkewed(question) && !hasSteps
      ? levelled(examples, amounts, cells)
      : amounts;

  const bell = isSkewed(question) || rules.reach ? BELL.map((z) => Math.exp(rules.reach ? z : 3 + z)) : BELL;
  const byCell = new Map([['', bell]]);
  const usable = [...values.keys()].filter((row) => Number.isFinite(values[row]));
  const scaled = values.map((value) => toScale(question, value));
  for (let depth = 0; depth <= parents.length; depth++) {
    const parent = parents[depth - 1];
    const flag = (place: number): number[] => examples.map(({ outcomes }) => outcomes[at(flags, place).key] as number);
    const trust = parent === undefined || ruling.includes(parent) ? 1 : trustIn(examples, flag(parent), scaled);
    for (const [cell, rows] of groupBy(usable, (row) => at(cells, row).slice(0, depth))) {
      if (rows.length < VALUES.fewest) continue;
      const own = rows.map((row) => at(values, row));
      const count = Math.round(trust * VALUES.kept);
      const blend = [...spaced(own, count), ...spaced(nearestCell(byCell, cell.slice(0, -1)), VALUES.kept - count)];
      byCell.set(cell, spaced(blend, VALUES.kept));
    }
  }
  const ranks = values.map((value, row) => {
    const own = nearestCell(byCell, at(cells, row));
    const [below, upTo] = [leading(own, (each) => each < value), leading(own, (each) => each <= value)];
    return Number.isFinite(value) && upTo - below < own.length ? (below + upTo) / 2 / own.length : Number.NaN;
  });
  const isWhole = amounts.length >= VALUES.fewest && amounts.every(Number.isInteger);
  return {
    model: {
      question,
      rules,
      parents,
      values: byCell,
      steps: hasSteps ? distinct.sort((a, b) => a - b) : undefined,
      isWhole,
    },
    ranks,
  };
}
