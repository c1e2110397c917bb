// What the yes-or-no answers of an event settle about one of its amounts.
import { at } from '../../base/collections.js';
import type { JsonObject } from '../../base/json.js';
import type { Question } from '../../trace/taxonomy.js';
import { numberIn } from '../../trace/values.js';
import { amountWithout, fieldReached } from './declared.js';
import { EVIDENCE, type Example } from './examples.js';
import type { Pattern } from './flags.js';

export interface AmountRules {
  /** Where the flag at `place` is no, the amount is always this, as a watch time is 0 with no click. */
  fixed?: { place: number; amount: number };
  /** The flag at `place` is yes just when the amount reaches this field of the scene. */
  reach?: { place: number; field: string };
}

/** How much of the whole an amount is cut to, where it must fall short of it. */
const NEARLY = 0.95;

export function wholeIn(context: JsonObject, field: string | undefined): number | undefined {
  const whole = field === undefined ? undefined : numberIn(context[field]);
  return whole !== undefined && whole > 0 ? whole : undefined;
}

/** A rule holds if no example breaks it, and either the taxonomy declares it or enough examples could have. */
export function learnAmountRules(
  question: Question,
  flags: readonly Question[],
  examples: readonly Example[],
): AmountRules {
  const amountIn = ({ outcomes }: Example): number => outcomes[question.key] as number;
  const rules: AmountRules = {};
  for (const [place, flag] of flags.entries()) {
    const noes = examples.filter(({ outcomes }) => !outcomes[flag.key]).map(amountIn);
    const declared = amountWithout(flag, question);
    const amount = declared ?? noes[0];
    const others = examples.filter((each) => amountIn(each) !== amount).length;
    const isShown = declared !== undefined || (noes.length * others) / examples.length >= EVIDENCE;
    if (amount !== undefined && isShown && noes.every((each) => each === amount)) rules.fixed ??= { place, amount };

    const reached = fieldReached(flag, question);
    const field = reached ?? ('scale' in question && typeof question.scale === 'string' ? question.scale : undefined);
    const sides = examples.flatMap((each) => {
      const whole = wholeIn(each.context, field);
      return whole === undefined ? [] : [{ reaches: amountIn(each) >= whole, isYes: each.outcomes[flag.key] === 1 }];
    });
    const yeses = sides.filter(({ isYes }) => isYes).length;
    const isTested = reached !== undefined || Math.min(yeses, sides.length - yeses) >= EVIDENCE;
    if (field !== undefined && isTested && sides.every(({ reaches, isYes }) => reaches === isYes))
      rules.reach ??= { place, field };
  }
  return rules;
}

/** The nearest amount that the rules allow. */
export function obeying({ fixed, reach }: AmountRules, pattern: Pattern, amount: number, whole?: number): number {
  if (fixed && at(pattern, fixed.place) === '0') return fixed.amount;
  if (!reach || whole === undefined) return amount;
  return at(pattern, reach.place) === '1' ? Math.max(amount, whole) : amount < whole ? amount : NEARLY * whole;
}
