import { at, leading, remembered } from '../../base/collections.js';
import { viewOf } from '../../base/lists.js';
import type { PeerEvent } from '../../trace/crowd.js';
import type { Event } from '../../trace/event.js';
import { logistic, scaleOf } from '../../trace/scale.js';
import { isLeaving } from '../../trace/sessions.js';
import { isAmount, isNumeric, isRate, type Question, type Scenario } from '../../trace/taxonomy.js';
import type { Donors } from './amounts.js';
import { type Description, type Features, firstVariances } from './features.js';
import { chanceBy, oddsOf, type Pattern, patternOf, type Sighting } from './patterns.js';
import { createRegression, expectedOf, type Regression, type Weights } from './regression.js';

/** The model is kept each time that its events have grown by this share, and by a few more. */
const GROWTH = { share: 1 / 16, events: 8 };
/** A term gets a weight once it has been met this often, while there is room. */
const TERMS = { fewest: 3, most: 1000 };
const MOST_DONORS = 300;
/** No chance is stated as sure. */
const LARGEST_LOGIT = 12;

/** What other users' events in one scenario had taught by some moment. */
export interface Learnt {
  /** A logit, or an amount in its unit. */
  expect(question: Question, features: Features, terms: readonly string[]): number;
  /** Of every pattern that they had, and of some more. */
  sightings(also: readonly Pattern[]): Sighting[];
  /** Some of the later events that had a pattern. With none given, that had any. Many targets get the same list. */
  donors(pattern?: Pattern): Donors;
}

export interface ScenarioModel {
  /** `place` is the event's own among all the peers'. */
  learn(peer: PeerEvent, example: Description, place: number): void;
  /** As it stood when it had met only some of the first `count` of the peers' events, whatever it has met since. */
  asOf(count: number): Learnt;
}

type Snapshot = { needs: number; rows: number; weights: Map<string, Weights> };

export const chanceFrom = (logit: number): number => logistic(Math.max(-LARGEST_LOGIT, Math.min(LARGEST_LOGIT, logit)));

const countBelow = (places: readonly number[], size: number): number => leading(places, (place) => place < size);

export function createScenarioModel(scenario: Scenario): ScenarioModel {
  const flags = scenario.questions.filter(isRate);
  const numeric = scenario.questions.filter(isNumeric).map((question) => ({
    question,
    scale: scaleOf(question),
    isFlag: isRate(question),
    // A session's noes always come before its yes, so they tell nothing of the user that the terms must be spared.
    isPersonal: !isLeaving(question),
  }));
  const regressions = new Map<string, Regression>();
  const regressionFor = (question: Question, features: Features): Regression =>
    remembered(regressions, question.key, () =>
      createRegression(isAmount(question) ? 'linear' : 'logistic', firstVariances(scenario, features)),
    );
  const [met, numbers] = [new Map<string, number>(), new Map<string, number>()];
  const rows: Event[] = [];
  const amounts = numeric.filter(({ isFlag }) => !isFlag).map(({ scale }) => scale.key);
  /** For each row: what was expected of each amount. */
  const expectations: number[] = [];
  /** For each row: the chance that it had of no flag, and then the odds of each. */
  const odds: number[] = [];
  const snapshots: Snapshot[] = [{ needs: 0, rows: 0, weights: new Map() }];
  /** For each pattern: the places of its rows, and its expected count at each snapshot so far asked for. */
  const patterns = new Map<string, { pattern: Pattern; places: number[]; expected: number[] }>();
  const recordOf = (pattern: Pattern) =>
    remembered(patterns, pattern.join(), () => ({ pattern, places: [], expected: [0] }));

  function meet(term: string): void {
    if (numbers.has(term) || numbers.size >= TERMS.most) return;
    met.set(term, (met.get(term) ?? 0) + 1);
    if (met.get(term) === TERMS.fewest) numbers.set(term, numbers.size);
  }
  const known = (terms: readonly string[]): number[] =>
    terms.map((term) => numbers.get(term)).filter((number) => number !== undefined);

  function learn({ event, user }: PeerEvent, example: Description, place: number): void {
    const pattern = patternOf(event, flags);
    for (const term of example.terms) meet(term);
    const terms = known(example.terms);
    const chances: number[] = [];
    for (const { question, scale, isFlag, isPersonal } of numeric) {
      const features = example.features.get(scale.key);
      const value =
        features &&
        regressionFor(question, features).learn(
          { offset: features.offset, values: features.values, terms },
          scale.to(event.outcomes[scale.key] as number) / scale.unit,
          isPersonal ? user : undefined,
        );
      if (isFlag) chances.push(value === undefined ? 0 : chanceFrom(value));
      else expectations.push(value ?? 0);
    }
    recordOf(pattern).places.push(rows.length);
    rows.push(event);
    odds.push(...oddsOf(chances));
    if (rows.length < (1 + GROWTH.share) * at(snapshots, snapshots.length - 1).rows + GROWTH.events) return;
    const weights = new Map([...regressions].map(([key, regression]) => [key, regression.settle()]));
    snapshots.push({ needs: place + 1, rows: rows.length, weights });
  }

  function expectedCount({ pattern, expected }: ReturnType<typeof recordOf>, snapshot: number): number {
    for (let next = expected.length; next <= snapshot; next++) {
      let total = at(expected, next - 1);
      for (let row = at(snapshots, next - 1).rows, end = at(snapshots, next).rows; row < end; row++)
        total += chanceBy(odds, pattern, row * (1 + flags.length));
      expected.push(total);
    }
    return at(expected, snapshot);
  }

  function donorsAmong(size: number, pattern?: Pattern): Donors {
    const places = pattern && recordOf(pattern).places;
    const count = places ? countBelow(places, size) : size;
    const length = Math.min(count, MOST_DONORS);
    // The newest alone can be one user's burst.
    const step = Math.max(1, count / 2 / length);
    return viewOf(length, (back) => {
      const place = count - 1 - Math.floor(back * step);
      const row = places ? at(places, place) : place;
      const expected = amounts.map((key, order) => [key, at(expectations, row * amounts.length + order)]);
      return { shown: at(rows, row), expected: Object.fromEntries(expected) };
    });
  }
  const donorLists = new Map<string, Donors>();

  function asOf(count: number): Learnt {
    const snapshot = snapshots.findLastIndex(({ needs }) => needs <= count);
    const { rows: size, weights } = at(snapshots, snapshot);
    return {
      expect: ({ key }, { offset, values }, terms) =>
        expectedOf({ offset, values, terms: known(terms) }, weights.get(key)),
      sightings(also) {
        const wanted = new Set(also.map(recordOf));
        return [...patterns]
          .filter(([, record]) => wanted.has(record) || (record.places[0] ?? size) < size)
          .sort(([a], [b]) => (a < b ? -1 : 1))
          .map(([, record]) => ({
            pattern: record.pattern,
            seen: countBelow(record.places, size),
            expected: expectedCount(record, snapshot),
          }));
      },
      donors: (pattern) => remembered(donorLists, `${size} ${pattern?.join()}`, () => donorsAmong(size, pattern)),
    };
  }

  return { learn, asOf };
}
