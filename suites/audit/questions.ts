import { extent, sampleSkewness } from 'simple-statistics';
import { InputError } from '../../src/base/errors.js';
import { counted } from '../../src/base/strings.js';
import { quoted } from '../../src/scoring/verdict/words.js';
import { isChoice } from '../../src/trace/questions/choice.js';
import type { Answer } from '../../src/trace/questions/kind.js';
import { picksIn } from '../../src/trace/questions/options.js';
import { isNumeric, isRate, Question } from '../../src/trace/taxonomy.js';
import { fixedSetOf, optionIn, SLATE } from './choices.js';
import type { AnswerRow } from './read.js';

/** Amounts that lean further than this are read on a log scale. Ratings and shares seldom do. */
const MOST_SKEWNESS = 2;

export type Written = Pick<AnswerRow, 'place' | 'real' | 'simulated'>;

const isFlag = (value: Answer): boolean => typeof value === 'boolean' || value === 0 || value === 1;

function commonTo(name: string) {
  // Answers are plain objects, by question, and every object already has some names.
  const key = name in {} ? `${name}_` : name;
  return { key, text: name, label: name, action: key };
}

/** What a question's real answers show it to be. The simulator's have no say, so that all are asked the same. */
export function questionOf(name: string, rows: readonly AnswerRow[]): Question {
  const texts = rows.filter(({ real }) => typeof real === 'string');
  const common = commonTo(name);
  const choice = { ...common, kind: 'choice', component: 'choices', truth: TRUTHS.text };
  if (rows.some(({ options }) => options)) {
    const counts = rows.map(({ real }) => picksIn(String(real)).length);
    return Question.parse({
      ...choice,
      slate: SLATE,
      several: counts.some((count) => count > 1),
      none: counts.includes(0),
    });
  }
  const options = texts.length > rows.length / 2 ? fixedSetOf(rows) : undefined;
  if (options) return Question.parse({ ...choice, options });
  if (texts.length > rows.length / 2)
    return Question.parse({ ...common, kind: 'text', component: 'texts', scoring: 'overlap', truth: TRUTHS.text });
  if (rows.every(({ real }) => isFlag(real))) return flagQuestion(name);
  const odd = texts[0] ?? rows.find(({ real }) => typeof real === 'boolean');
  if (odd) throw unlikeTheOthers(odd, name);
  return amountQuestion(
    name,
    rows.map(({ real }) => Number(real)),
  );
}

export function unlikeTheOthers({ place, real }: Written, name: string): InputError {
  return new InputError(
    `${place}: the real answer ${quoted(String(real))} is unlike the others to ${quoted(name)}. Correct it, leave it empty, or tell the questions apart with --question.`,
  );
}

export function flagQuestion(name: string): Question {
  return Question.parse({ ...commonTo(name), kind: 'binary', component: 'flags', truth: TRUTHS.flag });
}

export function amountQuestion(name: string, answers: ArrayLike<number>): Question {
  // These statistics only index their list, so a typed array does as well.
  const values = answers as number[];
  const [min, max] = extent(values);
  const isLongTailed = min >= 0 && max > 10 && values.length > 2 && sampleSkewness(values) > MOST_SKEWNESS;
  const scale = max - min || undefined;
  return Question.parse({
    ...commonTo(name),
    kind: 'number',
    component: 'amounts',
    truth: TRUTHS.amount,
    scale,
    ...(!isLongTailed && { min, max }),
  });
}

/** A table gives its truths, so these rules are never run. */
const TRUTHS = {
  flag: { action: ['answer'] },
  amount: { action: 'answer', fields: ['value'] },
  text: { action: 'answer', field: 'value' },
};

export function truthOf(question: Question, { real }: AnswerRow): Answer {
  if (isChoice(question) && question.options) return optionIn(real, question.options) ?? '';
  return isRate(question) ? Boolean(real) : isNumeric(question) ? real : String(real);
}

/** Whether the simulator gave chances of a yes, in place of answers. */
export function givesChances(question: Question, rows: readonly AnswerRow[]): boolean {
  return (
    isRate(question) && rows.some(({ simulated }) => typeof simulated === 'number' && simulated > 0 && simulated < 1)
  );
}

export function unreadWarning(count: number, { place, simulated }: Written): string {
  return `${counted(count, 'simulated answer')} could not be read, and count as skipped. The first is at ${place}: ${quoted(String(simulated))}.`;
}

/** Undefined for what cannot be read as an answer, such as a refusal. */
export function answerOf(question: Question, { simulated, place, isUnread }: AnswerRow): Answer | undefined {
  if (isUnread) return undefined;
  if (simulated !== undefined && isChoice(question) && question.options) return optionIn(simulated, question.options);
  if (simulated === undefined || !isNumeric(question)) return simulated?.toString();
  if (typeof simulated === 'string') return undefined;
  if (!isRate(question)) return typeof simulated === 'number' ? simulated : undefined;
  if (Number(simulated) >= 0 && Number(simulated) <= 1) return Boolean(simulated);
  throw noChance({ place, simulated }, question);
}

export function noChance({ place, simulated }: Omit<Written, 'real'>, { key }: Question): InputError {
  return new InputError(
    `${place}: the simulated answer is ${simulated}, and people answer ${quoted(key)} with yes or no. Give 0 or 1, or a chance between them.`,
  );
}
