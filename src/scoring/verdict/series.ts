import { at, remembered, sumBy } from '../../base/collections.js';
import { type List, numbersOf, sortedBy } from '../../base/lists.js';
import type { Choice } from '../../trace/questions/choice.js';
import type { Quantiles } from '../../trace/questions/kind.js';
import type { Option } from '../../trace/questions/options.js';
import type { GivenChoice } from '../choices/given.js';

/** What was shown, by field. A string is a level, such as an arm or an item, and a number is a quantity. */
export type Fields = Readonly<Record<string, string | number>>;

/** A choice's options, and by their places: what the user took, and what was known of each before. */
export interface Offer {
  readonly options: readonly Option[];
  readonly taken: readonly number[];
  readonly popularity: readonly number[];
  readonly repeats?: readonly number[];
}

/** What a person did beside what the simulator did. A yes is 1 and a no is 0. */
export interface Pair {
  /** The occasion. One user's pairs that share it, in different series, happened together. */
  readonly id: string;
  readonly user: string;
  /** Numbers the occasions, user by user. Where every pair has one, their ids need no index. */
  readonly occasion?: number;
  /** How many events it stands for. */
  readonly weight: number;
  readonly truth: number;
  /** Absent where the simulator skipped the question. */
  readonly answer?: number;
  /** The stated chance of a yes. */
  readonly chance?: number;
  readonly quantiles?: Quantiles;
  /** A second answer, drawn independently of the first. */
  readonly second?: number;
  /** The user's level on this question before the occasion, on any scale. */
  readonly past?: number;
  /** The floor's loss on it: Brier's score, or the CRPS. */
  readonly floor?: number;
  /** For an amount: the floor's loss on the three quantiles that a simulator states. */
  readonly floorOfQuantiles?: number;
  readonly fields?: Fields;
  /** For a choice. */
  readonly offer?: Offer;
  readonly given?: GivenChoice;
}

/** All that was asked of one question. */
export interface Series {
  readonly key: string;
  /** As a sentence names it, such as `liked`. */
  readonly label: string;
  /** By key, what a sentence calls the fields of its scenes, where the taxonomy has words for them. */
  readonly fieldLabels?: ReadonlyMap<string, string>;
  /** A `skewed` amount, such as a watch time, is mostly read on a log scale. */
  readonly type: 'flag' | 'amount' | 'skewed' | 'choice';
  readonly choice?: Choice;
  /** The sets of flags whose joint rate it counts toward, such as `positive actions`. */
  readonly pools?: readonly string[];
  /** The part of the skill that it counts toward. */
  readonly component?: string;
  /** Its answers were drawn without regard to the others', so `patterns` leaves it out. */
  readonly isApart?: boolean;
  /** It is compared with a simulator that has draws and no quantiles, so both are scored by the CRPS. */
  readonly isByDraws?: boolean;
  readonly pairs: List<Pair>;
}

export interface Side {
  readonly values: Float64Array;
  readonly mean: number;
  readonly deviation: number;
}

/** A series made ready for the checks. The arrays run over `answered`, in the order of users and then of occasions. */
export interface Column extends Series {
  readonly answered: List<Pair>;
  readonly users: Int32Array;
  readonly occasions: Int32Array;
  /** Scaled within each user, so that the most active few do not decide a check that is not about totals. */
  readonly weights: Float64Array;
  readonly real: Side;
  readonly simulated: Side;
  /** How much happens in it: its share of a check. It rests on the truths alone. */
  readonly mass: number;
}

export interface Table {
  /** In order. Totals name a user by their place here. */
  readonly users: readonly string[];
  readonly placeOf: (user: string) => number;
  readonly columns: readonly Column[];
  /** Only the check of choices reads these. */
  readonly choices: readonly Column[];
}

/** Outside `rates`, a user counts for their answers, up to this many. */
export const MOST_COUNTED = 50;
/** The variance of an even chance. An amount has the mass of such a flag. */
const EVEN = 0.25;
const LEAST_VARIANCE = 0.005;
/** The square of this still fits a single-precision number. */
const LARGEST = 1e18;

export const bounded = (value: number): number => Math.max(-LARGEST, Math.min(LARGEST, value));

export function scaled({ type }: Pick<Series, 'type'>, value: number): number {
  return type === 'skewed' ? Math.sign(value) * Math.log1p(Math.abs(value)) : bounded(value);
}

export function sideOf(values: Float64Array, weights: ArrayLike<number>): Side {
  let [total, sum, squares] = [0, 0, 0];
  // Measured from the first value, so that a constant has a deviation of exactly 0.
  const origin = values[0] ?? 0;
  for (let row = 0; row < values.length; row++) {
    const weight = weights[row] as number;
    const value = (values[row] as number) - origin;
    total += weight;
    sum += weight * value;
    squares += weight * value * value;
  }
  const mean = total ? sum / total : 0;
  return { values, mean: origin + mean, deviation: total ? Math.sqrt(Math.max(0, squares / total - mean ** 2)) : 0 };
}

/** Each user's stretch of a column, as its first row and the one after its last. */
export function stretchesOf(users: Int32Array): [number, number][] {
  const stretches: [number, number][] = [];
  for (let [start, end] = [0, 1]; end <= users.length; end++) {
    if (users[end] === users[start]) continue;
    stretches.push([start, end]);
    start = end;
  }
  return stretches;
}

const inOrder = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);

export function tableOf(series: readonly Series[]): Table {
  const ids = new Map<string, Map<string, number>>();
  for (const { pairs } of series) {
    for (const { user, id, occasion } of pairs) {
      const own = remembered(ids, user, () => new Map());
      if (occasion === undefined) own.set(id, 0);
    }
  }
  const users = [...ids.keys()].sort(inOrder);
  const places = new Map(users.map((user, place) => [user, place]));
  const placeOf = (user: string): number => places.get(user) ?? -1;
  let occasions = 0;
  for (const user of users) {
    const own = ids.get(user) ?? new Map<string, number>();
    for (const id of [...own.keys()].sort(inOrder)) own.set(id, occasions++);
  }
  const occasionOf = ({ user, id, occasion }: Pair): number => occasion ?? ids.get(user)?.get(id) ?? -1;
  const columns = series.filter(({ pairs }) => pairs.length > 0).map((each) => columnOf(each, placeOf, occasionOf));
  return {
    users,
    placeOf,
    columns: columns.filter(({ choice }) => !choice),
    choices: columns.filter(({ choice }) => choice),
  };
}

function columnOf(series: Series, placeOf: Table['placeOf'], occasionOf: (pair: Pair) => number): Column {
  const pairs = sortedBy(series.pairs, occasionOf);
  const answered = pairs.filter(({ answer }) => answer !== undefined);
  const users = new Int32Array(numbersOf(answered, ({ user }) => placeOf(user)));
  const weights = numbersOf(answered, ({ weight }) => weight);
  for (const [start, end] of stretchesOf(users)) {
    const factor = Math.min(MOST_COUNTED, end - start) / weights.subarray(start, end).reduce((a, b) => a + b);
    for (let row = start; row < end; row++) weights[row] = at(weights, row) * factor;
  }
  const side = (value: (pair: Pair) => number): Side =>
    sideOf(
      numbersOf(answered, (pair) => scaled(series, value(pair))),
      weights,
    );
  const rate = sumBy(pairs, ({ truth }) => truth) / pairs.length;
  return {
    ...series,
    pairs,
    answered,
    users,
    occasions: new Int32Array(numbersOf(answered, occasionOf)),
    weights,
    real: side(({ truth }) => truth),
    simulated: side(({ answer = 0 }) => answer),
    mass: pairs.length * (series.type === 'flag' ? Math.max(LEAST_VARIANCE, rate * (1 - rate)) : EVEN),
  };
}
