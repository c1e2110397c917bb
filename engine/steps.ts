import { Failure } from '../src/base/errors.js';
import type { Job } from '../src/runs/job.js';
import type { Benchmark, SubjectOf } from './benchmark.js';
import type { Purse } from './purse.js';
import { askKey, OUTPUT, outputKey } from './records.js';
import type { Ask, Prepare } from './subject.js';
import type { Types } from './types.js';

/** Requests that wait for a prefix or a backoff hold no slot, so more are kept ready than there are slots. */
export const READY_PER_SLOT = 3;

/** One benchmark's subject, open in a job. */
export interface Sitting<T extends Types> {
  benchmark: Benchmark<T>;
  settings: T['settings'];
  subject: SubjectOf<T>;
  job: Job;
}

/** A case that lacks something. */
export interface Due<T extends Types> {
  each: T['case'];
  cluster: string;
  isTraining: boolean;
  /** Those not yet answered. */
  repeats: number[];
}

export type Preparer<T extends Types> = Prepare<T['input'], T['output']>;

/** The two steps of one case. `start` gives a promise for the end of its asks, which never rejects. */
export interface Steps<T extends Types> {
  ready(due: Due<T>, prepare: Preparer<T>): Promise<Ask<T['output']> | undefined>;
  start(due: Due<T>, ask: Ask<T['output']> | undefined): Promise<{ done: Promise<void> }>;
}

export function stepsOf<T extends Types>(
  { benchmark, settings, subject, job }: Sitting<T>,
  purse: Purse | undefined,
  advance: () => void,
): Steps<T> {
  const { journal } = job;
  const pool = job.pool(subject.width ?? READY_PER_SLOT * job.concurrency);

  async function record(id: string, repeat: number, ask: Ask<T['output']>): Promise<void> {
    const key = outputKey(id, repeat);
    const earlier = journal.get<T['output']>(OUTPUT, key);
    const output = await job.about({ target: id, repeat }, () => ask(repeat, earlier));
    journal.put(OUTPUT, key, output);
    purse?.count(output, earlier);
    if (output.failure !== undefined) throw new Failure(output.failure);
  }

  return {
    ready({ each, repeats }, prepare) {
      const { input } = benchmark.partsOf(each, settings);
      const preparing = () => job.about({ target: each.id }, () => prepare(input, repeats.length > 0));
      return job.attempt(preparing, { routine: true, key: `recall/${each.id}` });
    },
    async start({ each: { id }, repeats }, ask) {
      const started: Promise<void>[] = [];
      try {
        for (const repeat of repeats) {
          if (!ask) break;
          const release = await purse?.reserve();
          const key = askKey(outputKey(id, repeat));
          const { done } = await pool.start(() => job.attempt(() => record(id, repeat, ask), { key }));
          started.push(done.then(release));
          if (subject.inTurn && !subject.timeOf) await done;
        }
      } catch (error) {
        // Asks that have started are paid for, so the caller must still get to wait for them.
        job.stop(error);
      }
      return { done: Promise.all(started).then(() => advance()) };
    },
  };
}
