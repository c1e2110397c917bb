import { z } from 'zod';
import { remembered } from '../../base/collections.js';
import { Deferred } from '../../base/errors.js';
import type { Event } from '../../trace/event.js';
import type { Memory } from '../types.js';
import { createCalls, type OpenTarget } from './calls.js';
import { openChannel, type PluginOptions } from './channel.js';
import { guarded, loadModule } from './module.js';
import { recallFrom } from './recalls.js';
import type { PluginTools } from './tools.js';
import { helloOf, sendEvents, wireTarget } from './wire.js';

/** A memory from `exec:COMMAND` or a module's path. */
export function pluginMemory(name: string, tools: PluginTools, options: PluginOptions): Promise<Memory> {
  return name.startsWith('exec:') ? programMemory(name, tools, options) : moduleMemory(name, tools, options);
}

/** Follows a growing past, and finds its events by their indexes. */
function eventFinder(): (past: readonly Event[]) => (index: number) => Event | undefined {
  const events = new Map<number, Event>();
  return (past) => {
    for (const event of past.slice(events.size)) events.set(event.index, event);
    return (index) => events.get(index);
  };
}

async function moduleMemory(path: string, tools: PluginTools, options: PluginOptions): Promise<Memory> {
  const inner = await loadModule<Memory & { stateless?: boolean }>(path, 'memory', 'follow', tools, options);
  return {
    crossesUsers: inner.stateless !== true,
    follow(person) {
      const finder = eventFinder();
      let recallFor: ReturnType<Memory['follow']> | undefined;
      return async (cue) => {
        // A copy, since sorting or reversing an array changes it.
        const own = { ...cue, past: [...cue.past], held: cue.held && new Set(cue.held) };
        try {
          const recalled = await guarded(path, options, () => {
            recallFor ??= inner.follow(person);
            return recallFor(own);
          });
          return recallFrom(path, recalled, cue.target.id, finder(cue.past));
        } catch (error) {
          // The simulator's request must still be counted, at the most that it could be.
          if (error instanceof Deferred && tools.dryRun) return { events: [], provisional: cue.budget };
          throw error;
        }
      };
    },
    leave: (person) => guarded(path, options, () => inner.leave?.(person)),
    close: () => guarded(path, options, () => inner.close?.()),
  };
}

async function programMemory(name: string, tools: PluginTools, options: PluginOptions): Promise<Memory> {
  const channel = await openChannel(name, helloOf('memory', tools), options);
  /** By user. Under `--same-scenario` a user is followed once for each scenario. */
  const keys = new Map<string, string[]>();
  let followed = 0;
  const calls = createCalls(`"${name}"`, tools);
  return {
    crossesUsers: !channel.ready.stateless,
    follow(person) {
      const key = String(followed++);
      remembered(keys, person.id, () => []).push(key);
      channel.tell({ type: 'user', key, user: person });
      const finder = eventFinder();
      let sent = 0;
      return async (cue) => {
        sendEvents(channel, key, cue.past.slice(sent), tools);
        sent = cue.past.length;
        const crowd = { rates: await cue.crowd.rates() };
        const target = wireTarget(cue.target, tools, channel.ready.text);
        const held = cue.held && [...cue.held].map(({ index }) => index);
        const situation = { person, target: cue.target, recall: { events: [] }, crowd: cue.crowd, repeat: 0 };
        const open: OpenTarget = { key, situation, cue, eventAt: finder(cue.past) };
        const reply = await channel
          .ask({ type: 'recall', key, target, budget: cue.budget, held, crowd }, z.unknown(), (call) =>
            calls.answer(call, [open]),
          )
          .finally(() => {
            if (open.error) throw open.error;
          });
        const recall = recallFrom(`"${name}"`, reply, cue.target.id, open.eventAt);
        return open.isProvisional ? { ...recall, provisional: cue.budget } : recall;
      };
    },
    leave({ id }) {
      for (const key of keys.get(id) ?? []) {
        channel.tell({ type: 'leave', key });
        calls.leave(key);
      }
      keys.delete(id);
    },
    close: channel.close,
  };
}
