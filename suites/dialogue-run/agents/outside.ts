// The one JSON message that a program or a chat endpoint is sent for each turn, and the reading of its reply.

import { z } from 'zod';
import { Failure } from '../../../src/base/errors.js';
import { isObject, type Json, jsonOrNothing } from '../../../src/base/json.js';
import { faultIn } from '../../../src/base/read.js';
import { jsonValue } from '../../mcp-persona/json-value.js';
import type { AgentReply, Prompt } from './agent.js';

export function messageFor({ task, repeat, session, system, turns, earlier }: Prompt): object {
  return {
    version: 1,
    session,
    turn: earlier.length,
    task: task.id,
    repeat,
    system: system || undefined,
    context: task.context,
    messages: turns.map(({ role, content }) => ({ role, content })),
    message: turns.at(-1)?.content,
    state: earlier.findLast(({ state }) => state !== undefined)?.state,
  };
}

const TEXT_FIELDS = ['content', 'reply', 'response', 'text', 'message', 'output', 'answer'];

const amount = z
  .number()
  .nonnegative()
  .nullish()
  .transform((given) => given ?? undefined);
const call = z.preprocess(
  (given) => (isObject(given) && isObject(given.function) ? { ...given, ...given.function } : given),
  z.object({
    name: z.string(),
    arguments: jsonValue.optional(),
    output: jsonValue.optional(),
    isError: z.boolean().default(false),
  }),
);
const extras = z.object({
  success: z.union([z.boolean(), z.literal([0, 1])], 'use true or false').nullish(),
  done: z.boolean().nullish(),
  state: jsonValue.optional(),
  calls: z.array(call).nullish(),
  usage: z.object({ cost: amount, input: amount, output: amount }).nullish(),
});

export type OwnUsage = NonNullable<z.output<typeof extras>['usage']>;

/** A reply, and what the agent says that it cost. */
export type OutsideAgent = (prompt: Prompt) => Promise<AgentReply & { usage?: OwnUsage }>;

function textIn(value: Json | undefined): string | undefined {
  if (typeof value === 'string') return value;
  if (Array.isArray(value)) {
    const parts = value.flatMap((part) => textIn(part) ?? []);
    return parts.length > 0 ? parts.join('\n') : undefined;
  }
  if (!isObject(value)) return undefined;
  const choice = Array.isArray(value.choices) ? value.choices[0] : undefined;
  return [choice, ...TEXT_FIELDS.map((name) => value[name])].map(textIn).find((text) => text !== undefined);
}

/** Plain text is the reply itself. Whatever a program logged before a last line of JSON is passed over. */
export function readReply(printed: string): Awaited<ReturnType<OutsideAgent>> {
  const text = printed.trim();
  const last = jsonOrNothing(text.slice(text.lastIndexOf('\n') + 1));
  const value = jsonOrNothing(text) ?? (isObject(last) ? last : undefined);
  if (!isObject(value)) return { content: textIn(value) ?? text };
  const { data, error } = extras.safeParse(value);
  if (!data) throw new Failure(`The agent gave a bad reply, ${faultIn(error)}. docs/dialogue-run.md has the fields.`);
  const content = textIn(value) ?? (data.done ? '' : undefined);
  if (content === undefined)
    throw new Failure('The agent replied with JSON that holds no text. Put its words in "content".');
  return {
    content,
    ownCalls: data.calls?.map(({ name, arguments: given = {}, output = '', isError }) => ({
      tool: name,
      input: typeof given === 'string' ? (jsonOrNothing(given) ?? given) : given,
      output: typeof output === 'string' ? output : JSON.stringify(output),
      isError,
      changes: [],
    })),
    state: data.state,
    success: data.success == null ? undefined : Boolean(data.success),
    done: data.done ?? undefined,
    usage: data.usage ?? undefined,
  };
}
