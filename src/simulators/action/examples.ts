import { at, groupBy, sumBy } from '../../base/collections.js';
import type { JsonObject } from '../../base/json.js';
import { toScale } from '../../trace/scale.js';
import type { Question } from '../../trace/taxonomy.js';

/** A real event to learn from. A yes is 1 and a no is 0. */
export interface Example {
  readonly user: string;
  readonly context: JsonObject;
  readonly outcomes: Readonly<Record<string, number>>;
}

/** With its group: the events of one user, perhaps in one category. What lasts within a group is the simulator's to state. */
export interface Grouped extends Example {
  readonly group: string;
}

/** What never happened is ruled out only if chance alone would have brought it about this often. */
export const EVIDENCE = 4;

/** A grouping must leave this share of the events with an earlier one to be set against. */
const LEAST_PAIRED = 1 / 3;
const MOST_FIELDS = 12;
/** In standard errors: a weaker link is taken for chance. */
const LEAST_LINK = 3;

export const meanOf = (values: readonly number[]): number => sumBy(values, Number) / (values.length || 1);

/**
 * For each example, the mean of the other values in its group, with `prior` events at everyone's mean added. It is NaN
 * where there are none, or where its own value is NaN.
 */
export function levelsIn(examples: readonly Grouped[], values: readonly number[], prior = 0): number[] {
  const known = [...values.keys()].filter((row) => !Number.isNaN(values[row]));
  const usual = meanOf(known.map((row) => at(values, row)));
  const levels = values.map(() => Number.NaN);
  for (const rows of groupBy(known, (row) => at(examples, row).group).values()) {
    const sum = sumBy(rows, (row) => at(values, row)) + prior * usual;
    if (rows.length + prior > 1)
      for (const row of rows) levels[row] = (sum - at(values, row)) / (rows.length - 1 + prior);
  }
  return levels;
}

export function surprisesIn(examples: readonly Grouped[], values: readonly number[]): number[] {
  return levelsIn(examples, values).map((level, row) => at(values, row) - level);
}

/**
 * Groups by user, and by the scene's field in which users have the most lasting tastes. Two actions that both follow a
 * taste go together in a simulator's chances already, and would do so twice if the draw linked them too.
 */
export function grouped(examples: readonly Example[], questions: readonly Question[]): Grouped[] {
  const fields = Object.entries(examples.at(-1)?.context ?? {}).filter(([, value]) => typeof value === 'string');
  const by = (field?: string): Grouped[] =>
    examples.map(({ user, context, outcomes }) => {
      const group = field === undefined ? user : `${user}\0${context[field]}`;
      return { user, context, outcomes, group };
    });
  const columns = questions.map((question) =>
    examples.map(({ outcomes }) => toScale(question, outcomes[question.key] ?? 0)),
  );
  const scatters = (some: readonly Grouped[]): number[] | undefined => {
    const groups = [...groupBy(some.keys(), (row) => at(some, row).group).values()];
    const paired = some.length - groups.length;
    if (paired < LEAST_PAIRED * some.length) return undefined;
    const within = (values: number[]): number =>
      sumBy(values, (value) => value ** 2) - values.length * meanOf(values) ** 2;
    return columns.map((column) => sumBy(groups, (rows) => within(rows.map((row) => at(column, row)))) / paired);
  };

  let best = { examples: by(), share: 1 };
  const usual = scatters(best.examples);
  // Where most users have one event, as in a survey, nothing tells what lasts.
  if (!usual) return best.examples.map((each) => ({ ...each, group: '' }));
  for (const [field] of fields.slice(0, MOST_FIELDS)) {
    const some = by(field);
    const left = scatters(some)?.map((scatter, place) => (at(usual, place) > 0 ? scatter / at(usual, place) : 1));
    if (left && meanOf(left) < best.share) best = { examples: some, share: meanOf(left) };
  }
  return best.examples;
}

/** The correlation of two lists that are centred on 0, and how many rows have a number in both. */
export function linkOf(first: readonly number[], second: readonly number[]): { correlation: number; count: number } {
  let [both, a, b, count] = [0, 0, 0, 0];
  for (let row = 0; row < first.length; row++) {
    const [x, y] = [first[row] as number, second[row] as number];
    if (Number.isNaN(x + y)) continue;
    both += x * y;
    a += x * x;
    b += y * y;
    count++;
  }
  return { correlation: a > 0 && b > 0 ? both / Math.sqrt(a * b) : 0, count };
}

/** The places of the candidates that go most closely with some surprises, closest first. */
export function closest(
  candidates: readonly (readonly number[])[],
  surprises: readonly number[],
  most: number,
): number[] {
  return candidates
    .map((each) => linkOf(each, surprises))
    .map(({ correlation, count }, place) => ({ place, size: Math.abs(correlation) * Math.sqrt(count) }))
    .filter(({ size }) => size > LEAST_LINK)
    .sort((a, b) => b.size - a.size)
    .slice(0, most)
    .map(({ place }) => place);
}
