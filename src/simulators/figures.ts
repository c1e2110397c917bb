import { z } from 'zod';

/** `lifetime` is the whole past, the recall's own events included. */
const Scope = z.enum(['lifetime']);

/** A fact counted from a past. A baseline reads its fields, and a model reads the template `figure-<kind>`. */
export const Figure = z.discriminatedUnion('kind', [
  /** How often a yes-or-no question was a yes, or the mean of a number question, over some events. */
  z.object({ kind: z.literal('rate'), question: z.string(), scope: Scope, count: z.number(), mean: z.number() }),
  /** A topic: the events that had it, and how many of them the user acted on. */
  z.object({ kind: z.literal('interest'), term: z.string(), scope: Scope, count: z.number(), engaged: z.number() }),
]);
export type Figure = z.infer<typeof Figure>;
