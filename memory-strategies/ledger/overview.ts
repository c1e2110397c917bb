import type { Figure } from '../../src/simulators/figures.js';
import { type Terms, termsOf } from '../../src/simulators/tracking/terms.js';
import { isEngaged } from '../../src/trace/content.js';
import type { Event } from '../../src/trace/event.js';
import { questionsIn, scenarioOf, type Taxonomy } from '../../src/trace/taxonomy.js';
import { createInterests } from './interests.js';
import { namesOf } from './names.js';
import { createRoutine } from './routine.js';
import { createTallies } from './tallies.js';

const MOST_INTERESTS = 6;

/** The counts of a growing past that a person can read: what the user does, takes to and writes, and when. */
export function createOverview(taxonomy: Taxonomy) {
  const [interests, routine, tallies] = [createInterests(), createRoutine(taxonomy), createTallies(taxonomy)];
  let seen = 0;

  function add(event: Event, terms: Terms = termsOf(event, scenarioOf(taxonomy, event.scenario))): void {
    const [scenario, names] = [scenarioOf(taxonomy, event.scenario), namesOf(event, terms)];
    interests.add(scenario, names, terms, isEngaged(event, scenario));
    routine.add(event);
    tallies.add(event, names);
    seen += 1;
  }

  const overview = {
    routine,
    tallies,
    add,
    interests: (): Figure[] => interests.figures(MOST_INTERESTS),
    catchUp(past: readonly Event[]): void {
      for (const event of past.slice(seen)) add(event);
    },
    /** All that bears on no one scene. */
    figures: (): Figure[] => [
      ...tallies.scenarios(),
      ...overview.interests(),
      ...routine.words(questionsIn(taxonomy)),
      ...routine.hours(),
    ],
  };
  return overview;
}
