import { z } from 'zod';
import { Condition, readsContextAlone } from '../rules.js';

export const Key = z.string().min(1);

/** One wording for every language, or one for each. */
export const Words = z.union([z.string(), z.strictObject({ en: z.string(), zh: z.string().optional() })]);
export type Words = z.infer<typeof Words>;

/** What a question of any kind has. */
export const COMMON_FIELDS = {
  /** Unique in the taxonomy. */
  key: Key,
  /** As it is put to a simulator. */
  text: Words,
  /** As a past event tells it, such as "liked". */
  label: Words,
  /** The action that it is about. */
  action: Key,
  /** It is asked only where this holds. It may read the context alone. */
  when: Condition.refine(
    readsContextAlone,
    'it may read only the context, since being asked must give no outcome away',
  ).optional(),
  /** The part of the score that it counts toward. With none, it has only its own metrics. */
  component: Key.refine(
    (name) => !['overall', 'behavior'].includes(name),
    'that name is kept for a mean of the components',
  ).optional(),
  /** How the official protocol departs: it does not ask it, does not score it, or asks it only on a tag. */
  official: z.union([z.enum(['unasked', 'unscored']), z.strictObject({ askedIf: Key })]).optional(),
  /** An `intent` (a search, a cart) stays open until a `conversion` (a purchase) follows it. */
  funnel: z.enum(['intent', 'conversion']).optional(),
};

/** What a field of a scene, or of an option, has. */
export const FIELD = {
  /** `*` stands for any text, as in `*_cnt`. */
  key: Key,
  label: Words.optional(),
  /** What kind of text it holds. Retrieval reads all four, and interests come first from titles and categories. */
  role: z.enum(['title', 'category', 'text', 'transcript']).optional(),
  /** Splits a category that holds several, such as `Comedy|Drama`. */
  separator: z.string().min(1).optional(),
};
