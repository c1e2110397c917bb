import { z } from 'zod';
import { Stop } from '../../base/errors.js';
import { faultIn } from '../../base/read.js';
import type { Event } from '../../trace/event.js';
import { Figure } from '../figures.js';
import type { Recall } from '../types.js';

const Indexes = z.array(z.union([z.number(), z.object({ index: z.number() }).transform(({ index }) => index)]));

/** A misspelt field would otherwise pass for an empty recall. A program's reply may repeat what it answers. */
const Recalled = z.strictObject({
  ...Object.fromEntries(['id', 'type', 'key'].map((name) => [name, z.unknown().optional()])),
  events: Indexes.default([]),
  examples: Indexes.optional(),
  figures: z.array(Figure).optional(),
  notes: z.array(z.string()).optional(),
  // These two come from a built-in memory, whose recall a plug-in may pass on.
  givenUp: z.number().nonnegative().optional(),
  provisional: z.number().nonnegative().optional(),
});

/** Turns what a plug-in chose into a recall of the engine's own events, oldest first. */
export function recallFrom(
  name: string,
  given: unknown,
  target: string,
  eventAt: (index: number) => Event | undefined,
): Recall {
  const bad = (what: string): Stop => new Stop(`The plug-in ${name} gave a bad recall for target ${target}: ${what}.`);
  const checked = Recalled.safeParse(given);
  if (!checked.success) throw bad(`${faultIn(checked.error)}. Give {events, examples?, notes?, figures?}`);
  const { events, examples, figures, notes, givenUp, provisional } = checked.data;
  const chosen = [...new Set([...events, ...(examples ?? [])])].sort((a, b) => a - b);
  const own = chosen.map((index) => {
    const event = eventAt(index);
    if (!event) throw bad(`event ${index} is not in its past. Choose among the events that you were given`);
    return event;
  });
  return { events: own, examples, figures, notes, givenUp, provisional };
}

/** As a program is sent it. */
export function wireRecall({ events, examples = [], figures = [], notes = [] }: Recall): object {
  return { events: events.map(({ index }) => index), examples, figures, notes };
}
