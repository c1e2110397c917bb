import { type Random, seeded } from '../../base/random.js';
import { normal, rankOf } from '../normal.js';

/** In events' worth: what is known of a user before any of their events. */
const DOUBT = 4;

/** The chance in one repeat's draw for one target. */
export interface Luck {
  random: Random;
  /**
   * Even on [0, 1), but it leans the same way on all of a user's targets, the more so the fewer of their `events` are
   * known. A short past leaves open who they are, and without this every such user would be drawn as the average one.
   */
  leaning(topic: string, events: number): number;
}

export function luckOf(
  seed: number,
  { id, user }: { id: string; user: string },
  repeat: number,
  runsFree = false,
): Luck {
  const random = seeded('adaptive', seed, id, repeat);
  return {
    random,
    leaning(topic, events) {
      // Running free, its own draws join the past and make users differ, so a leaning would count that twice.
      const share = runsFree ? 0 : 1 / (events + DOUBT);
      const lasting = normal(seeded('adaptive leaning', seed, user, topic, repeat));
      const value = Math.sqrt(share) * lasting + Math.sqrt(1 - share) * normal(random);
      return rankOf(value);
    },
  };
}
