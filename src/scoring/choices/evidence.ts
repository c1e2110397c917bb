// All that may be known of a choice before it is made.
import { at, remembered, sumBy } from '../../base/collections.js';
import type { Popularity } from '../../trace/crowd.js';
import type { Event, Scene } from '../../trace/event.js';
import { allowed } from '../../trace/questions/chances.js';
import { type Choice, choice } from '../../trace/questions/choice.js';
import { idOf, type Option, optionsNamed, optionsOf } from '../../trace/questions/options.js';

/** One of the user's own earlier choices. */
export interface Earlier {
  /** False for what they took before the log began. */
  wasOffered: boolean;
  taken: readonly Option[];
}

export interface Evidence {
  question: Choice;
  options: readonly Option[];
  crowd: Popularity;
  /** The newest first. */
  own: readonly Earlier[];
  /** For each option: how often the user took it, and how many choices ago they last did, or Infinity. */
  counts: number[];
  ages: number[];
}

const MOST_EARLIER = 200;
/** In choices' worth: how far a user's number of picks is taken to be the crowd's. */
const COUNT_DOUBT = 5;

const known = new WeakMap<Event, Map<string, Earlier | null>>();

export function earlierOf(question: Choice, event: Event): Earlier | null {
  return remembered(
    remembered(known, event, () => new Map<string, Earlier | null>()),
    question.key,
    () => {
      const truth = choice.truth(question, event);
      return truth === undefined
        ? null
        : { wasOffered: optionsOf(question, event).length > 0, taken: optionsNamed(question, event, truth) };
    },
  );
}

export function evidenceOf(
  question: Choice,
  scene: Pick<Scene, 'scenario' | 'context'>,
  past: readonly Event[],
  crowd: Popularity,
): Evidence {
  const options = optionsOf(question, scene);
  const own: Earlier[] = [];
  for (let place = past.length - 1; place >= 0 && own.length < MOST_EARLIER; place--) {
    const event = at(past, place);
    const earlier = event.scenario === scene.scenario && earlierOf(question, event);
    if (earlier) own.push(earlier);
  }
  const places = new Map(options.map((option, place) => [idOf(option), place]));
  const [counts, ages] = [options.map(() => 0), options.map(() => Infinity)];
  for (const [age, { taken }] of own.entries()) {
    for (const place of taken.flatMap((option) => places.get(idOf(option)) ?? [])) {
      counts[place] = at(counts, place) + 1;
      ages[place] = Math.min(at(ages, place), age);
    }
  }
  return { question, options, crowd, own, counts, ages };
}

/** How many options the user is expected to take. */
export function expectedPicks({ question, crowd: { picks }, own }: Evidence): number {
  const offers = own.filter(({ wasOffered }) => wasOffered);
  const usual = (picks.sum + 1) / (picks.count + 1);
  const mean = (sumBy(offers, ({ taken }) => taken.length) + COUNT_DOUBT * usual) / (offers.length + COUNT_DOUBT);
  return allowed(question, mean);
}
