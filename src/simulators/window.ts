import { z } from 'zod';
import { at } from '../base/collections.js';
import type { Event } from '../trace/event.js';
import type { Figure } from './figures.js';
import type { Cue, Recall, Tools } from './types.js';

/** The option of each memory that ends in a window. `--window-step` sets it. */
export const WindowStep = z.number().int().positive().default(1);

type Sizes = Pick<Tools, 'size' | 'sizeAfter'>;

/**
 * The newest whole events that fit a budget. One that could never fit is passed over, so that it does not hide all
 * before it. With a step, the window starts only at a multiple of it, and successive prompts share their beginning.
 */
export function newestEvents(
  { past, budget, held }: Pick<Cue, 'past' | 'budget' | 'held'>,
  tools: Sizes,
  step = 1,
): Recall {
  let room = budget;
  let start = past.length;
  let next: Event | undefined;
  let nextSize = 0;
  const passedOver = new Set<Event>();
  for (; start > 0 && room > 0; start--) {
    const event = at(past, start - 1);
    const size = held?.has(event) ? Infinity : tools.size(event);
    if (size > budget || size === Infinity) {
      passedOver.add(event);
      continue;
    }
    // It takes over the date of the next event, where they share one.
    const tokens = size - (next ? nextSize - tools.sizeAfter(next, event) : 0);
    if (tokens > room) break;
    room -= tokens;
    next = event;
    nextSize = size;
  }
  // A step too long for this window is halved, so that at least half of the window stays.
  let stride = step;
  while (stride > 1 && stride > (past.length - start) / 2) stride = Math.floor(stride / 2);
  const stepped = Math.ceil(start / stride) * stride;
  const window = past.slice(stepped);
  const events = passedOver.size > 0 ? window.filter((event) => !passedOver.has(event)) : window;
  return step > 1 ? { events, givenUp: stepped - start } : { events };
}

/** Takes the parts in order of worth, each if there is still room for it. */
export function packed(
  parts: readonly (Event | Figure)[],
  budget: number,
  { size }: Sizes,
): { events: Event[]; figures: Figure[] } {
  let room = budget;
  const kept = [...new Set(parts)].filter((part) => {
    if (room <= 0 || size(part) > room) return false;
    room -= size(part);
    return true;
  });
  return {
    events: kept.filter((part): part is Event => 'actions' in part).sort((a, b) => a.index - b.index),
    figures: kept.filter((part): part is Figure => !('actions' in part)),
  };
}
