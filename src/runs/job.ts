import { z } from 'zod';
import { Deferred, Failure, InputError, interruption, Stop } from '../base/errors.js';
import { Feedback } from '../base/feedback.js';
import { optional } from '../base/options.js';
import { counted } from '../base/strings.js';
import { openGateway } from '../models/gateway.js';
import { DEFAULT_CONCURRENCY } from '../models/limits.js';
import type { Bill } from '../models/money/bill.js';
import type { Gateway, Log, RoleEstimate, Sharing } from '../models/types.js';
import { Spending } from '../models/types.js';
import { loadTokenizer } from '../text/tokenizer.js';
import { claimFolder, FAILED, type JobSpec } from './claim.js';
import { type CaseMark, KEEPS_NONE, openKeeper } from './exchanges/keeper.js';
import { memoryJournal } from './journal.js';
import { createPool, type Pool } from './pool.js';
import { shareLimit } from './shared-limit.js';
import { pluginCost } from './usage.js';

export const JobOptions = optional({
  ...Spending.shape,
  ...Feedback.shape,
  /** The command line to record, for a reader who wants to repeat the job. */
  command: z.string(),
});
export type JobOptions = z.infer<typeof JobOptions>;

/** Past this many failures in a row the fault is not in the requests, and going on would only waste time or money. */
const MOST_FAILURES_IN_A_ROW = 50;

/** What the work of any benchmark or study is given. */
export interface Job {
  /** Absent for work that keeps nothing. */
  readonly folder?: string;
  readonly journal: Log;
  readonly models: Gateway;
  /** For what spends outside the models, under the same limit. A worker process has none. */
  readonly bill?: Bill;
  readonly dryRun: boolean;
  readonly concurrency: number;
  /** Defined under a spending limit. `isShared`: models spend under it too. */
  limit(): { isShared: boolean } | undefined;
  /** Aborted when the job is stopping. */
  readonly signal: AbortSignal;
  /** Ends the job with an error, once the work in flight is in. */
  stop(error: unknown): void;
  /**
   * Runs one piece of work. One that fails or is deferred gives undefined, and stays open. A `routine` piece's success
   * is no sign that the model is answering. One with a `key` counts toward the failures in a row only the first time
   * that it fails, or pieces that always fail would keep a resume from the work after them.
   */
  attempt<T>(make: () => T | Promise<T>, options?: { routine?: boolean; key?: string }): Promise<T | undefined>;
  /**
   * Runs work for one case, whose exchanges with models are then kept under its id. It ends once they are stored, so
   * put the work's result in the journal after it, not inside it.
   */
  about<T>(mark: CaseMark, work: () => T | Promise<T>): Promise<T>;
  /**
   * The journal's record under a type and key. If there is none, `make` is attempted and its result recorded. Outside
   * `about`, the key names the case.
   */
  once<T>(type: string, key: string, make: () => T | Promise<T>): Promise<T | undefined>;
  /** Runs `work` on each item, `width` at once (by default, enough to keep the models busy). A label shows progress. */
  each<T>(
    items: readonly T[],
    work: (item: T) => Promise<unknown>,
    options?: { label?: string; width?: number },
  ): Promise<void>;
  /** For work that is not a plain list. An error in a task stops the job. */
  pool(width: number): Pool;
  /** Starts a count, and returns how to advance it. */
  progress(label: string, total: number): (steps?: number) => void;
  /** Each is kept in the journal, under the type `warning` or `note` with the message as its key. */
  warn(message: string): void;
  note(message: string): void;
}

export interface JobResult {
  folder: string;
  /** `waiting`: requests are out in a batch or a file. `failed`: some work is left open. All but `done` resume. */
  state: 'done' | 'dry-run' | 'waiting' | 'failed' | 'stopped' | 'interrupted';
  /** Why it is not done, in one line. */
  reason?: string;
  /** In a dry run, by role. */
  estimate?: Record<string, RoleEstimate>;
}

/**
 * Fills a journal. `work` must skip what the journal holds, since it runs again on a resume and after each round of a
 * batch. `finish` runs last, still under the lock and even after a stop, to write what is derived; not in a dry run.
 * What it gives joins the result.
 */
export async function runJob<Derived extends object = object>(
  spec: JobSpec,
  options: JobOptions,
  work: (job: Job) => Promise<void>,
  finish?: (journal: Log, result: JobResult) => Derived | undefined | Promise<Derived | undefined>,
): Promise<JobResult & Partial<Derived>> {
  const { journal, release } = await claimFolder({ command: options.command, ...spec }, options.dryRun ?? false);
  let refused = false;
  try {
    if (journal.damaged) {
      options.onNotice?.(
        `${counted(journal.damaged, 'damaged line')} of the journal could not be read, and will be redone.`,
      );
    }
    const result = { folder: spec.folder, ...(await fill(spec.folder, journal, options, work)) };
    const derived = options.dryRun ? undefined : await finish?.(journal, result);
    return { ...result, ...derived } as JobResult & Partial<Derived>;
  } catch (error) {
    refused = error instanceof InputError;
    throw error;
  } finally {
    release(refused);
  }
}

/** Runs work that keeps nothing and sends nothing: a model's reply comes from the shared cache, or is `Deferred`. */
export async function rehearse(feedback: Feedback, work: (job: Job) => Promise<void>): Promise<void> {
  const { state, reason = '' } = await fill(undefined, memoryJournal(), { ...feedback, dryRun: true }, work);
  if (state !== 'dry-run') throw new Stop(reason, state === 'interrupted' ? 130 : 1);
}

/** The parts of a job that rest on its others. `mark` gives the case that the caller is working on. */
export function withHelpers(mark: () => CaseMark | undefined, core: Omit<Job, 'pool' | 'once' | 'each'>): Job {
  const job: Job = {
    ...core,
    pool: (width) => createPool(width, core.stop),
    once: <T>(type: string, key: string, make: () => T | Promise<T>) =>
      job.attempt(
        async () => {
          const kept = job.journal.get<T>(type, key);
          if (kept !== undefined) return kept;
          const made = await job.about(mark() ?? { target: key }, make);
          job.journal.put(type, key, made);
          return made;
        },
        { key: `${type}/${key}` },
      ),
    async each(items, each, { label, width = 2 * job.concurrency } = {}) {
      const advance = label === undefined ? undefined : job.progress(label, items.length);
      const pool = job.pool(width);
      const running: Promise<void>[] = [];
      for (const item of items) {
        if (job.signal.aborted) break;
        const { done } = await pool.start(async () => {
          job.signal.throwIfAborted();
          await each(item);
          advance?.();
        });
        running.push(done);
      }
      await Promise.all(running);
      job.signal.throwIfAborted();
    },
  };
  return job;
}

async function fill(
  folder: string | undefined,
  journal: Log,
  options: JobOptions & Sharing,
  work: (job: Job) => Promise<void>,
): Promise<Omit<JobResult, 'folder'>> {
  const { onNotice, onProgress, signal: interrupt, ...spending } = options;
  const { dryRun = false, concurrency = DEFAULT_CONCURRENCY, maxCost } = spending;
  if (spending.shareLimit && maxCost === undefined)
    throw new InputError('--share-limit has no limit to share. Add --max-cost, or leave it out.');
  // A stop lets requests in flight finish, since they are paid for. Only the user's interrupt reaches the gateway.
  const halt = new AbortController();
  const stop = (error: unknown): void => halt.abort(error);
  const onInterrupt = (): void => stop(interruption());
  if (interrupt?.aborted) onInterrupt();
  interrupt?.addEventListener('abort', onInterrupt);

  const told = new Set<string>();
  const record = (type: string, message: string): void => {
    if (journal.get(type, message) === undefined) journal.put(type, message, true);
  };
  const warn = (message: string): void => {
    if (!told.has(message)) onNotice?.(message);
    told.add(message);
    record('warning', message);
  };
  const tokenizer = await loadTokenizer();
  const notice = (message: string): void => onNotice?.(message);
  const keeper =
    dryRun || folder === undefined || spending.exchanges === false ? KEEPS_NONE : openKeeper(folder, notice);
  const others = spending.shareLimit && folder && !dryRun ? shareLimit(folder, maxCost ?? 0) : undefined;
  const models = openGateway({
    ...spending,
    others,
    concurrency,
    folder,
    log: journal,
    warn,
    notice,
    keep: keeper.keep,
    countTokens: tokenizer.count,
    signal: interrupt ?? new AbortController().signal,
  });
  if (maxCost !== undefined) models.bill.limit.add(pluginCost(journal));

  let usesModels = false;
  const noted = <Open extends (...values: never[]) => unknown>(open: Open): Open =>
    ((...values) => {
      usesModels = true;
      return open(...values);
    }) as Open;
  let failures = { count: 0, inARow: 0, last: '' };
  const job = withHelpers(keeper.mark, {
    folder,
    journal,
    models: { ...models, model: noted(models.model), embedder: noted(models.embedder) },
    bill: models.bill,
    dryRun,
    concurrency,
    limit: () => (maxCost === undefined ? undefined : { isShared: Boolean(spending.inSweep) || usesModels }),
    signal: halt.signal,
    stop,
    warn,
    note: (message) => record('note', message),
    about: keeper.about,
    async attempt(make, { routine = false, key } = {}) {
      halt.signal.throwIfAborted();
      try {
        const made = await make();
        if (!routine) failures.inARow = 0;
        return made;
      } catch (error) {
        if (error instanceof Deferred) return undefined;
        if (!(error instanceof Failure)) throw error;
        const isNew = key === undefined || journal.get(FAILED, key) === undefined;
        if (key !== undefined) record(FAILED, key);
        failures = { count: failures.count + 1, inARow: failures.inARow + Number(isNew), last: error.message };
        if (failures.inARow < MOST_FAILURES_IN_A_ROW) return undefined;
        throw new Stop(`Stopped after ${failures.inARow} failures in a row. The last: ${error.message}`);
      }
    },
    progress(label, total) {
      let done = 0;
      const advance = (steps = 1): void => {
        done += steps;
        onProgress?.({ label, done, total, failed: failures.count, cost: models.spent() });
      };
      advance(0);
      return advance;
    },
  });

  try {
    for (;;) {
      failures = { count: 0, inARow: 0, last: '' };
      await work(job);
      halt.signal.throwIfAborted();
      if (dryRun) return { state: 'dry-run', estimate: models.estimate() };
      const requests = await models.flush();
      if (requests === 'waiting') return { state: 'waiting', reason: 'Some requests are still out.' };
      if (requests === 'done') break;
    }
    if (failures.count === 0) return { state: 'done' };
    const reason = `${counted(failures.count, 'piece')} of work failed. The last: ${failures.last}`;
    return { state: 'failed', reason };
  } catch (error) {
    if (!(error instanceof Stop)) throw error;
    return { state: error.exitCode === 130 ? 'interrupted' : 'stopped', reason: error.message };
  } finally {
    interrupt?.removeEventListener('abort', onInterrupt);
    await models.close().finally(keeper.close).finally(others?.close);
  }
}
