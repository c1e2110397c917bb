import { groupBy } from '../base/collections.js';
import { drawn, seeded } from '../base/random.js';
import type { Outline } from '../trace/event.js';
import type { Pick } from './protocol.js';

/**
 * Shares `count` evenly among the scenarios, and draws uniformly within each. It reads no outcome. A pick's weight is
 * the number of events that it stands for.
 */
export function stratifiedSample(
  events: readonly Outline[],
  count: number | 'all',
  seed: readonly (string | number)[],
): Pick[] {
  if (count === 'all' || events.length <= count) return events.map(({ index }) => ({ index, weight: 1 }));
  const all = [...groupBy(events, (event) => event.scenario)];
  const strata = drawn(all, Math.min(count, all.length), seeded(...seed)).sort((a, b) => a[1].length - b[1].length);
  let left = count;
  const picks = strata.flatMap(([scenario, members], place) => {
    const quota = Math.min(members.length, Math.floor(left / (strata.length - place)));
    left -= quota;
    const weight = (members.length / quota) * (all.length / strata.length);
    return drawn(members, quota, seeded(...seed, scenario)).map(({ index }) => ({ index, weight }));
  });
  return picks.sort((a, b) => a.index - b.index);
}
