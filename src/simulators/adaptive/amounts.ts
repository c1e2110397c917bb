import { at, leading, remembered } from '../../base/collections.js';
import type { List } from '../../base/lists.js';
import type { Random } from '../../base/random.js';
import { ranked } from '../../base/ranked.js';
import type { Event, Scene } from '../../trace/event.js';
import { type Quantiles, quantilesBy } from '../../trace/questions/kind.js';
import { asAnswer, scaleOf } from '../../trace/scale.js';
import type { Question } from '../../trace/taxonomy.js';
import { numberIn } from '../../trace/values.js';

/** A scene, with what was expected of each amount once its flags were known, in the question's unit. */
export interface Expecting<Shown = Scene> {
  shown: Shown;
  expected: Readonly<Record<string, number>>;
}

/** Past events that can lend their amounts to a draw. */
export type Donors = List<Expecting<Event>>;

const NEAREST = { fewest: 24, share: 0.15 };

/** The whole that an amount is a part of, such as a video's length. */
function wholeOf(question: Question, { context }: Event | Scene): number | undefined {
  const whole = 'scale' in question && typeof question.scale === 'string' ? context[question.scale] : undefined;
  return numberIn(whole);
}

/** What a list of donors holds on one amount, by their places. */
interface Holdings {
  /** The amounts alone are sorted. NaN, for one that is not known, comes last. */
  rising: Float64Array;
  expected: Float64Array;
  lengths: Float64Array;
  /** How far each amount lay from what was expected, on the question's scale. */
  surprises: Float64Array;
  /** For those that have a whole: whether their amounts reached it. */
  sides: Set<boolean>;
}

const lengthOf = (whole = 0): number => Math.log1p(Math.abs(whole));

function newHoldings(question: Question, list: Donors): Holdings {
  const donors = [...list];
  const scale = scaleOf(question);
  const values = Float64Array.from(donors, ({ shown }) => shown.outcomes[scale.key] ?? Number.NaN);
  const expected = Float64Array.from(donors, (donor) => donor.expected[scale.key] ?? 0);
  const wholes = donors.map(({ shown }) => wholeOf(question, shown));
  return {
    rising: values.toSorted(),
    expected,
    lengths: Float64Array.from(wholes, (whole) => lengthOf(whole)),
    surprises: values.map((value, place) => scale.to(value) - scale.unit * at(expected, place)),
    sides: new Set(wholes.flatMap((whole, place) => (whole ? [at(values, place) >= whole] : []))),
  };
}

/** A list serves many targets, and its events lie all over memory, so each is read once. */
const holdings = new WeakMap<Donors, Map<string, Holdings>>();

const holdingsOf = (question: Question, donors: Donors): Holdings =>
  remembered(
    remembered(holdings, donors, () => new Map<string, Holdings>()),
    question.key,
    () => newHoldings(question, donors),
  );

const wholeOnes = new WeakMap<Donors, Map<string, Donors>>();

export function withAmounts(questions: readonly Question[], donors: Donors): Donors {
  if (!questions.some((question) => Number.isNaN(holdingsOf(question, donors).rising.at(-1)))) return donors;
  return remembered(
    remembered(wholeOnes, donors, () => new Map<string, Donors>()),
    questions.map(({ key }) => key).join('\0'),
    () => donors.filter(({ shown }) => questions.every(({ key }) => shown.outcomes[key] !== undefined)),
  );
}

/** The places of the donors most like a target, from the one that fell furthest short to the one that went furthest over. */
export function nearest(questions: readonly Question[], target: Expecting, donors: Donors): number[] {
  const all = questions.map((question) => ({
    held: holdingsOf(question, donors),
    unit: scaleOf(question).unit,
    expected: target.expected[question.key] ?? 0,
    length: lengthOf(wholeOf(question, target.shown)),
  }));
  const distances: number[] = [];
  for (let place = 0; place < donors.length; place++) {
    let distance = 0;
    for (const { held, expected, length } of all) {
      const apart = (held.expected[place] as number) - expected;
      const longer = (held.lengths[place] as number) - length;
      distance += apart * apart + longer * longer;
    }
    distances.push(distance);
  }
  const count = Math.max(NEAREST.fewest, Math.ceil(NEAREST.share * donors.length));
  const reach = count <= distances.length ? ranked(distances, count - 1) : Number.POSITIVE_INFINITY;
  const near: { place: number; surprise: number }[] = [];
  for (let place = 0; place < donors.length; place++) {
    if (!((distances[place] as number) <= reach)) continue;
    let surprise = 0;
    for (const { held, unit } of all) surprise += (held.surprises[place] as number) / unit;
    near.push({ place, surprise });
  }
  return near.sort((a, b) => a.surprise - b.surprise).map(({ place }) => place);
}

/** One of the two values on either side, by lot, so that the mean is kept. The nearer alone would undo any small shift. */
export function rounded(wanted: number, values: Iterable<number>, random: Random): number {
  let below = Number.NEGATIVE_INFINITY;
  let above = Number.POSITIVE_INFINITY;
  for (const value of values) {
    if (value <= wanted) below = Math.max(below, value);
    else above = Math.min(above, value);
  }
  if (!Number.isFinite(below)) return above;
  return random() < (wanted - below) / (above - below) ? above : below;
}

/** The past events that had some flags, and the places among them that `nearest` gives. */
export interface Lenders {
  target: Expecting;
  donors: Donors;
  alike: readonly number[];
}

interface Loan {
  /** A donor lends its distance from what was expected. */
  from(place: number | undefined): number;
  /** The real amounts that the target could have too, in rising order. */
  values: Float64Array;
  /** Where there are none, this keeps an amount to the rule. */
  nearestTo(wanted: number): number;
}

function loanOf(question: Question, { target, donors }: Lenders): Loan {
  const scale = scaleOf(question);
  const expected = scale.unit * (target.expected[scale.key] ?? 0);
  const whole = wholeOf(question, target.shown);
  const { rising, surprises, sides } = holdingsOf(question, donors);
  // A rule such as "completed means watched for its whole length" holds if every donor kept it.
  const isRuled = whole !== undefined && whole !== 0 && sides.size === 1;
  const fits = (amount: number): boolean => !isRuled || sides.has(amount >= whole);
  const short = isRuled ? leading(rising, (value) => value < whole) : 0;
  return {
    from: (place) => scale.within(expected + (place === undefined ? 0 : (surprises[place] as number))),
    values: !isRuled ? rising : sides.has(true) ? rising.subarray(short) : rising.subarray(0, short),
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
    const { from, values, nearestTo } = loanOf(question, lenders);
    const wanted = asAnswer(from(donor));
    return [question.key, values.length === 0 ? nearestTo(wanted) : rounded(wanted, values, random)];
  });
}

/** The quantiles of those draws, over several patterns of flags that each have a share. */
export function quantilesOver(question: Question, patterns: readonly { lenders: Lenders; share: number }[]): Quantiles {
  const amounts: { amount: number; weight: number; isReal: boolean }[] = [];
  for (const { lenders, share } of patterns) {
    const { from, values, nearestTo } = loanOf(question, lenders);
    const [least = 0, most = 0] = [values[0], values.at(-1)];
    const alike = lenders.alike.length > 0 ? lenders.alike : [undefined];
    for (const donor of alike) {
      const wanted = from(donor);
      const amount = values.length === 0 ? nearestTo(asAnswer(wanted)) : Math.min(most, Math.max(least, wanted));
      amounts.push({ amount, weight: share / alike.length, isReal: amount !== wanted });
    }
  }
  amounts.sort((a, b) => a.amount - b.amount);
  return quantilesBy((level) => {
    let left = level;
    const reached = amounts.find(({ weight }) => {
      left -= weight;
      return left < 0;
    });
    const { amount, isReal } = reached ?? at(amounts, amounts.length - 1);
    return isReal ? amount : asAnswer(amount);
  });
}
