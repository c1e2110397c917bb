// What a program may ask of the engine while it works on a message: the parts that a module has in its tools.
import { z } from 'zod';
import { remembered } from '../../base/collections.js';
import { InputError } from '../../base/errors.js';
import { canonicalJson, type JsonObject } from '../../base/json.js';
import { Fields } from '../../base/options.js';
import { faultIn } from '../../base/read.js';
import { textOf } from '../../models/identity.js';
import type { Event } from '../../trace/event.js';
import type { Cue, Memory, Situation } from '../types.js';
import { recallFrom, wireRecall } from './recalls.js';
import type { PluginTools } from './tools.js';

export const CALLS = ['memory', 'prompts', 'read'] as const;

const Call = z.discriminatedUnion('call', [
  z.object({
    call: z.literal('memory'),
    name: z.string(),
    options: Fields.nullish(),
    budget: z.number().nonnegative().nullish(),
  }),
  z.object({ call: z.literal('prompts'), recall: z.unknown().optional() }),
  z.object({ call: z.literal('read'), replies: z.array(z.string()) }),
]);

/** One target that a program is working on. */
export interface OpenTarget {
  /** Names the timeline. */
  readonly key: string;
  readonly situation: Situation;
  /** Absent where the program has only what a memory recalled. */
  readonly cue?: Pick<Cue, 'past' | 'held'> & { budget?: number };
  eventAt(index: number): Event | undefined;
  /** Why a call gave nothing. The program is told, and this is thrown for the target once it has replied. */
  error?: unknown;
  /** In a dry run, a call's recall was a stand-in. */
  isProvisional?: boolean;
}

export interface Calls {
  answer(message: JsonObject, open: readonly OpenTarget[]): Promise<unknown>;
  leave(key: string): void;
}

export function createCalls(name: string, tools: PluginTools): Calls {
  const memories = new Map<string, Promise<Memory>>();
  /** By timeline, and then by memory: each goes on from the past that it last saw. */
  const followers = new Map<string, Map<string, ReturnType<Memory['follow']>>>();
  const bad = (what: string): InputError =>
    new InputError(`The plug-in ${name} made a bad call: ${what}. docs/plugins.md has the protocol.`);

  async function valueFor(message: JsonObject, open: OpenTarget): Promise<unknown> {
    const checked = Call.safeParse(message);
    if (!checked.success) throw bad(faultIn(checked.error));
    const { data: call } = checked;
    const { situation, cue } = open;
    const { person, target, crowd } = situation;
    if (call.call === 'read') return tools.read(call.replies, situation);
    if (call.call === 'prompts') {
      const recall = call.recall ? recallFrom(name, call.recall, target.id, open.eventAt) : situation.recall;
      return tools.prompts({ ...situation, recall }).map(({ questions, request }) => ({
        questions: questions.map(({ key }) => key),
        messages: request.messages.map(({ role, content }) => ({ role, content: textOf(content) })),
        schema: request.schema?.schema,
        maxTokens: request.maxTokens,
      }));
    }
    if (!cue) throw bad('a memory needs the whole past, so turn wholePast on, or give the memory to --memory');
    const identity = canonicalJson([call.name, call.options ?? {}]);
    const memory = await remembered(memories, identity, () => tools.memory(call.name, call.options ?? {}));
    const own = remembered(followers, open.key, () => new Map<string, ReturnType<Memory['follow']>>());
    const budget = call.budget ?? cue.budget ?? tools.room(situation);
    const recall = await remembered(own, identity, () => memory.follow(person))({ ...cue, target, crowd, budget });
    open.isProvisional ||= recall.provisional !== undefined;
    return wireRecall(recall);
  }

  return {
    async answer(message, targets) {
      const open = targets.length === 1 && !message.key ? targets[0] : targets.find(({ key }) => key === message.key);
      try {
        if (!open) throw bad('its "key" is that of no target in the message');
        return await valueFor(message, open);
      } catch (error) {
        for (const each of open ? [open] : targets) each.error ??= error;
        throw error;
      }
    },
    leave: (key) => void followers.delete(key),
  };
}
