import { z } from 'zod';
import { isObject, type Json } from '../../base/json.js';
import { Condition } from '../rules.js';
import { COMMON_FIELDS } from './fields.js';
import type { QuestionKind, Stated } from './kind.js';
import { partOf, readChance, readYesNo } from './reading.js';

const schema = z.strictObject({
  ...COMMON_FIELDS,
  kind: z.literal('binary'),
  truth: Condition,
  /** Whether a yes shows liking, shows dislike, or is not the user's doing. */
  polarity: z.enum(['positive', 'negative', 'neutral']).default('positive'),
});

const STATING = {
  type: 'object',
  properties: { answer: { type: 'boolean' }, chance: { type: 'number', minimum: 0, maximum: 1 } },
  required: ['answer', 'chance'],
  additionalProperties: false,
};
const CHANCE_NAMES = ['chance', 'probability', 'prob', 'p', 'pyes', 'ptrue', 'likelihood', '概率'];

const yesOrNo = (value: Json | undefined): boolean | undefined =>
  typeof value === 'boolean' ? value : typeof value === 'object' ? undefined : readYesNo(String(value));

/** The part of a value that would be its chance. */
export const chancePart = (value: Json): Json | undefined => (isObject(value) ? partOf(value, CHANCE_NAMES) : value);

function stated(value: Json, inPercent: boolean): Stated<boolean> {
  if (Array.isArray(value)) {
    const [first, second] = value;
    return typeof first === 'boolean' ? { answer: first, chance: readChance(second, inPercent) } : {};
  }
  if (!isObject(value)) {
    const answer = inPercent && typeof value === 'number' ? undefined : yesOrNo(value);
    // "No, 20%" may give the chance of a yes, or how sure the no is.
    return answer === undefined ? { chance: readChance(value, inPercent) } : { answer };
  }
  const answer = yesOrNo(partOf(value, ['answer', 'value', 'prediction', '答案']));
  const sureness = answer === undefined ? undefined : readChance(partOf(value, ['confidence']), inPercent);
  const implied = sureness === undefined || answer ? sureness : Number((1 - sureness).toPrecision(6));
  return { answer, chance: readChance(chancePart(value), inPercent) ?? implied };
}

export const binary: QuestionKind<z.infer<typeof schema>, boolean> = {
  label: 'yes or no',
  schema,
  numeric: { is: 'rate', sql: ({ truth }, compile) => `(${compile.condition(truth)})::DOUBLE` },
  facts: () => ({}),
  truth: ({ key }, { outcomes }) => (outcomes[key] === undefined ? undefined : outcomes[key] === 1),
  deed: (_, truth, label, details) => (truth ? label + details() : undefined),
  reply: () => ({ schema: { type: 'boolean' }, tokens: 32, view: { binary: true } }),
  stating: { schema: STATING, tokens: 40, read: (_, value, { inPercent }) => stated(value, inPercent) },
  read: (_, value) => yesOrNo(value),
  expected: 'true or false (a chance goes under "probabilities")',
  is: (value) => typeof value === 'boolean',
  grade: (_, { truth, answer }) => ({ truth: Number(truth), answer: Number(answer) }),
  fallback: () => false,
};
