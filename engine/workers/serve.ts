// A worker's side: the benchmark's subject, open in a job that the run's own process carries out.

import { AsyncLocalStorage } from 'node:async_hooks';
import { once } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Deferred, Failure, interruption, Stop } from '../../src/base/errors.js';
import { linkReply, onReading } from '../../src/models/exchange.js';
import type { Gateway, Log } from '../../src/models/types.js';
import type { CaseMark } from '../../src/runs/exchanges/keeper.js';
import { type Job, withHelpers } from '../../src/runs/job.js';
import { memoryJournal } from '../../src/runs/journal.js';
import type { Benchmark } from '../benchmark.js';
import type { Purse } from '../purse.js';
import { type Sitting, stepsOf } from '../steps.js';
import type { Types } from '../types.js';
import { byCluster, inOrder } from '../walks.js';
import {
  type Briefing,
  type Entry,
  link,
  type Reading,
  type RunSide,
  receivedError,
  sentError,
  type WorkerSide,
} from './link.js';
import { unpacked } from './setup.js';

type Scope = CaseMark & { stored: Promise<unknown>[] };
type Run = ReturnType<typeof link<RunSide, WorkerSide>>;

function modelsOf(run: Run, scopes: AsyncLocalStorage<Scope>): Gateway {
  const markOf = (scope = scopes.getStore()): CaseMark | undefined =>
    scope && { target: scope.target, repeat: scope.repeat };
  const notHere = (): never => {
    throw new TypeError("Only the run's own process may do this.");
  };
  return {
    async model(role, endpoint, options) {
      await run.openModel([role, endpoint, options]);
      return {
        async send(request) {
          const { ticket, reply, staysOpen } = await run.send([role, endpoint, options], request, markOf());
          const reading: Reading = {};
          linkReply(reply, reading);
          onReading(reply, {
            staysOpen: () => staysOpen,
            hear(wasRead) {
              reading.wasRead = wasRead;
              return !wasRead && staysOpen;
            },
          });
          const stored = nextTurn().then(() => run.read(ticket, reading));
          scopes.getStore()?.stored.push(stored);
          return reply;
        },
      };
    },
    async embedder(endpoint) {
      await run.openEmbedder(endpoint);
      return { embed: (texts) => run.embed(endpoint, texts, markOf()) };
    },
    ...{ flush: notHere, estimate: notHere, spent: notHere, close: notHere },
  };
}

function purseOf(run: Run): Purse {
  return {
    count: (output, earlier) => void run.count(output, earlier),
    async reserve() {
      const ticket = await run.reserve();
      return () => void run.release(ticket);
    },
  };
}

/** Answers the parts of one run until its process lets go. */
export async function serve(benchmarkFor: (kind: string) => Promise<Benchmark>): Promise<void> {
  // The run's process hears these too, and decides what to finish.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => {});
  const [halt, interrupt] = [new AbortController(), new AbortController()];
  const scopes = new AsyncLocalStorage<Scope>();
  let sitting: Sitting<Types> | undefined;
  let first: readonly Entry[] = [];
  let known: Log = memoryJournal();
  let unsent = { records: [] as Entry[], done: 0 };
  let isDue = false;

  function flush(): Promise<void> {
    const { records, done } = unsent;
    unsent = { records: [], done: 0 };
    isDue = false;
    return records.length + done > 0 ? run.report(records, done) : Promise.resolve();
  }
  function flushSoon(): void {
    // An answer that a plug-in paid for is in no cache, so it must not wait here.
    if (sitting?.subject.spendsByItself) void flush();
    else if (!isDue) {
      isDue = true;
      setImmediate(flush);
    }
  }
  function know(records: readonly Entry[]): void {
    known = memoryJournal();
    for (const record of [...first, ...records]) known.put(...record);
  }
  function stop(error: unknown): void {
    if (!halt.signal.aborted) void run.stop(sentError(error));
    halt.abort(error);
  }

  function jobOf({ folder, dryRun, concurrency, limit }: Briefing): Job {
    return withHelpers(() => scopes.getStore(), {
      ...{ folder, dryRun, concurrency, stop },
      signal: halt.signal,
      limit: () => limit,
      models: modelsOf(run, scopes),
      journal: {
        types: () => known.types(),
        has: (type, key) => known.has(type, key),
        get: (type, key) => known.get(type, key),
        all: (type) => known.all(type),
        put(type, key, value) {
          known.put(type, key, value);
          unsent.records.push([type, key, known.get(type, key)]);
          flushSoon();
        },
      },
      warn: (message) => void run.tell('warn', message),
      note: (message) => void run.tell('note', message),
      progress: () => () => {},
      async about(mark, work) {
        const scope: Scope = { ...mark, stored: [] };
        try {
          return await scopes.run(scope, work);
        } finally {
          if (scope.stored.length > 0) await Promise.all(scope.stored);
        }
      },
      async attempt(make, { key } = {}) {
        halt.signal.throwIfAborted();
        try {
          return await make();
        } catch (error) {
          if (error instanceof Failure) await run.failed(error.message, key);
          else if (!(error instanceof Deferred)) throw error;
          return undefined;
        }
      },
    });
  }

  const run: Run = link<RunSide, WorkerSide>(process, {
    async open(briefing) {
      first = briefing.records;
      know([]);
      const benchmark = await benchmarkFor(briefing.kind);
      // What opening has to say, the run's process has said.
      const onNotice = (message: string): void => void (sitting && run.tell('notice', message));
      const setup = (await unpacked(briefing.setup, { onNotice, signal: interrupt.signal })) as Types['setup'];
      const job = jobOf(briefing);
      sitting = { benchmark, job, settings: setup.settings, subject: await benchmark.open(setup, job) };
    },
    async ask(due, records) {
      if (!sitting) throw new TypeError('The worker is not open.');
      know(records);
      const purse = sitting.subject.spendsByItself && sitting.job.limit() ? purseOf(run) : undefined;
      const advance = (): void => {
        unsent.done += 1;
        flushSoon();
      };
      await byCluster(sitting, inOrder(sitting, due), stepsOf(sitting, purse, advance)).finally(flush);
    },
    stop(sent) {
      const error = receivedError(sent);
      halt.abort(error);
      if (error instanceof Stop && error.exitCode === interruption().exitCode) interrupt.abort();
    },
    close: async () => sitting?.subject.close?.(),
  });
  if (process.connected) await once(process, 'disconnect');
}
