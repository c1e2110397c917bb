import { at } from '../base/collections.js';
import { drawFor } from '../base/hash.js';
import { ROW_GROUP_EVENTS } from './layout.js';
import type { StoredUser } from './timeline.js';

export interface Strangers {
  /** Undefined where there is no one else. */
  of(user: string, seed: number): string | undefined;
  /** Some users, in an order that reads a long timeline once for its own user and for the one whose stranger it is. */
  order(chosen: readonly string[], seed: number): string[];
}

/**
 * Everyone's stranger stands the same drawn number of places after them, in a ring of all users. So each past is lent
 * once, and a control sees the same pasts as a real run, dealt to the wrong people. The step is a long one, since
 * neighbouring ids can belong to people who are alike.
 */
export function strangersAmong(users: readonly StoredUser[]): Strangers {
  const places = new Map(users.map(({ id }, place) => [id, place]));

  function after(user: string, seed: number): StoredUser | undefined {
    const shortest = Math.ceil(users.length / 4);
    const step = shortest + Math.floor(drawFor('stranger', seed) * (users.length - 2 * shortest + 1));
    const stranger = at(users, ((places.get(user) ?? 0) + step) % users.length);
    return stranger.id === user ? undefined : stranger;
  }

  return {
    of: (user, seed) => after(user, seed)?.id,
    order(chosen, seed) {
      const left = new Set(chosen);
      const ordered: string[] = [];
      for (const first of chosen) {
        for (let user = first; left.delete(user); ) {
          ordered.push(user);
          const stranger = after(user, seed);
          // Short timelines are read with their neighbours', so id order suits them better.
          if (stranger && stranger.events >= ROW_GROUP_EVENTS / 2) user = stranger.id;
        }
      }
      return ordered;
    },
  };
}
