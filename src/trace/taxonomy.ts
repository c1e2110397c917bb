import { z } from 'zod';
import { remembered } from '../base/collections.js';
import { packageJson } from '../base/paths.js';
import { parseWith } from '../base/read.js';
import type { Language } from './event.js';
import { FIELD, Key, Words } from './questions/fields.js';
import * as registry from './questions/index.js';
import type { Answer, QuestionKind } from './questions/kind.js';
import { Condition } from './rules.js';

const Field = z.strictObject({
  ...FIELD,
  /** On an event with this tag the field tells what the user did, so it is never part of a scene. */
  outcomeIf: Key.optional(),
});
export type Field = z.infer<typeof Field>;

export type Question = z.infer<(typeof registry)[keyof typeof registry]['schema']>;
type OfKind = Pick<Question, 'kind'>;

/** The type holds each export's name to the `kind` in its schema. */
const KINDS: { [K in Question['kind']]: QuestionKind<Extract<Question, { kind: K }>, Answer> } = { ...registry };
export const KIND_NAMES = Object.keys(KINDS) as Question['kind'][];
const schemas = Object.values(KINDS).map(({ schema }) => schema);
export const Question = z.discriminatedUnion('kind', schemas as [(typeof schemas)[number]]);

export const kindOf = ({ kind }: OfKind): QuestionKind<Question, Answer> => KINDS[kind];
export const isNumeric = ({ kind }: OfKind): boolean => KINDS[kind].numeric !== null;
export const isRate = ({ kind }: OfKind): boolean => KINDS[kind].numeric?.is === 'rate';
export const isAmount = ({ kind }: OfKind): boolean => KINDS[kind].numeric?.is === 'amount';
export const isJudged = (question: Question): boolean => 'scoring' in question && question.scoring === 'judge';
export const polarityOf = (question: Question) => ('polarity' in question ? question.polarity : undefined);

/** What a table's cell holds, for an answer to a question. */
export type CellType = 'flag' | 'number' | 'text';
export const cellOf = (of: OfKind): CellType => (isRate(of) ? 'flag' : isAmount(of) ? 'number' : 'text');

const Scenario = z.strictObject({
  key: Key,
  label: Words,
  /** What source files call it, in any letter case. */
  names: z.array(Key).default([]),
  /** The context field that identifies the item. */
  item: Key.optional(),
  /** The context fields that make a scene. Others are stored, and never shown. */
  fields: z.array(Field),
  /**
   * Named tests, stored with each event. Protocols read four: `noise` (left out everywhere), `bare` (too little
   * context to be a target), and for the official one `official_noise` and `high_value`.
   */
  tags: z.record(Key, Condition).default({}),
  questions: z.array(Question),
});
export type Scenario = z.infer<typeof Scenario>;

const ActionKind = z.strictObject({
  key: Key,
  label: Words,
  /** Fields of the action that a past event shows, such as a gift's amount. */
  details: z.array(Key).default([]),
});

/** The scenarios of a dataset, with their fields, actions and questions. The engine itself names none of them. */
export const Taxonomy = z
  .strictObject({
    version: z.literal(1).default(1),
    name: Key,
    scenarios: z.array(Scenario).min(1),
    actions: z.array(ActionKind).default([]),
    /** The first and last day of each period of the official protocol. Without them, only `strict` applies. */
    periods: z
      .strictObject({ history: z.tuple([z.iso.date(), z.iso.date()]), test: z.tuple([z.iso.date(), z.iso.date()]) })
      .optional(),
  })
  .superRefine(({ scenarios }, context) => {
    for (const keys of [scenarios, scenarios.flatMap((scenario) => scenario.questions)].map(keysOf)) {
      const repeated = keys.find((key, index) => keys.indexOf(key) !== index);
      if (repeated) context.addIssue({ code: 'custom', message: `the key "${repeated}" is used twice` });
    }
    // Answers and outcomes are plain objects, by question, and every object already has these.
    const taken = keysOf(scenarios.flatMap(({ questions }) => questions)).find((key) => key in {});
    if (taken) context.addIssue({ code: 'custom', message: `a question cannot be named "${taken}", so rename it` });
    for (const { key, fields, questions, tags } of scenarios) {
      const used = [
        ...fields.map((field) => field.outcomeIf),
        ...questions.map(({ official }) => (typeof official === 'object' ? official.askedIf : undefined)),
      ];
      const unknown = used.find((tag) => tag !== undefined && !Object.hasOwn(tags, tag));
      if (unknown) context.addIssue({ code: 'custom', message: `scenario "${key}" has no tag "${unknown}"` });
    }
  });
export type Taxonomy = z.infer<typeof Taxonomy>;

function keysOf(entries: readonly { key: string }[]): string[] {
  return entries.map((entry) => entry.key);
}

const builtIn = new Map<string, Taxonomy>();

export function builtInTaxonomy(name: string): Taxonomy {
  return remembered(builtIn, name, () => parseWith(Taxonomy, packageJson('data', 'taxonomies', `${name}.json`), name));
}

/** The questions of every scenario, in order. */
export function questionsIn({ scenarios }: Taxonomy): Question[] {
  return scenarios.flatMap(({ questions }) => questions);
}

export function scenarioOf(taxonomy: Taxonomy, key: string): Scenario {
  for (const scenario of taxonomy.scenarios) if (scenario.key === key) return scenario;
  throw new RangeError(`The taxonomy has no scenario "${key}".`);
}

export function wordsIn(words: Words, language: Language): string {
  return typeof words === 'string' ? words : (words[language] ?? words.en);
}
