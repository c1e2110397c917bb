// What a user holds back until asked.

import { escapeRegExp } from '../../../src/base/strings.js';
import { mentions } from '../../mcp-persona/tasks/mentions.js';
import type { Role, Turn } from '../types.js';

/** Longer texts are told in one's own words, and would not compile as a pattern. */
const LONGEST_MATCHED = 1000;

/** A goal with each detail's name in place of its value, so that a user who is not shown the details cannot blurt them out. */
export function withoutDetails(goal: string, details: Role['details']): string {
  // A short value, such as 2, is as likely to be some other word of the goal.
  const names = new Map(
    Object.entries(details).flatMap(([name, value]) =>
      value.length > 2 && value.length <= LONGEST_MATCHED ? [[value, name]] : [],
    ),
  );
  if (names.size === 0) return goal;
  const values = [...names.keys()].sort((a, b) => b.length - a.length).map(escapeRegExp);
  return goal.replace(
    new RegExp(`(?<![a-zA-Z\\d])(?:${values.join('|')})(?![a-zA-Z\\d])`, 'g'),
    (value) => `[${names.get(value)}]`,
  );
}

export function gives(text: string, value: string): boolean {
  return value.length > LONGEST_MATCHED || !/[\p{L}\p{N}]/u.test(value) ? text.includes(value) : mentions(text, value);
}

/** The details that no turn of the user has given. */
export function untold(details: Role['details'], turns: readonly Turn[]): [name: string, value: string][] {
  return Object.entries(details).filter(
    ([, value]) => !turns.some(({ role, content }) => role === 'user' && gives(content, value)),
  );
}

const ASKS =
  /[?？]|\b(?:please (?:provide|give|tell|share|send|confirm|specify)|let me know|i(?:['’]ll| will)? need)\b|请您?(?:提供|告诉|告知|确认)/i;
const CLOSES = /[^.!?。！？\n]*(?:anything else|any other questions?|还有(?:什么|其他|别的))[^.!?。！？\n]*[?？]?/gi;

/** Whether a reply waits for an answer. An offer of more help does not. */
export const asks = (reply: string): boolean => ASKS.test(reply.replace(CLOSES, ''));

/** `title 1` and `title 2` are of one kind. */
export const kindOf = (name: string): string => name.replace(/ \d+$/, '');

/** `order_id` and `orderId` are both asked for as "order ID". */
export function asksFor(reply: string, name: string): boolean {
  return asks(reply) && gives(reply, name.replace(/([a-z])([A-Z])/g, '$1 $2'));
}
