// What a taxonomy's rules say of how its questions go together, before any event is seen.
import { canonicalJson } from '../../base/json.js';
import type { Amount, Condition } from '../../trace/rules.js';
import type { Question } from '../../trace/taxonomy.js';

const areSame = (a: unknown, b: unknown): boolean => canonicalJson(a) === canonicalJson(b);
const negated = (condition: Condition): Condition => ('not' in condition ? condition.not : { not: condition });
const conditionOf = (question: Question): Condition | undefined =>
  question.kind === 'binary' ? question.truth : undefined;
const amountOf = (question: Question): Amount | undefined => (question.kind === 'number' ? question.truth : undefined);

/** True only where `a` surely implies `b`. */
function implies(a: Condition, b: Condition): boolean {
  if (areSame(a, b)) return true;
  if ('all' in b) return b.all.every((each) => implies(a, each));
  if ('any' in a) return a.any.every((each) => implies(each, b));
  if ('all' in a && a.all.some((each) => implies(each, b))) return true;
  if ('any' in b) return b.any.some((each) => implies(a, each));
  if ('not' in a) return 'not' in b && implies(b.not, a.not);
  if (!('action' in a && 'action' in b)) return false;
  const { action: types, ...tests } = b;
  const hasTests = Object.keys(tests).length === 0 || areSame({ ...a, action: types }, b);
  return hasTests && a.action.every((type) => types.includes(type));
}

/** Whether no event can give these two answers to two yes-or-no questions. */
export function areAtOdds(first: Question, firstIs: boolean, second: Question, secondIs: boolean): boolean {
  const [a, b] = [conditionOf(first), conditionOf(second)];
  if (!a || !b) return false;
  const [x, y] = [firstIs ? a : negated(a), secondIs ? b : negated(b)];
  return implies(x, negated(y)) || implies(y, negated(x));
}

/** The amount of any event that has a no to this flag, since it then lacks the amount's action. */
export function amountWithout(flag: Question, question: Question): number | undefined {
  const [condition, amount] = [conditionOf(flag), amountOf(question)];
  return condition && amount && implies({ action: [amount.action] }, condition) ? amount.otherwise : undefined;
}

/** The context field that an amount reaches just when a flag is yes, such as a completed video's length. */
export function fieldReached(flag: Question, question: Question): string | undefined {
  let condition = conditionOf(flag);
  while (condition && 'first' in condition) condition = condition.otherwise;
  return condition && 'reaches' in condition && areSame(condition.amount, amountOf(question))
    ? condition.reaches
    : undefined;
}
