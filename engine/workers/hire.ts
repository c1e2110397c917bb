// One worker process, as the run's own process sees and serves it.

import { fork } from 'node:child_process';
import { once } from 'node:events';
import { Failure } from '../../src/base/errors.js';
import { heapGrowthLimit } from '../../src/base/own-process.js';
import { WORKER_PROGRAM } from '../../src/base/paths.js';
import { failureOf, staysOpenIfUnread, unread } from '../../src/models/exchange.js';
import { latch } from '../../src/models/halt.js';
import type { CaseMark } from '../../src/runs/exchanges/keeper.js';
import type { Job } from '../../src/runs/job.js';
import type { Purse } from '../purse.js';
import { isSettled, OUTPUT } from '../records.js';
import type { Output } from '../types.js';
import { link, type Reading, type RunSide, receivedError, sentError, type WorkerSide } from './link.js';

/** The worker's process has ended. */
export class Lost extends Error {}

export interface Worker extends Pick<WorkerSide, 'open' | 'ask'> {
  dismiss(): Promise<void>;
}

export interface Hearing {
  advance(steps: number): void;
  notice(message: string): void;
}

/** How long a worker has to close its plug-ins. */
const CLOSING_MS = 10_000;

export function hire(job: Job, purse: Purse | undefined, hearing: Hearing): Worker {
  const child = fork(WORKER_PROGRAM, {
    serialization: 'advanced',
    stdio: ['ignore', 2, 2, 'ipc'],
    execArgv: [
      `--heap-growing-percent=${Math.min(100, heapGrowthLimit())}`,
      ...process.execArgv.filter((flag) => flag.startsWith('--max-old-space')),
    ],
  });
  /** What the worker holds: replies that it has yet to read, and shares of the purse. */
  const held = new Map<number, (reading: Reading) => unknown>();
  let tickets = 0;
  let [isOpen, isGone] = [false, false];
  function hold(end: (reading: Reading) => unknown): number {
    if (isGone) end({});
    else held.set(++tickets, end);
    return tickets;
  }
  async function settle(ticket: number, reading: Reading = {}): Promise<void> {
    const end = held.get(ticket);
    held.delete(ticket);
    await end?.(reading);
  }
  const about = <T>(mark: CaseMark | undefined, work: () => Promise<T>): Promise<T> =>
    mark ? job.about({ ...mark, isHeld: true }, work) : work();

  const worker = link<WorkerSide, RunSide>(child, {
    async report(records, done) {
      try {
        for (const [type, key, value] of records) job.journal.put(type, key, value);
        hearing.advance(done);
        // An answer ends a row of failures.
        if (records.some(([type, , value]) => type === OUTPUT && isSettled(value as Output)))
          await job.attempt(() => {});
      } catch (error) {
        job.stop(error);
      }
    },
    tell: (how, message) => (how === 'notice' ? hearing.notice(message) : job[how](message)),
    failed: (message, key) => job.attempt(() => Promise.reject(new Failure(message)), { key }),
    stop: (error) => job.stop(receivedError(error)),
    openModel: async (model) => void (await job.models.model(...model)),
    send: (model, request, mark) =>
      new Promise((resolve, reject) => {
        const stored = about(mark, async () => {
          const reply = await (await job.models.model(...model)).send(request);
          const read = latch();
          const ticket = hold(({ wasRead, unread: why }) => {
            if (wasRead !== undefined) failureOf(reply, wasRead ? undefined : (why ?? ''));
            if (why !== undefined) unread(reply, why);
            read.open();
            return stored;
          });
          resolve({ ticket, reply, staysOpen: staysOpenIfUnread(reply) });
          await read.opened;
        }).catch(reject);
      }),
    read: settle,
    openEmbedder: async (endpoint) => void (await job.models.embedder(endpoint)),
    embed: (endpoint, texts, mark) => about(mark, async () => (await job.models.embedder(endpoint)).embed(texts)),
    reserve: async () => hold((await purse?.reserve()) ?? (() => {})),
    release: settle,
    count: (output, earlier) => purse?.count(output, earlier),
  });

  const tellStop = (): void => void worker.stop(sentError(job.signal.reason)).catch(() => {});
  job.signal.addEventListener('abort', tellStop);
  // Not at `exit`, which can come before its last records.
  const gone = once(child, 'disconnect')
    .catch(() => {})
    .then(() => {
      isGone = true;
      job.signal.removeEventListener('abort', tellStop);
      worker.$close(new Lost());
      for (const ticket of [...held.keys()]) void settle(ticket);
    });
  const unlessGone = <T>(call: () => Promise<T>): Promise<T> => (isGone ? Promise.reject(new Lost()) : call());

  return {
    async open(briefing) {
      await unlessGone(() => worker.open(briefing));
      isOpen = true;
    },
    ask: (due, records) => unlessGone(() => worker.ask(due, records)),
    async dismiss() {
      const timer = setTimeout(() => child.kill('SIGKILL'), CLOSING_MS);
      if (isOpen) await unlessGone(() => worker.close()).catch(() => {});
      if (child.connected) child.disconnect();
      await gone;
      clearTimeout(timer);
    },
  };
}
