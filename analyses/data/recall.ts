import { mean } from 'simple-statistics';
import { groupBy } from '../../src/base/collections.js';
import { interruption } from '../../src/base/errors.js';
import type { Feedback } from '../../src/base/feedback.js';
import { drawn, seeded } from '../../src/base/random.js';
import { type Estimate, MIN_CLUSTERS } from '../../src/scoring/inference.js';
import { meanOf, withInterval } from '../../src/scoring/measure.js';
import type { Recall } from '../../src/simulators/types.js';
import type { Chain, Link } from './roles.js';
import { type Cohort, someUsers } from './scan.js';

/** A percentage of chains' links. */
export interface Recalled extends Estimate {
  links: number;
}

export interface MemoryRecall {
  memory: string;
  budget: number;
  /** The chains that it was replayed on. */
  chains: number;
  /** The mean number of whole events that it recalled. */
  events: number;
  recalled: Recalled;
  byAge: (Recalled & { age: string })[];
  byScenario: (Recalled & { scenario: string })[];
}

/** For each memory, what it recalls before each of these events of a user. One that has no answer yet is undefined. */
export type Replay = (user: string, indexes: readonly number[]) => Promise<Map<string, (Recall | undefined)[]>>;

const CHAINS_PER_USER = 20;
const REPLAYED = { users: 30, events: 80_000 };

/** A replay renders and counts a whole timeline, so it runs on a sample: never one too small for intervals. */
export function defaultReplayUsers({ users, events }: Cohort): number {
  return Math.max(MIN_CLUSTERS, Math.min(REPLAYED.users, Math.floor((REPLAYED.events * users.length) / events)));
}

const AGES = [
  { age: 'up to 1 day', most: 1 },
  { age: '1 to 3 days', most: 3 },
  { age: '3 to 7 days', most: 7 },
  { age: '7 to 14 days', most: 14 },
  { age: 'over 14 days', most: Number.POSITIVE_INFINITY },
];

interface Trial extends Link {
  user: string;
  recalled: boolean;
}

function recalledOf(trials: readonly Trial[]): Recalled {
  const measure = meanOf(trials, {
    cluster: ({ user }) => user,
    value: ({ recalled }) => 100 * Number(recalled),
    max: 100,
  });
  return { ...withInterval(measure), links: trials.length };
}

/** How much of each conversion's chain each memory would put before a simulator that had to predict it. */
export async function recallOfChains(
  chains: readonly Chain[],
  replay: Replay,
  settings: { budget: number; users: number; seed: number; scenarios: readonly string[] },
  { signal, onProgress }: Feedback = {},
): Promise<MemoryRecall[]> {
  const { budget, seed } = settings;
  const byUser = groupBy(
    chains.filter(({ converted, links }) => converted && links.length > 0),
    ({ user }) => user,
  );
  const users = someUsers(byUser.keys(), settings.users, seed);
  const replays: { memory: string; events: number; trials: Trial[] }[] = [];
  for (const [done, user] of [...users].entries()) {
    if (signal?.aborted) throw interruption();
    const own = byUser.get(user) ?? [];
    const chosen = drawn(own, Math.min(own.length, CHAINS_PER_USER), seeded('replay', seed, user)).sort(
      (a, b) => a.index - b.index,
    );
    for (const [memory, recalls] of await replay(
      user,
      chosen.map(({ index }) => index),
    )) {
      for (const [place, { links }] of chosen.entries()) {
        const events = recalls[place]?.events;
        if (!events) continue;
        const held = new Set(events.map(({ index }) => index));
        replays.push({
          memory,
          events: events.length,
          trials: links.map((link) => ({ ...link, user, recalled: held.has(link.index) })),
        });
      }
    }
    onProgress?.({ label: 'users replayed', done: done + 1, total: users.size });
  }
  return Array.from(
    groupBy(replays, ({ memory }) => memory),
    ([memory, own]) => {
      const trials = own.flatMap((each) => each.trials);
      const byAge = groupBy(trials, ({ days }) => AGES.find(({ most }) => days <= most)?.age);
      const byScenario = groupBy(trials, ({ scenario }) => scenario);
      return {
        memory,
        budget,
        chains: own.length,
        events: mean(own.map(({ events }) => events)),
        recalled: recalledOf(trials),
        byAge: AGES.filter(({ age }) => byAge.has(age)).map(({ age }) => ({
          age,
          ...recalledOf(byAge.get(age) ?? []),
        })),
        byScenario: settings.scenarios
          .filter((scenario) => byScenario.has(scenario))
          .map((scenario) => ({ scenario, ...recalledOf(byScenario.get(scenario) ?? []) })),
      };
    },
  );
}
