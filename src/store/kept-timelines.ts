import { portable, recipeOf } from '../base/portable.js';
import type { Event } from '../trace/event.js';
import type { Dataset } from './types.js';

/** About 200 MB, with their rendered text. */
const KEPT_EVENTS = 100_000;

/** For work that walks the same users many times: the first timelines are read once, up to `KEPT_EVENTS`. */
export function keepingTimelines(dataset: Dataset): Dataset {
  const kept = new Map<string, readonly Event[]>();
  let size = 0;
  const keeping: Dataset = {
    ...dataset,
    async timeline(user, indexes) {
      if (indexes) {
        const wanted = new Set(indexes);
        return kept.get(user)?.filter(({ index }) => wanted.has(index)) ?? dataset.timeline(user, indexes);
      }
      const events = kept.get(user) ?? (await dataset.timeline(user));
      if (!kept.has(user) && size + events.length <= KEPT_EVENTS) {
        kept.set(user, events);
        size += events.length;
      }
      return events.slice();
    },
  };
  return portable(keeping, recipeOf(dataset));
}
