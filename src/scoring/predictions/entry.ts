import { InputError } from '../../base/errors.js';
import { quoted } from '../../store/tables/table.js';
import type { Answer, Quantiles } from '../../trace/questions/kind.js';
import { isAmount, isNumeric, isRate, type Question } from '../../trace/taxonomy.js';
import type { Marked, Marks } from '../answer-set.js';
import { marksIn } from '../judge.js';

/** One record of a predictions file, with its values as the file wrote them. */
export interface Entry {
  /** The file and the line or record, to start a message with. */
  place: string;
  id: string;
  answers: Readonly<Record<string, unknown>>;
  probabilities?: Readonly<Record<string, unknown>> | null;
  chances?: Readonly<Record<string, unknown>> | null;
  quantiles?: Readonly<Record<string, unknown>> | null;
  own?: Readonly<Record<string, unknown>> | null;
  second?: Readonly<Record<string, unknown>> | null;
  marks?: Readonly<Record<string, unknown>> | null;
}

const YES = /^(yes|y|true|t|1|1\.0|是)$/i;
const NO = /^(no|n|false|f|0|0\.0|否)$/i;
const UNKNOWN = /^(|null|none|nan|n\/?a)$/i;
const NUMBER = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i;

/** `questionOf` gives nothing for a question that is passed over, and throws for one that is unknown. */
export function predictionOf(entry: Entry, questionOf: (key: string, place: string) => Question | undefined): Marked {
  const read = <T>(
    values: Entry['marks'],
    convert: (value: unknown, question: Question, refuse: (wanted: string) => never) => T | undefined,
  ): Record<string, T> => {
    const typed = new Map<string, T>();
    for (const [key, value] of Object.entries(values ?? {})) {
      const question = questionOf(key, entry.place);
      if (!question || value === null || value === undefined) continue;
      const refuse = (wanted: string): never => {
        const text = typeof value === 'object' ? 'a nested value' : quoted(String(value));
        throw new InputError(`${entry.place}: ${question.key} is ${text}. Give ${wanted}.`);
      };
      if (typed.has(question.key)) throw new InputError(`${entry.place} has ${question.key} twice. Keep one.`);
      const converted = convert(value, question, refuse);
      if (converted !== undefined) typed.set(question.key, converted);
    }
    return Object.fromEntries(typed);
  };
  const answersIn = (values: Entry['marks']): Record<string, Answer> =>
    read<Answer>(values, (value, question, refuse) => {
      if (typeof value === 'object') return refuse('one value, or null for no answer');
      const text = String(value).trim();
      if (!isNumeric(question)) return text === '' ? undefined : String(value);
      if (UNKNOWN.test(text)) return undefined;
      if (isAmount(question)) return numberOf(text) ?? refuse('a plain number such as 1200.5, or null for no answer');
      if (YES.test(text) || NO.test(text)) return YES.test(text);
      return refuse('true or false, or null for no answer. A chance belongs under "probabilities"');
    });
  return {
    answers: answersIn(entry.answers),
    ...(Object.keys(entry.quantiles ?? {}).length > 0 && { quantiles: read<Quantiles>(entry.quantiles, quantilesIn) }),
    ...(entry.own && { own: answersIn(entry.own) }),
    ...(entry.second && { second: answersIn(entry.second) }),
    probabilities: read<number>(entry.probabilities, (value, question, refuse) => {
      const text = typeof value === 'object' ? '?' : String(value).trim();
      if (UNKNOWN.test(text)) return undefined;
      if (!isRate(question)) return refuse('probabilities for yes-or-no questions only');
      const chance = numberOf(text) ?? -1;
      return chance >= 0 && chance <= 1 ? chance : refuse('a probability from 0 to 1');
    }),
    marks: read<Marks>(entry.marks, marksIn),
  };
}

function quantilesIn(value: unknown, question: Question, refuse: (wanted: string) => never): Quantiles {
  if (!isAmount(question)) return refuse('quantiles for amounts only');
  const [low = Number.NaN, median = Number.NaN, high = Number.NaN] =
    Array.isArray(value) && value.length === 3 ? value.map((each) => numberOf(String(each).trim())) : [];
  return low <= median && median <= high
    ? [low, median, high]
    : refuse('its 10%, 50% and 90% quantiles, in rising order');
}

function numberOf(text: string): number | undefined {
  return NUMBER.test(text) && Number.isFinite(Number(text)) ? Number(text) : undefined;
}
