import { setImmediate as nextTurn } from 'node:timers/promises';
import { z } from 'zod';
import { at, remembered } from '../../src/base/collections.js';
import { Stop } from '../../src/base/errors.js';
import { hashOf } from '../../src/base/hash.js';
import { shorten } from '../../src/base/strings.js';
import type { Log } from '../../src/models/types.js';
import { openChannel, type PluginOptions } from '../../src/simulators/plugins/channel.js';
import { guarded, loadModule } from '../../src/simulators/plugins/module.js';
import { type Chooser, higher } from './choosers.js';

interface ScorerInput {
  /** What `--context` tells of the person; empty for nothing. */
  persona: string;
  question: string;
  answer: string;
}

/** A reward model. It marks one answer alone, and a higher mark is better. */
interface Scorer {
  score(input: ScorerInput): number | Promise<number>;
  /** The most answers that it takes at once. */
  readonly batch?: number;
  close?(): void | Promise<void>;
}

/** A scorer from `exec:COMMAND` or a module's path. */
export function openScorer(name: string, options: PluginOptions): Promise<Scorer> {
  return name.startsWith('exec:') ? programScorer(name, options) : moduleScorer(name, options);
}

async function moduleScorer(path: string, options: PluginOptions): Promise<Scorer> {
  const inner = await loadModule<Scorer>(path, 'scorer', 'score', {}, options);
  return {
    async score(input) {
      const mark: unknown = await guarded(path, options, () => inner.score(input));
      if (typeof mark === 'number' && Number.isFinite(mark)) return mark;
      throw new Stop(`The plug-in ${path} gave the mark ${shorten(String(mark), 40)}. Return a finite number.`);
    },
    close: () => guarded(path, options, () => inner.close?.()),
  };
}

/** One message is open at a time, so that the timeout is for the program's own work. */
async function programScorer(name: string, options: PluginOptions): Promise<Scorer> {
  const channel = await openChannel(name, { role: 'scorer' }, options);
  const { batch } = channel.ready;
  let filling: { items: ScorerInput[]; marks: Promise<number[]> } | undefined;
  let last: Promise<unknown> = Promise.resolve();
  async function send(items: ScorerInput[], after: Promise<unknown>): Promise<number[]> {
    await after;
    await nextTurn();
    if (filling?.items === items) filling = undefined;
    return (await channel.ask({ type: 'score', items }, z.object({ scores: z.array(z.number()).length(items.length) })))
      .scores;
  }
  return {
    batch,
    async score(input) {
      if (!filling || filling.items.length >= batch) {
        const items: ScorerInput[] = [];
        filling = { items, marks: send(items, last) };
        last = filling.marks;
      }
      const place = filling.items.push(input) - 1;
      return at(await filling.marks, place);
    },
    close: channel.close,
  };
}

/** An answer is marked once, however many pairs and orders it is in. */
export function scorerChooser(scorer: Scorer, journal: Log): Chooser {
  const marks = new Map<string, Promise<number>>();
  return async ({ persona, question, first, second }) => {
    const markOf = (answer: string): Promise<number> => {
      const key = hashOf([persona, question, answer]).slice(0, 24);
      return remembered(marks, key, async () => {
        const kept = journal.get<number>('mark', key);
        if (kept !== undefined) return kept;
        const mark = await scorer.score({ persona, question, answer });
        journal.put('mark', key, mark);
        return mark;
      });
    };
    return higher(...(await Promise.all([markOf(first), markOf(second)])));
  };
}
