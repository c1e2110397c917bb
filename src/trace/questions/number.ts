import { z } from 'zod';
import type { Json } from '../../base/json.js';
import { Amount } from '../rules.js';
import { numberIn } from '../values.js';
import { COMMON_FIELDS, Key } from './fields.js';
import type { QuestionKind, Stated } from './kind.js';
import { partOf, readNumber } from './reading.js';

const schema = z.strictObject({
  ...COMMON_FIELDS,
  kind: z.literal('number'),
  truth: Amount,
  unit: z.literal('seconds').optional(),
  /** Bounds that are known before any outcome is seen. A simulator is told them. */
  min: z.number().optional(),
  max: z.number().optional(),
  /** The error that scores 0: a context field, such as a video's duration, or a number. No simulator is told it. */
  scale: z.union([Key, z.number().positive()]).optional(),
});

const is = (value: unknown): value is number => Number.isFinite(value);

type NumberQuestion = z.infer<typeof schema>;

const STATING = {
  type: 'object',
  properties: { p10: { type: 'number' }, p50: { type: 'number' }, p90: { type: 'number' } },
  required: ['p10', 'p50', 'p90'],
  additionalProperties: false,
};
const QUANTILE_NAMES = [
  ['p10', 'q10', '10', '10%', '10th', '0.1', 'low', 'lower'],
  ['p50', 'q50', '50', '50%', '50th', '0.5', 'median', 'mid'],
  ['p90', 'q90', '90', '90%', '90th', '0.9', 'high', 'upper'],
];

function amountIn({ unit }: NumberQuestion, value: Json | undefined): number | undefined {
  return typeof value === 'string' ? readNumber(value, unit === 'seconds') : is(value) ? value : undefined;
}

/** Crossed quantiles are sorted, which never raises their loss. With one missing, the rest give a bare answer. */
function stated(question: NumberQuestion, given: Json): Stated<number> {
  const value = partOf(given, ['quantiles', 'percentiles']) ?? given;
  const parts =
    Array.isArray(value) && value.length === 3 ? value : QUANTILE_NAMES.map((names) => partOf(value, names));
  const [low, median, high] = parts.map((part) => amountIn(question, part));
  const answer = amountIn(question, partOf(given, ['answer', 'value']) ?? given);
  if (low === undefined || high === undefined) return { answer: answer ?? median };
  if (median === undefined) return { answer: answer ?? low / 2 + high / 2 };

  const { min = -Infinity, max = Infinity } = question;
  const within = [low, median, high].map((each) => Math.min(max, Math.max(min, each)));
  const quantiles = within.sort((a, b) => a - b) as [number, number, number];
  return { answer: answer ?? quantiles[1], quantiles };
}

export const number: QuestionKind<NumberQuestion, number> = {
  label: 'number',
  schema,
  numeric: { is: 'amount', sql: ({ truth }, compile) => compile.amount(truth) },
  facts: ({ min, max }) => ({ min, max }),
  truth: ({ key }, { outcomes }) => outcomes[key],
  deed: (_, truth, label) => `${label}: ${truth}`,
  reply: ({ unit, min, max }) => ({
    schema: { type: 'number' },
    tokens: 32,
    view: { number: true, seconds: unit === 'seconds', range: min !== undefined && max !== undefined, min, max },
  }),
  stating: { schema: STATING, tokens: 64, read: stated },
  read: amountIn,
  expected: 'a number',
  is,
  grade({ scale }, { truth, answer, target }) {
    const most = (typeof scale === 'string' ? numberIn(target.scene.context[scale]) : scale) ?? 0;
    const credit = most > 0 ? 100 * (1 - Math.min(Math.abs(answer - truth), most) / most) : undefined;
    return { truth: Number(truth), answer, credit };
  },
  fallback: () => 0,
};
