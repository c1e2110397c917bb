import { AsyncLocalStorage } from 'node:async_hooks';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { z } from 'zod';
import { remembered } from '../../base/collections.js';
import type { Event } from '../../trace/event.js';
import type { Response, Simulator, Situation } from '../types.js';
import { createCalls, type OpenTarget } from './calls.js';
import { openChannel, type PluginOptions } from './channel.js';
import { guarded, loadModule } from './module.js';
import { wireRecall } from './recalls.js';
import { responseFrom } from './results.js';
import type { PluginTools } from './tools.js';
import { helloOf, optionCounts, sendEvents, wireTarget } from './wire.js';

/** A simulator from `exec:COMMAND` or a module's path. */
export function pluginSimulator(name: string, tools: PluginTools, options: PluginOptions): Promise<Simulator> {
  return name.startsWith('exec:') ? programSimulator(name, tools, options) : moduleSimulator(name, tools, options);
}

/** Gives a module's requests the number of the repeat that they serve, or the cache would make all repeats alike. */
function repeating(tools: PluginTools, repeats: AsyncLocalStorage<number>): PluginTools {
  return {
    ...tools,
    async model(name) {
      const model = await tools.model(name);
      return model && { send: (request) => model.send({ repeat: repeats.getStore(), ...request }) };
    },
  };
}

async function moduleSimulator(path: string, tools: PluginTools, options: PluginOptions): Promise<Simulator> {
  const repeats = new AsyncLocalStorage<number>();
  const inner = await loadModule<Simulator & { stateless?: boolean }>(
    path,
    'simulator',
    'answer',
    repeating(tools, repeats),
    options,
  );
  return {
    wholePast: inner.wholePast === true,
    crossesUsers: inner.stateless !== true,
    batch: options.concurrency,
    inTurn: true,
    async answer(situation) {
      const call = (): Promise<unknown> => guarded(path, options, () => inner.answer(situation));
      const result = await (situation.repeat > 0 ? repeats.run(situation.repeat, call) : call());
      return responseFrom(path, result, situation.target, tools);
    },
    leave: (person) => guarded(path, options, () => inner.leave?.(person)),
    close: () => guarded(path, options, () => inner.close?.()),
  };
}

function isEmpty({ answers, probabilities, quantiles, chances }: Response): boolean {
  return Object.keys({ ...answers, ...probabilities, ...quantiles, ...chances }).length === 0;
}

interface Waiting {
  situation: Situation;
  resolve(response: Response): void;
  reject(error: unknown): void;
}

/**
 * A batch takes one target from each user. A user's next events hold the last target's truth, so they are sent only
 * once that target is answered. Unless the program is stateless, a batch is of one moment: a later target's past, or
 * its crowd, would tell what happened at an earlier one.
 */
async function programSimulator(name: string, tools: PluginTools, options: PluginOptions): Promise<Simulator> {
  const channel = await openChannel(name, helloOf('simulator', tools), options);
  const { batch, wholePast, stateless } = channel.ready;
  let queue: Waiting[] = [];
  /** By user, the events that the program has. */
  const sent = new Map<string, Map<number, Event>>();
  const calls = createCalls(`"${name}"`, tools);
  let isSending = false;

  async function describe({ person, target, recall, crowd, repeat }: Situation): Promise<object> {
    const key = person.id;
    if (!sent.has(key)) channel.tell({ type: 'user', key, user: person });
    const has = remembered(sent, key, () => new Map<number, Event>());
    const fresh = wholePast ? recall.events.slice(has.size) : recall.events.filter(({ index }) => !has.has(index));
    for (const event of fresh) has.set(event.index, event);
    sendEvents(channel, key, fresh, tools);
    return {
      key,
      target: wireTarget(target, tools, channel.ready.text),
      recall: wholePast ? undefined : wireRecall(recall),
      crowd: {
        rates: await crowd.rates(),
        item: target.scene.item === undefined ? {} : await crowd.item(target.scene.item),
        options: await optionCounts(target, crowd),
      },
      repeat,
    };
  }

  function nextBatch(): Waiting[] {
    const moment = queue[0]?.situation.target.scene.time;
    const taken = new Map<string, Waiting>();
    queue = queue.filter((waiting) => {
      const { person, target } = waiting.situation;
      const fits = taken.size < batch && !taken.has(person.id) && (stateless || target.scene.time === moment);
      if (fits) taken.set(person.id, waiting);
      return !fits;
    });
    return [...taken.values()];
  }

  async function sendBatch(): Promise<void> {
    const taken = nextBatch();
    const open = taken.map(
      ({ situation }): OpenTarget => ({
        key: situation.person.id,
        situation,
        cue: wholePast ? { past: situation.recall.events } : undefined,
        eventAt: (index) => sent.get(situation.person.id)?.get(index),
      }),
    );
    try {
      const targets: object[] = [];
      for (const { situation } of taken) targets.push(await describe(situation));
      const Reply = z.object({ results: z.array(z.unknown()).length(taken.length) });
      const { results } = await channel.ask({ type: 'predict', targets }, Reply, (call) => calls.answer(call, open));
      for (const [place, { situation, resolve, reject }] of taken.entries()) {
        // One bad result must not lose the others, which may have been paid for.
        try {
          const response = responseFrom(`"${name}"`, results[place], situation.target, tools);
          const failed = open[place]?.error;
          if (failed && isEmpty(response)) reject(failed);
          else resolve(response);
        } catch (error) {
          reject(error);
        }
      }
    } catch (error) {
      for (const [place, { reject }] of taken.entries()) reject(open[place]?.error ?? error);
    }
  }

  async function drain(): Promise<void> {
    isSending = true;
    while (queue.length > 0) {
      // Lets other users' targets arrive and fill the batch.
      await nextTurn();
      await sendBatch();
    }
    isSending = false;
  }

  return {
    wholePast,
    batch,
    crossesUsers: !stateless,
    answer: (situation) =>
      new Promise((resolve, reject) => {
        queue.push({ situation, resolve, reject });
        if (!isSending) void drain();
      }),
    leave({ id }) {
      calls.leave(id);
      if (sent.delete(id)) channel.tell({ type: 'leave', key: id });
    },
    close: channel.close,
  };
}
