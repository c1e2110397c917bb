import { z } from 'zod';
import { at } from '../base/collections.js';
import type { Event } from '../trace/event.js';
import type { Recall, Tools } from './types.js';

/** The option of each memory that ends in a window. `--window-step` sets it. */
export const WindowStep = z.number().int().positive().default(1);

/**
 * The newest whole events that fit a budget. One that could never fit is passed over, so that it does not hide all
 * before it. With a step, the window starts only at a multiple of it, and successive prompts share their beginning.
 */
export function newestEvents(past: readonly Event[], budget: number, size: Tools['size'], step = 1): Recall {
  let room = budget;
  let start = past.length;
  const oversized = new Set<Event>();
  for (; start > 0 && room > 0; start--) {
    const event = at(past, start - 1);
    const tokens = size(event);
    if (tokens > budget) oversized.add(event);
    else if (tokens > room) break;
    else room -= tokens;
  }
  // A step too long for this window is halved, so that at least half of the window stays.
  let stride = step;
  while (stride > 1 && stride > (past.length - start) / 2) stride = Math.floor(stride / 2);
  const stepped = Math.ceil(start / stride) * stride;
  const window = past.slice(stepped);
  const events = oversized.size > 0 ? window.filter((event) => !oversized.has(event)) : window;
  return step > 1 ? { events, givenUp: stepped - start } : { events };
}
