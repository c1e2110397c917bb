import { at, groupBy, remembered, sumBy } from '../../base/collections.js';
import { seeded } from '../../base/random.js';
import { significant } from '../../base/significant.js';
import type { Prediction } from '../../tasks/target.js';
import type { Event } from '../../trace/event.js';
import { isAmount, isRate, type Question, type Scenario } from '../../trace/taxonomy.js';
import { termsOf } from '../tracking/terms.js';
import type { Situation } from '../types.js';
import { type Donors, drawAmounts, type Lenders, nearest, quantilesOver, withAmounts } from './amounts.js';
import { describe, type Features, givenFlags } from './features.js';
import type { Luck } from './luck.js';
import type { OwnForecast } from './own-forecast.js';
import { chanceBy, drawPattern, jointOf, oddsOf, type Pattern, patternOf, type Sighting } from './patterns.js';
import { chanceFrom, type Learnt } from './scenario-model.js';

/** With fewer of other users' events than this to take amounts from, the user's own join them. */
const FEW_DONORS = 30;

/** An amount's quantiles are taken over the patterns at this many evenly spaced lucks. */
const SLICES = 10;

const patternKeys = new WeakMap<Event, string>();

/** Other users' patterns and the user's own, as one count. */
function sightingsOf(
  learnt: Learnt,
  own: ReadonlyMap<string, readonly Event[]>,
  flags: readonly Question[],
): Sighting[] {
  const groups = [...own.values()].map((events) => ({ pattern: patternOf(at(events, 0), flags), seen: events.length }));
  const total = sumBy(groups, ({ seen }) => seen);
  const yeses = (flag: number): number => sumBy(groups, ({ pattern, seen }) => (pattern.includes(flag) ? seen : 0));
  const odds = oddsOf(flags.map((_, flag) => (yeses(flag) + 0.5) / (total + 1)));
  return learnt.sightings(groups.map(({ pattern }) => pattern)).map(({ pattern, seen, expected }) => ({
    pattern,
    seen: seen + (own.get(pattern.join())?.length ?? 0),
    expected: expected + total * chanceBy(odds, pattern),
  }));
}

/** Corrects a user's own forecasts by what the crowd has taught. The function that it gives draws one whole event. */
export function drawerOf(
  { target: { scene }, recall }: Situation,
  scenario: Scenario,
  forecasts: readonly OwnForecast[],
  learnt: Learnt,
): (luck: Luck) => Prediction {
  const flags = scenario.questions.filter(isRate);
  const amounts = forecasts.map(({ question }) => question).filter(isAmount);
  const { features, terms } = describe(scene, scenario, termsOf(scene, scenario), forecasts, recall.events);
  const featuresOf = ({ key }: Question): Features => features.get(key) as Features;
  const events = recall.events.filter((event) => event.scenario === scenario.key);
  const own = groupBy(events, (event) => remembered(patternKeys, event, () => patternOf(event, flags).join()));

  const known = Math.max(...forecasts.map(({ rate }) => rate.lifetime.count));
  const wanted = flags.map((flag) =>
    features.has(flag.key) ? chanceFrom(learnt.expect(flag, featuresOf(flag), terms)) : 0,
  );
  const joint = jointOf(sightingsOf(learnt, own, flags), wanted);
  const asked = [...flags.entries()].filter(([, { key }]) => features.has(key));
  const chances = asked.map(([flag, { key }]) => [key, significant(at(joint.chances, flag), 6)]);

  function findLenders(pattern: Pattern): Lenders {
    const expect = (question: Question): number =>
      learnt.expect(
        question,
        givenFlags(question, scenario, featuresOf(question), pattern, own.get(pattern.join())),
        terms,
      );
    const expected = Object.fromEntries(amounts.map((question) => [question.key, expect(question)]));
    const among = (others: Donors, mine: readonly Event[] = []): Donors =>
      withAmounts(
        amounts,
        others.length < FEW_DONORS ? [...others, ...mine.map((shown) => ({ shown, expected }))] : others,
      );
    const alike = among(learnt.donors(pattern), own.get(pattern.join()));
    const donors = alike.length > 0 ? alike : among(learnt.donors(), events);
    const target = { shown: scene, expected };
    return { target, donors, alike: nearest(amounts, target, donors) };
  }
  const found = new Map<string, Lenders>();
  const lendersOf = (pattern: Pattern): Lenders => remembered(found, pattern.join(), () => findLenders(pattern));

  const lots = seeded('adaptive quantiles');
  const slices = Array.from({ length: amounts.length > 0 ? SLICES : 0 }, (_, slice) =>
    lendersOf(drawPattern(joint, (slice + 0.5) / SLICES, lots)),
  );
  const likely = [...groupBy(slices, (each) => each)].map(([lenders, { length }]) => ({
    lenders,
    share: length / SLICES,
  }));
  const quantiles = Object.fromEntries(amounts.map((question) => [question.key, quantilesOver(question, likely)]));

  return ({ random, leaning }) => {
    const pattern = drawPattern(joint, leaning(`${scenario.key} flags`, known), random);
    const answers = asked.map(([flag, { key }]) => [key, pattern.includes(flag)]);
    const drawn =
      amounts.length > 0
        ? drawAmounts(amounts, lendersOf(pattern), leaning(`${scenario.key} amounts`, known), random)
        : [];
    return {
      answers: Object.fromEntries([...answers, ...drawn]),
      probabilities: Object.fromEntries(chances),
      quantiles,
    };
  };
}
