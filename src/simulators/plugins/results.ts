import { inspect } from 'node:util';
import { z } from 'zod';
import { Stop } from '../../base/errors.js';
import { isObject } from '../../base/json.js';
import { faultIn } from '../../base/read.js';
import { withoutSecrets } from '../../base/secrets.js';
import { oneLine, shorten } from '../../base/strings.js';
import { splitChoices } from '../../tasks/choices.js';
import type { Quantiles, Target } from '../../tasks/target.js';
import type { Answer } from '../../trace/questions/kind.js';
import { isAmount, isNumeric, isRate, kindOf, questionsIn } from '../../trace/taxonomy.js';
import { readAnswer } from '../language/read-reply.js';
import type { Response, Tools } from '../types.js';

const Count = z
  .number()
  .nonnegative()
  .nullish()
  .transform((count) => count ?? undefined);

const Result = z.strictObject({
  answers: z.record(z.string(), z.unknown()).nullish(),
  probabilities: z.record(z.string(), z.number().min(0).max(1).nullable()).nullish(),
  quantiles: z.record(z.string(), z.tuple([z.number(), z.number(), z.number()]).nullable()).nullish(),
  /** A model's own answers, where the action is left to the draw. */
  own: z.record(z.string(), z.unknown()).nullish(),
  reasoning: z.string().nullish(),
  usage: z.strictObject({ input: Count, output: Count, cost: Count }).nullish(),
  /** It could not answer for now. A resume asks again. */
  failure: z.string().nullish(),
});

/** Checks what a plug-in gave for a target. The engine draws the answer to a chance that has none. */
export function responseFrom(name: string, given: unknown, target: Target, tools: Pick<Tools, 'taxonomy'>): Response {
  const bad = (what: string): Stop =>
    new Stop(`The plug-in ${name} gave a bad result for target ${target.id}: ${what}.`);
  const choices = isObject(given)
    ? splitChoices(given as Parameters<typeof splitChoices>[0], target, (key, wanted) => {
        throw bad(`${key} cannot be read. Give ${wanted}`);
      })
    : undefined;
  const checked = Result.safeParse(choices?.rest ?? given ?? {});
  if (!checked.success)
    throw bad(`${faultIn(checked.error)}. Give {answers, probabilities?, quantiles?, reasoning?, usage?}`);
  const { answers, probabilities, quantiles, own, reasoning, usage, failure } = checked.data;
  const spreads = new Map(Object.entries(quantiles ?? {}));
  const [values, chances] = [new Map(Object.entries(answers ?? {})), new Map(Object.entries(probabilities ?? {}))];
  const isKnown = (key: string): boolean => questionsIn(tools.taxonomy).some((each) => each.key === key);
  const unknown = [...values.keys(), ...chances.keys(), ...spreads.keys()].find((key) => !isKnown(key));
  if (unknown !== undefined)
    throw bad(
      `there is no question "${shorten(oneLine(unknown), 60)}". This target has ${target.questions.map(({ key }) => key).join(', ')}`,
    );

  const read: [string, Answer][] = [];
  const stated: [string, Quantiles][] = [];
  const kept: [string, number][] = [];
  for (const question of target.questions) {
    const chance = isRate(question) ? (chances.get(question.key) ?? undefined) : undefined;
    const spread = isAmount(question) ? (spreads.get(question.key) ?? undefined) : undefined;
    if (spread && !(spread[0] <= spread[1] && spread[1] <= spread[2]))
      throw bad(`the quantiles of ${question.key} are ${spread.join(', ')}. Give those of 10%, 50% and 90%, rising`);
    if (spread) stated.push([question.key, spread]);
    if (chance !== undefined) kept.push([question.key, chance]);
    const value = values.get(question.key) ?? undefined;
    if (value === undefined || (typeof value === 'string' && !value.trim())) continue;
    const answer = readAnswer(value, question);
    if (answer === undefined)
      throw bad(
        `${question.key} is ${shorten(inspect(value, { breakLength: Infinity }), 40)}. Give ${kindOf(question).expected}, or leave it out`,
      );
    read.push([question.key, answer]);
  }
  const said = Object.entries(own ?? {}).flatMap(([key, value]): [string, Answer][] => {
    const question = target.questions.find((each) => each.key === key && isNumeric(each));
    const answer = question && readAnswer(value, question);
    return answer === undefined ? [] : [[key, answer]];
  });
  const response = {
    answers: Object.fromEntries(read),
    probabilities: Object.fromEntries(kept),
    ...(stated.length > 0 && { quantiles: Object.fromEntries(stated) }),
    ...(said.length > 0 && { own: Object.fromEntries(said) }),
    ...(reasoning?.trim() && { reasoning: withoutSecrets(reasoning) }),
    usage: usage ?? undefined,
    failure: typeof failure === 'string' ? withoutSecrets(failure) : undefined,
  };
  return choices?.join(response) ?? response;
}
