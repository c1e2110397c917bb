import { at, remembered } from '../../base/collections.js';
import type { Random } from '../../base/random.js';
import type { Event, Scene } from '../../trace/event.js';
import { type Quantiles, quantilesBy } from '../../trace/questions/kind.js';
import { amountOf, toScale } from '../../trace/scale.js';
import type { Question } from '../../trace/taxonomy.js';
import { numberIn } from '../../trace/values.js';
import { unitOf } from './features.js';

/** A scene, with what was expected of each amount once its flags were known, in the question's unit. */
export interface Expecting<Shown = Scene> {
  shown: Shown;
  expected: Readonly<Record<string, number>>;
}

/** A past event that can lend its amounts to a draw. */
export type Donor = Expecting<Event>;

const NEAREST = { fewest: 24, share: 0.15 };

/** The whole that an amount is a part of, such as a video's length. */
function wholeOf(question: Question, { context }: Event | Scene): number | undefined {
  const whole = 'scale' in question && typeof question.scale === 'string' ? context[question.scale] : undefined;
  return numberIn(whole);
}

/** How far a donor's amount lay from what was expected, on the question's scale. */
const surpriseOf = (question: Question, { shown, expected }: Donor): number =>
  toScale(question, shown.outcomes[question.key] as number) - unitOf(question) * (expected[question.key] ?? 0);

/** What a list of donors holds on one amount, by their places. */
interface Holdings {
  /** NaN where a donor's amount is not known. */
  values: number[];
  areKnown: boolean;
  expected: number[];
  lengths: number[];
  surprises: number[];
  /** For those that have a whole: whether their amounts reached it. */
  sides: Set<boolean>;
}

const lengthOf = (question: Question, { shown }: Expecting): number =>
  Math.log1p(Math.abs(wholeOf(question, shown) ?? 0));

/** A list serves many targets, and its events lie all over memory, so each is read once. */
const holdings = new WeakMap<readonly Donor[], Map<string, Holdings>>();

function holdingsOf(question: Question, donors: readonly Donor[]): Holdings {
  return remembered(
    remembered(holdings, donors, () => new Map<string, Holdings>()),
    question.key,
    () => {
      const values = donors.map(({ shown }) => shown.outcomes[question.key] ?? Number.NaN);
      const wholes = donors.map(({ shown }) => wholeOf(question, shown));
      return {
        values,
        areKnown: !values.some(Number.isNaN),
        expected: donors.map(({ expected }) => expected[question.key] ?? 0),
        lengths: donors.map((donor) => lengthOf(question, donor)),
        surprises: donors.map((donor) => surpriseOf(question, donor) / unitOf(question)),
        sides: new Set(wholes.flatMap((whole, place) => (whole ? [at(values, place) >= whole] : []))),
      };
    },
  );
}

export function withAmounts(questions: readonly Question[], donors: readonly Donor[]): readonly Donor[] {
  if (questions.every((question) => holdingsOf(question, donors).areKnown)) return donors;
  return donors.filter(({ shown }) => questions.every(({ key }) => shown.outcomes[key] !== undefined));
}

/** The donors most like a target, from the one that fell furthest short to the one that went furthest over. */
export function nearest(questions: readonly Question[], target: Expecting, donors: readonly Donor[]): Donor[] {
  const [distances, surprises] = [new Float64Array(donors.length), new Float64Array(donors.length)];
  for (const question of questions) {
    const held = holdingsOf(question, donors);
    const [expected, length] = [target.expected[question.key] ?? 0, lengthOf(question, target)];
    for (let place = 0; place < donors.length; place++) {
      (distances[place] as number) +=
        ((held.expected[place] as number) - expected) ** 2 + ((held.lengths[place] as number) - length) ** 2;
      (surprises[place] as number) += held.surprises[place] as number;
    }
  }
  const count = Math.max(NEAREST.fewest, Math.ceil(NEAREST.share * donors.length));
  const reach = distances.toSorted()[count - 1] ?? Number.POSITIVE_INFINITY;
  const places: number[] = [];
  for (let place = 0; place < donors.length; place++) if ((distances[place] as number) <= reach) places.push(place);
  return places.sort((a, b) => (surprises[a] as number) - (surprises[b] as number)).map((place) => at(donors, place));
}

/** One of the two values on either side, by lot, so that the mean is kept. The nearer alone would undo any small shift. */
export function rounded(wanted: number, values: readonly number[], random: Random): number {
  let [below, above] = [Number.NEGATIVE_INFINITY, Number.POSITIVE_INFINITY];
  for (const value of values) {
    if (value <= wanted) below = Math.max(below, value);
    else above = Math.min(above, value);
  }
  if (!Number.isFinite(below)) return above;
  return random() < (wanted - below) / (above - below) ? above : below;
}

/** The past events that had some flags, and those of them that are most like the target, in the order that `nearest` gives. */
export interface Lenders {
  target: Expecting;
  donors: readonly Donor[];
  alike: readonly Donor[];
}

/** A donor lends its distance from what was expected. */
const lentBy = (question: Question, { expected }: Expecting, donor: Donor | undefined): number =>
  amountOf(question, unitOf(question) * (expected[question.key] ?? 0) + (donor ? surpriseOf(question, donor) : 0));

/** The real amounts that the target could have too. Where there are none, `nearestTo` keeps an amount to the rule. */
function possibleIn(
  question: Question,
  { target, donors }: Lenders,
): { values: number[]; nearestTo(wanted: number): number } {
  const whole = wholeOf(question, target.shown);
  const { values, sides } = holdingsOf(question, donors);
  // A rule such as "completed means watched for its whole length" holds if every donor kept it.
  const isRuled = whole !== undefined && whole !== 0 && sides.size === 1;
  const fits = (amount: number): boolean => !isRuled || sides.has(amount >= whole);
  return {
    values: isRuled ? values.filter(fits) : values,
    nearestTo: (wanted) => (whole === undefined || fits(wanted) ? wanted : fits(whole) ? whole : whole / 2),
  };
}

/**
 * Predictive mean matching, among past events that had the drawn flags. The answer is rounded to a real value, so half
 * stars stay half stars. `luck` is from 0 to 1.
 */
export function drawAmounts(
  questions: readonly Question[],
  lenders: Lenders,
  luck: number,
  random: Random,
): [string, number][] {
  const donor = lenders.alike[Math.floor(luck * lenders.alike.length)];
  return questions.map((question) => {
    const wanted = lentBy(question, lenders.target, donor);
    const { values, nearestTo } = possibleIn(question, lenders);
    return [question.key, values.length === 0 ? nearestTo(wanted) : rounded(wanted, values, random)];
  });
}

/** The quantiles of those draws, over several patterns of flags that each have a share. */
export function quantilesOver(question: Question, patterns: readonly { lenders: Lenders; share: number }[]): Quantiles {
  const amounts = patterns.flatMap(({ lenders, share }) => {
    const { values, nearestTo } = possibleIn(question, lenders);
    const [least, most] = [Math.min(...values), Math.max(...values)];
    const alike = lenders.alike.length > 0 ? lenders.alike : [undefined];
    return alike.map((donor) => {
      const wanted = lentBy(question, lenders.target, donor);
      const amount = values.length === 0 ? nearestTo(wanted) : Math.min(most, Math.max(least, wanted));
      return { amount, weight: share / alike.length };
    });
  });
  amounts.sort((a, b) => a.amount - b.amount);
  const quantileAt = (level: number): number => {
    let left = level;
    const reached = amounts.find(({ weight }) => {
      left -= weight;
      return left < 0;
    });
    return (reached ?? at(amounts, amounts.length - 1)).amount;
  };
  return quantilesBy(quantileAt);
}
