import { z } from 'zod';

/** Over some events: the share of yeses, or the typical amount. A count is not whole where old events weigh less. */
const Seen = z.object({ count: z.number(), mean: z.number() });
export type Seen = z.infer<typeof Seen>;

/** The same, beside what was usual when those events happened. */
const Compared = Seen.extend({ usual: z.number() });
export type Compared = z.infer<typeof Compared>;

const Rate = z.object({
  kind: z.literal('rate'),
  question: z.string(),
  /** The whole past, the recall's own events included. */
  lifetime: Seen,
  /** About the last twenty events, and the last three. */
  recent: Seen.optional(),
  latest: Seen.optional(),
  /** Events that share words or categories with the scene; sizes, such as a length or a price; and its time of day. */
  similar: Compared.optional(),
  sized: Compared.optional(),
  hour: Compared.optional(),
  /** Other users: on everything, and on the scene's item, beside their record on this user's other items. */
  crowd: Seen.optional(),
  item: Compared.optional(),
});
export type Rate = z.infer<typeof Rate>;

/** How much the user engages with the scene's topics in every scenario, and how well it matches an open intent (0 to 1). */
const Topic = Compared.extend({ kind: z.literal('topic'), intent: z.number() });
export type Topic = z.infer<typeof Topic>;

/** How far each signal has been worth trusting for this user, and the chance from which a yes had the best F1. */
const Guide = z.object({
  kind: z.literal('guide'),
  question: z.string(),
  weights: z.array(z.number()),
  threshold: z.number().optional(),
});
export type Guide = z.infer<typeof Guide>;

/** What some events have in common, the closest likeness first. A `word` is one of a title or a search. */
export const LIKENESSES = ['item', 'title', 'description', 'category', 'word'] as const;
export type Likeness = (typeof LIKENESSES)[number];

/** A fact counted from a past. A baseline reads its fields, and a model reads the template `figure-<kind>`. */
export const Figure = z.discriminatedUnion('kind', [
  Rate,
  Topic,
  Guide,
  /** A scenario's events, or those of them that share a term with the scene. A value is the yeses, or the median amount. */
  z.object({
    kind: z.literal('tally'),
    scenario: z.string(),
    of: z.enum(LIKENESSES).optional(),
    term: z.string().optional(),
    count: z.number(),
    outcomes: z.array(z.object({ question: z.string(), count: z.number(), value: z.number() })),
  }),
  z.object({
    kind: z.literal('quantiles'),
    question: z.string(),
    low: z.number(),
    median: z.number(),
    high: z.number(),
    top: z.number(),
  }),
  /** The share of the user's events in each quarter of the day, from midnight. */
  z.object({ kind: z.literal('hours'), shares: z.array(z.number()).length(4) }),
  /** A topic: the events that had it, how many of them the user acted on, and the share that is usual for them. */
  z.object({
    kind: z.literal('interest'),
    of: z.enum(LIKENESSES).optional(),
    term: z.string(),
    /** For a word, the last title that had it. */
    example: z.string().optional(),
    rising: z.boolean().optional(),
    avoided: z.boolean().optional(),
    count: z.number(),
    engaged: z.number(),
    usual: z.number().optional(),
  }),
  /** A search or a cart that no purchase has followed. */
  z.object({ kind: z.literal('intent'), question: z.string(), text: z.string(), daysAgo: z.number() }),
  /** Something that the user wrote. */
  z.object({ kind: z.literal('words'), question: z.string(), text: z.string() }),
]);
export type Figure = z.infer<typeof Figure>;
