// A stated condition of success, which needs no judge.

import { z } from 'zod';
import { isObject, type Json } from '../../../src/base/json.js';
import { jsonValue } from '../../mcp-persona/json-value.js';
import { mentions } from '../../mcp-persona/tasks/mentions.js';
import type { Call } from '../../mcp-persona/world/world.js';

const phrase = z
  .union([z.string(), z.number()])
  .transform(String)
  .pipe(
    z
      .string()
      .max(1000)
      .regex(/[\p{L}\p{N}]/u, 'it needs a letter or a digit'),
  );
const call = z.preprocess(
  (given) => (typeof given === 'string' ? { name: given } : given),
  z.strictObject({ name: z.string().min(1), arguments: z.record(z.string(), jsonValue).default({}) }),
);
const some = <T>(item: z.ZodType<T>) => z.preprocess((given) => [given ?? []].flat(), z.array(item)).default([]);

export const Condition = z
  .strictObject({ says: some(phrase), neverSays: some(phrase), calls: some(call), neverCalls: some(call) })
  .refine((parts) => Object.values(parts).flat().length > 0, 'give it says, neverSays, calls or neverCalls');
export type Condition = z.output<typeof Condition>;

/** Objects may hold more than is wanted. Lists and other values must be equal. */
function holds(given: Json | undefined, wanted: Json | undefined): boolean {
  if (isObject(wanted))
    return isObject(given) && Object.entries(wanted).every(([name, part]) => holds(given[name], part));
  if (!Array.isArray(wanted)) return given === wanted;
  return (
    Array.isArray(given) && given.length === wanted.length && wanted.every((part, place) => holds(given[place], part))
  );
}

/** What the agent's replies and calls leave unmet, in words. */
export function unmet(condition: Condition, replies: readonly string[], calls: readonly Call[]): string[] {
  const isSaid = (text: string): boolean => replies.some((reply) => mentions(reply, text));
  const isCalled = (wanted: Condition['calls'][number]): boolean =>
    calls.some(({ tool, input, isError }) => !isError && tool === wanted.name && holds(input, wanted.arguments));
  return [
    ...condition.says.filter((text) => !isSaid(text)).map((text) => `It never said "${text}".`),
    ...condition.neverSays.filter(isSaid).map((text) => `It said "${text}".`),
    ...condition.calls
      .filter((each) => !isCalled(each))
      .map((each) => `It never called ${each.name} with ${JSON.stringify(each.arguments)}.`),
    ...condition.neverCalls.filter(isCalled).map(({ name }) => `It called ${name}.`),
  ];
}
