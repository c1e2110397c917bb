import { groupBy, leading, once, remembered } from '../base/collections.js';
import { drawFor } from '../base/hash.js';
import type { Crowd, PeerEvent, Peers, Popularity, Tallies } from '../trace/crowd.js';
import { type Event, endOf } from '../trace/event.js';
import { popularityOf } from '../trace/popularity.js';
import { ownChoices } from '../trace/questions/choice.js';
import { optionsOf } from '../trace/questions/options.js';
import { scenarioOf, type Taxonomy } from '../trace/taxonomy.js';

/** No more users are read once the sample has this many events, so its cost does not grow with the dataset. */
const MOST_EVENTS = 40_000;
/** Toward that number, this many options of a slate count as one more event. */
const OPTIONS_AN_EVENT = 4;
/** Users are drawn with their neighbours by id, up to this many events, since those are stored together. */
const NEIGHBOURS_EVENTS = 1000;
/** Each user learns from all folds but their own. One sample for each user would be learnt once for each user. */
const FOLDS = 4;
/** A long timeline is thinned in stretches, which keep what one event says of the next. */
const STRETCH = 16;
/** How many come before the thinning starts. Several scenarios share a user's part of the sample. */
const WHOLE_STRETCHES = { alone: 8, shared: 4 };

export type PeerSample = (user: string, time: number) => Peers;
type User = { id: string; events: number };
type Reader = (user: string) => Promise<{ events: readonly Event[]; crowdAt: (time: number) => Crowd }>;

/** All of a scenario's first events, then half as many again each time that their number doubles. It looks at no later event. */
function isSampled(place: number, whole: number): boolean {
  const stretch = Math.floor(place / STRETCH);
  return stretch < whole || stretch % 2 ** Math.floor(Math.log2((2 * stretch) / whole)) === 0;
}

export function inDrawnOrder(users: readonly User[]): string[] {
  let [events, draw] = [Number.POSITIVE_INFINITY, 0];
  const drawn = users.map((user) => {
    if (events >= NEIGHBOURS_EVENTS) [events, draw] = [0, drawFor('peers', user.id)];
    events += user.events;
    return { id: user.id, draw };
  });
  return drawn.sort((a, b) => a.draw - b.draw).map(({ id }) => id);
}

export async function samplePeers(users: readonly User[], taxonomy: Taxonomy, read: Reader): Promise<PeerSample> {
  const whole = taxonomy.scenarios.length > 1 ? WHOLE_STRETCHES.shared : WHOLE_STRETCHES.alone;
  const folds = new Map<string, number>();
  const sample: PeerEvent[] = [];
  let options = 0;
  for (const user of inDrawnOrder(users)) {
    if (sample.length + options / OPTIONS_AN_EVENT >= MOST_EVENTS) break;
    folds.set(user, folds.size % FOLDS);
    const { events, crowdAt } = await read(user);
    for (const [key, ofScenario] of groupBy(events, ({ scenario }) => scenario)) {
      const { questions } = scenarioOf(taxonomy, key);
      const asked = (all: Tallies): Tallies =>
        Object.fromEntries(questions.flatMap(({ key }) => (all[key] ? [[key, all[key]]] : [])));
      const choices = ownChoices({ questions });
      const offered = (event: Event) => choices.filter((question) => optionsOf(question, event).length > 0);
      // A long list of what was taken before the log must not thin out the slates after it.
      const kinds = [...groupBy(ofScenario, (event) => offered(event).length > 0).values()];
      for (const event of kinds.flatMap((some) => some.filter((_, place) => isSampled(place, whole)))) {
        const crowd = crowdAt(event.time);
        const item = event.item === undefined ? {} : await crowd.item(event.item);
        const popularity: Record<string, Popularity> = {};
        for (const question of offered(event)) {
          popularity[question.key] = await popularityOf(question, event, crowd, true);
          options += optionsOf(question, event).length;
        }
        sample.push({
          user,
          event,
          rates: asked(await crowd.rates()),
          item,
          ...(choices.length > 0 && { popularity }),
        });
      }
    }
  }
  sample.sort((a, b) => endOf(a.event) - endOf(b.event));

  const name = Symbol('sample');
  const groups = new Map<number | undefined, Pick<Peers, 'group' | 'events'>>();
  return (user, time) => {
    const fold = folds.get(user);
    const { group, events } = remembered(groups, fold, () => ({
      group: Symbol('peers'),
      events: sample.filter((peer) => folds.get(peer.user) !== fold),
    }));
    const size = leading(events, ({ event }) => endOf(event) <= time);
    const earlier = once(() => events.slice(0, size));
    return {
      sample: name,
      group,
      size,
      get events() {
        return earlier();
      },
    };
  };
}
