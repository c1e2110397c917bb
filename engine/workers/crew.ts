// Workers take clusters from the end of the list, while the run's own process walks it from the start.

import { availableParallelism, cpus, totalmem } from 'node:os';
import { at, sumBy } from '../../src/base/collections.js';
import { messageOf } from '../../src/base/errors.js';
import type { Feedback } from '../../src/base/feedback.js';
import { latch } from '../../src/models/halt.js';
import type { Log } from '../../src/models/types.js';
import type { Purse } from '../purse.js';
import { CASE, outputKey, repeatsOf, TRAINING } from '../records.js';
import type { Due, Sitting } from '../steps.js';
import type { Types } from '../types.js';
import type { Worker } from './hire.js';
import type { Entry } from './link.js';

/** A worker costs a second or two to start, so each must have more work than that ahead. */
const SECONDS_FOR_A_WORKER = 3;
const BYTES_FOR_A_WORKER = 2 ** 30;
const LOOK_MS = 500;
/** Below this share of a core, the run is waiting for its models, and workers would only wait too. */
const BUSY = 0.5;
/** With less of a core than this left idle, other programs have the machine, and a worker would only take their time. */
const SPARE = 0.2;
const MOST_CASES_AT_ONCE = 2000;
/** Of each type. Those that belong to no case are few, and so all among them. */
const FIRST_RECORDS = 200;

export interface CrewOptions extends Pick<Feedback, 'onNotice'> {
  workers?: number;
}

interface Crew<T extends Types> {
  /** Has workers share these clusters' cases with `walk`, which must first claim each cluster that it follows. It gives the cases of workers that were lost. */
  share(
    groups: readonly (readonly Due<T>[])[],
    advance: (steps: number) => void,
    walk: (claim: (place: number) => boolean) => Promise<void>,
  ): Promise<Due<T>[]>;
  dismiss(): Promise<void>;
}

function firstRecords(journal: Log): Entry[] {
  return journal.types().flatMap((type) => {
    const records: Entry[] = [];
    for (const [key, value] of journal.all(type)) if (records.push([type, key, value]) === FIRST_RECORDS) break;
    return records;
  });
}

function recordsOf<T extends Types>({ job: { journal }, settings }: Sitting<T>, due: readonly Due<T>[]): Entry[] {
  const keys = due.flatMap(({ each: { id } }) => [id, ...repeatsOf(settings).map((repeat) => outputKey(id, repeat))]);
  return journal
    .types()
    .filter((type) => type !== CASE && type !== TRAINING)
    .flatMap((type) =>
      keys.flatMap((key) => {
        const value = journal.get(type, key);
        return value === undefined ? [] : [[type, key, value] as const];
      }),
    );
}

/** Over all cores. Some systems list none, and so give no figure. */
const idleSeconds = (): number => sumBy(cpus(), ({ times }) => times.idle) / 1000 || Number.NaN;

function mostByDefault(): number {
  const memory = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  return Math.max(1, Math.min(availableParallelism(), Math.floor(memory / BYTES_FOR_A_WORKER)));
}

/** `workers` counts the run's own process. Left out, workers join only once the run shows that it would gain by them. */
export function openCrew<T extends Types>(
  sitting: Sitting<T>,
  setup: T['setup'],
  purse: Purse | undefined,
  options: CrewOptions,
): Crew<T> {
  const { benchmark, subject, job } = sitting;
  const { workers: asked, onNotice = () => {} } = options;
  let most = subject.isCopyable ? (asked ?? mostByDefault()) - 1 : 0;
  if (!subject.isCopyable && (asked ?? 1) > 1)
    onNotice(
      subject.timeOf
        ? 'This run stays in one process, since what it tests may keep state across users. A plug-in that keeps none can say stateless: true.'
        : 'This run stays in one process, since what it tests cannot be copied.',
    );
  const workers: Promise<Worker | undefined>[] = [];
  const hired: Worker[] = [];
  let advance: (steps: number) => void = () => {};

  async function started(): Promise<Worker | undefined> {
    const [{ hire }, { packed }] = await Promise.all([import('./hire.js'), import('./setup.js')]);
    const plain = packed(setup);
    if (plain === undefined) {
      if (asked && most > 0)
        onNotice('This run stays in one process, since a part of it is a function of your program.');
      most = 0;
      return undefined;
    }
    if (most === 0) return undefined;
    const worker = hire(job, purse, { advance: (steps) => advance(steps), notice: onNotice });
    hired.push(worker);
    const { folder, dryRun, concurrency } = job;
    return worker
      .open({
        kind: benchmark.kind,
        setup: plain,
        folder,
        dryRun,
        concurrency,
        limit: job.limit(),
        records: firstRecords(job.journal),
      })
      .then(
        () => worker,
        (error: unknown) => {
          if (most > 0 && !job.signal.aborted)
            onNotice(`A worker could not start, and the run goes on without it. ${messageOf(error)}`.trim());
          return undefined;
        },
      );
  }

  return {
    async share(groups, step, walk) {
      advance = step;
      const total = sumBy(groups, ({ length }) => length);
      let [front, back, left] = [0, groups.length, total];
      const lost: Due<T>[] = [];
      const asking = new Set<Promise<void>>();

      /** Parts shrink toward the end, so that all finish together. */
      function nextPart(): Due<T>[] {
        const size = Math.min(MOST_CASES_AT_ONCE, left / (3 * (workers.length + 1)));
        const end = back;
        let count = 0;
        while (back > front && (count === 0 || count + at(groups, back - 1).length <= size))
          count += at(groups, --back).length;
        left -= count;
        return groups.slice(back, end).flat();
      }

      async function keepBusy(place: number): Promise<void> {
        const worker = await at(workers, place);
        while (worker && back > front && !job.signal.aborted) {
          const part = nextPart();
          const ended = latch();
          asking.add(ended.opened);
          try {
            await worker.ask(part, recordsOf(sitting, part));
          } catch (error) {
            const { Lost } = await import('./hire.js');
            if (!(error instanceof Lost)) return job.stop(error);
            onNotice('A worker ended before its work was done. The run takes that work over.');
            workers[place] = Promise.resolve(undefined);
            for (const due of part) lost.push(due);
            return;
          } finally {
            asking.delete(ended.opened);
            ended.open();
          }
        }
      }

      const busy: Promise<void>[] = [];
      function grow(wanted: number): void {
        while (workers.length < Math.min(wanted, most, back - front)) workers.push(started());
        while (busy.length < workers.length) busy.push(keepBusy(busy.length).catch(job.stop));
      }
      grow(asked ? Math.min(most, groups.length - 1) : 0);
      let since: { time: number; cpu: NodeJS.CpuUsage; idle: number; left: number } | undefined;
      function look(): void {
        // The first cluster also pays for what all share, such as the crowd's totals.
        if (front < 2 || (since && since.left === left)) return;
        const now = { time: performance.now(), cpu: process.cpuUsage(), idle: idleSeconds(), left };
        if (since) {
          const seconds = (now.time - since.time) / 1000;
          const { user, system } = process.cpuUsage(since.cpu);
          const ahead = (seconds * left) / (since.left - left);
          const isCrowded = (now.idle - since.idle) / seconds < SPARE;
          if ((user + system) / 1e6 / seconds >= BUSY && !isCrowded)
            grow(workers.length + Math.floor(ahead / SECONDS_FOR_A_WORKER) - 1);
        }
        since = now;
      }
      const timer = asked || most === 0 ? undefined : setInterval(look, LOOK_MS);
      try {
        await walk((place) => {
          if (place >= back) return false;
          front = Math.max(front, place + 1);
          left -= at(groups, place).length;
          return true;
        });
      } finally {
        clearInterval(timer);
        front = back;
        await Promise.all(asking);
      }
      job.signal.throwIfAborted();
      return lost;
    },
    async dismiss() {
      most = 0;
      await Promise.all(hired.map((worker) => worker.dismiss()));
    },
  };
}
