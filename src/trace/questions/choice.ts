import { z } from 'zod';
import { sumBy } from '../../base/collections.js';
import { oneLine } from '../../base/strings.js';
import { textIn } from '../values.js';
import { readChoice } from './choice-reading.js';
import { COMMON_FIELDS, FIELD, Key } from './fields.js';
import type { QuestionKind } from './kind.js';
import { answerOf, fieldIn, idsOf, type Option, optionsNamed, optionsOf, picksIn } from './options.js';

const schema = z
  .strictObject({
    ...COMMON_FIELDS,
    kind: z.literal('choice'),
    /** A field of an action that holds an id or a list of them, or a yes-or-no question for each of `options`. */
    truth: z.union([z.strictObject({ action: Key, field: Key }), z.strictObject({ flags: z.array(Key) })]),
    /** A fixed set. */
    options: z.array(Key).min(2).optional(),
    /** Or the context field that lists each scene's options: ids, or objects with an `id`. */
    slate: Key.optional(),
    /** What is shown of each option of a slate. */
    fields: z.array(z.strictObject(FIELD)).default([]),
    /** Whether users may take more than one, and whether they may take nothing. */
    several: z.boolean().default(false),
    none: z.boolean().default(false),
    /** `shown`: users saw this order. `shuffled`: it means nothing. `sampled`: they never saw the other options. */
    order: z.enum(['shown', 'shuffled', 'sampled']).default('shown'),
  })
  .refine(({ options, slate }) => !options !== !slate, 'give a choice either "options" or "slate"')
  .refine(({ options = [] }) => new Set(options).size === options.length, 'an option is listed twice')
  .refine(
    ({ truth, options }) => !('flags' in truth) || truth.flags.length === options?.length,
    'give one flag for each option',
  );
export type Choice = z.infer<typeof schema>;

export const isChoice = <Q extends { kind: string }>(question: Q): question is Extract<Q, { kind: 'choice' }> =>
  question.kind === 'choice';

/** The yes-or-no questions that a choice answers, one for each option. */
export const flagsOf = ({ truth }: Choice): readonly string[] => ('flags' in truth ? truth.flags : []);

/** Without any choice among actions, which is forecast by its yes-or-no questions. */
export const ownChoices = ({ questions }: { questions: readonly (Choice | { kind: string })[] }): Choice[] =>
  questions.filter((question): question is Choice => isChoice(question) && flagsOf(question).length === 0);

/** An option on one line: its id, and then its fields. */
export function optionText({ fields }: Choice, option: Option): string {
  if (typeof option === 'string') return oneLine(option);
  const parts = fields.flatMap(({ key, role }) => {
    const text = textIn(fieldIn(option, key)).trim();
    return text ? [role === 'title' ? text : `${key}: ${text}`] : [];
  });
  return oneLine([option.id, ...parts].join(' | '));
}

// A reply names options by number, so its schema is the same for every slate, and a provider's prefix cache holds.
const PICKS = { type: 'array', items: { type: 'integer' } };
const CHANCES = {
  type: 'array',
  items: {
    type: 'object',
    properties: { option: { type: 'integer' }, chance: { type: 'number' } },
    required: ['option', 'chance'],
    additionalProperties: false,
  },
};
/** The templates ask for the chances of this many options at most. */
const MOST_STATED = 20;
const TOKENS = { pick: 4, chance: 32 };

export const choice: QuestionKind<Choice, string> = {
  label: 'choice',
  schema,
  numeric: null,
  facts: (question, scene) => ({
    several: question.several,
    none: question.none,
    options: scene && idsOf(question, scene),
  }),
  truth({ truth, options = [] }, { actions, outcomes }) {
    if ('flags' in truth) {
      const isKnown = truth.flags.every((flag) => outcomes[flag] !== undefined);
      return isKnown ? answerOf(options.filter((_, place) => outcomes[truth.flags[place] ?? ''] === 1)) : undefined;
    }
    const value = actions.find(({ type }) => type === truth.action)?.[truth.field];
    if (value === undefined || value === null) return undefined;
    return answerOf(Array.isArray(value) ? value.map(textIn) : picksIn(textIn(value)));
  },
  deed(question, truth, label, _, event) {
    // Its flags tell it.
    if ('flags' in question.truth) return undefined;
    const offered = question.order === 'sampled' || question.options ? 0 : optionsOf(question, event).length;
    const taken = optionsNamed(question, event, truth).map((option) => optionText(question, option));
    return `${label}${offered > 0 ? ` (${taken.length}/${offered})` : ''}: ${taken.join(' + ') || '-'}`;
  },
  reply: ({ several, none }) => ({
    schema: PICKS,
    tokens: 32 + (several ? TOKENS.pick * MOST_STATED : 0),
    view: { choice: true, several, none },
  }),
  stating: {
    schema: {
      type: 'object',
      properties: { answer: PICKS, chances: CHANCES },
      required: ['answer', 'chances'],
      additionalProperties: false,
    },
    tokens: 32 + (TOKENS.pick + TOKENS.chance) * MOST_STATED,
    read: (question, value, { scene }) => readChoice(value, question, idsOf(question, scene ?? { context: {} })),
  },
  read: (_, value) => (typeof value === 'boolean' ? undefined : answerOf(picksIn(String(value).trim()))),
  expected: "an option's id, or a list of ids",
  is: (value) => typeof value === 'string',
  grade(_, { truth, answer }) {
    const [real, simulated] = [picksIn(truth), picksIn(answer)];
    const shared = sumBy(simulated, (id) => Number(real.includes(id)));
    // By the F1 of the two sets, taking everything would beat a guess.
    const all = real.length + simulated.length - shared;
    return { truth: real.length, answer: simulated.length, credit: all > 0 ? (100 * shared) / all : 100 };
  },
  fallback: () => answerOf([]),
};
