import { remembered } from '../../base/collections.js';
import type { PeerEvent, Tallies } from '../../trace/crowd.js';
import { type Event, endOf, type Scene } from '../../trace/event.js';
import { isAmount, isNumeric, isRate, scenarioOf, type Taxonomy } from '../../trace/taxonomy.js';
import { type Terms, termsOf } from '../tracking/terms.js';
import { createTracker } from '../tracking/tracker.js';
import { type Description, describe, type Features, givenFlags } from './features.js';
import { ownForecast } from './own-forecast.js';
import { type Pattern, patternOf } from './patterns.js';

/** Describes each peer's event as it looked from their own past, once. A user's events must first be asked for in order, and calls must not overlap. */
export function createExamples(taxonomy: Taxonomy): (peer: PeerEvent) => Promise<Description> {
  const made = new WeakMap<PeerEvent, Description>();
  /** Most terms recur, and examples are kept, so they share one copy. */
  const allTerms = new Map<string, string>();
  const followers = new Map<string, (peer: PeerEvent) => Promise<Description>>();

  function follower(): (peer: PeerEvent) => Promise<Description> {
    const known = new Map<Event | Scene, Terms>();
    const termsFor: typeof termsOf = (shown, scenario) => remembered(known, shown, () => termsOf(shown, scenario));
    const tracker = createTracker(taxonomy, termsFor);
    const [past, waiting]: [Event[], PeerEvent[]] = [[], []];
    const alike = new Map<string, Event[]>();
    const patternIn = (event: Event): Pattern =>
      patternOf(event, scenarioOf(taxonomy, event.scenario).questions.filter(isRate));
    const alikeOf = (event: Event): Event[] => remembered(alike, `${patternIn(event)} ${event.scenario}`, () => []);
    const crowdOf = ({ rates, item }: PeerEvent) => ({
      rates: async (): Promise<Tallies> => rates,
      item: async (): Promise<Tallies> => item,
    });

    return async (peer) => {
      const { event } = peer;
      for (let next = waiting[0]; next && endOf(next.event) <= event.time; next = waiting[0]) {
        past.push(next.event);
        alikeOf(next.event).push(next.event);
        await tracker.catchUp(past, crowdOf(next));
        known.delete(next.event);
        waiting.shift();
      }
      waiting.push(peer);
      const scenario = scenarioOf(taxonomy, event.scenario);
      const questions = scenario.questions.filter((each) => isNumeric(each) && each.key in event.outcomes);
      // An event's terms hold what the user wrote in it, which a scene must not.
      const { actions: _, ...unwritten } = event;
      const scene = scenario.questions.every(isNumeric) ? event : unwritten;
      const { rates, guides, topic } = await tracker.evidence({ scene, questions }, crowdOf(peer));
      const forecasts = rates.flatMap((rate, place) =>
        questions[place] ? [ownForecast(questions[place], rate, guides[place], topic)] : [],
      );
      const example = describe(scene, scenario, termsFor(scene, scenario), forecasts, past);
      known.delete(unwritten);
      example.terms = example.terms.map((term) => remembered(allTerms, term, () => term));
      for (const question of questions.filter(isAmount)) {
        const features = example.features.get(question.key) as Features;
        example.features.set(question.key, givenFlags(question, scenario, features, patternIn(event), alikeOf(event)));
      }
      return example;
    };
  }

  return async (peer) => {
    const example = made.get(peer) ?? (await remembered(followers, peer.user, follower)(peer));
    made.set(peer, example);
    return example;
  };
}
