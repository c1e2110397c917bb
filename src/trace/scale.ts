import { remembered } from '../base/collections.js';
import { significant } from '../base/significant.js';
import { isAmount, kindOf, polarityOf, type Question } from './taxonomy.js';

/** How a question's outcomes are modelled. Work on each event of a timeline looks this up once, and keeps it. */
export class Scale {
  readonly key: string;
  readonly isAmount: boolean;
  /** An amount with no upper bound, such as a watch time, has a long tail. */
  readonly isSkewed: boolean;
  readonly polarity: ReturnType<typeof polarityOf>;
  /** The size of a usual difference in its values, so that one set of first variances suits every question. */
  readonly unit: number;
  private readonly min: number;
  private readonly max: number;

  constructor(question: Question) {
    const { min, max } = kindOf(question).facts(question);
    this.key = question.key;
    this.isAmount = isAmount(question);
    this.isSkewed = this.isAmount && max === undefined;
    this.polarity = polarityOf(question);
    this.unit = this.isAmount && max !== undefined ? Math.abs(max - (min ?? 0)) / 4 || 1 : 1;
    this.min = min ?? Number.NEGATIVE_INFINITY;
    this.max = max ?? Number.MAX_VALUE;
  }

  /** Skewed amounts are modelled on a log scale, or a few large ones would decide everything. */
  to(value: number): number {
    return this.isSkewed ? Math.sign(value) * Math.log1p(Math.abs(value)) : value;
  }

  from(value: number): number {
    return this.isSkewed ? Math.sign(value) * Math.expm1(Math.abs(value)) : value;
  }

  /** A modelled value back on its own scale, and within the question's bounds. */
  within(value: number): number {
    return Math.min(this.max, Math.max(this.min, this.from(value)));
  }
}

const scales = new WeakMap<Question, Scale>();

export const scaleOf = (question: Question): Scale =>
  scales.get(question) ?? remembered(scales, question, () => new Scale(question));

export const isSkewed = (question: Question): boolean => scaleOf(question).isSkewed;
export const toScale = (question: Question, value: number): number => scaleOf(question).to(value);
export const asAnswer = (amount: number): number => significant(amount, 6);
export const amountOf = (question: Question, value: number): number => asAnswer(scaleOf(question).within(value));

export function logistic(logit: number): number {
  return 1 / (1 + Math.exp(-logit));
}

export function logitOf(chance: number, least = 1e-4): number {
  const kept = Math.min(1 - least, Math.max(least, chance));
  return Math.log(kept / (1 - kept));
}
