import type { z } from 'zod';
import { sumBy } from '../src/base/collections.js';
import { InputError } from '../src/base/errors.js';
import { Count, optional, Text } from '../src/base/options.js';
import { counted } from '../src/base/strings.js';
import type { Sharing } from '../src/models/types.js';
import type { JobSpec } from '../src/runs/claim.js';
import { defaultFolder, readHeader } from '../src/runs/folder.js';
import type { Job, JobResult } from '../src/runs/job.js';
import { JobOptions, runJob } from '../src/runs/job.js';
import { askCases } from './ask.js';
import type { Benchmark, SubjectOf } from './benchmark.js';
import { storedRun } from './load.js';
import type { Finished } from './outputs.js';
import { OutputOptions, outputWriter } from './outputs.js';
import { CASE, isSettled, OUTPUT, PLAN, readPlan, TRAINING, upgraded, writePlan } from './records.js';
import type { Sitting } from './steps.js';
import type { Output, Plan, Types } from './types.js';

export const RunOptions = optional({
  ...JobOptions.shape,
  ...OutputOptions.shape,
  /** The run's folder. Left out, one in `runs/` that is named from the settings. */
  out: Text,
  /** The processes that answer cases, this one among them. Left out, as many of the machine's cores as would gain time. */
  workers: Count,
});
export type RunOptions = z.infer<typeof RunOptions>;

/** `run` and `scores` hold what was done so far. A dry run has neither. */
export type RunResult<T extends Types> = JobResult & Partial<Finished<T>>;

export function jobSpecOf<T extends Types>(
  { kind, storage }: Benchmark<T>,
  settings: T['settings'],
  folder: string,
): JobSpec {
  const free = [PLAN, CASE, TRAINING, ...(storage.free?.(settings) ?? [])];
  return {
    kind,
    folder,
    settings,
    free,
    flags: { ...storage.flags, namedFiles: 'the files that the plug-in names' },
    shapes: storage.shapes,
  };
}

export function runSpecOf<T extends Types>(benchmark: Benchmark<T>, setup: T['setup'], folder: string): JobSpec {
  const { settings, templates } = setup;
  return { ...jobSpecOf(benchmark, settings, folder), templates: settings.prompts ? templates : undefined };
}

export function defaultRunFolder<T extends Types>({ storage }: Benchmark<T>, setup: T['setup']): string {
  const { shard } = setup.settings;
  return defaultFolder(
    [...storage.nameParts(setup), shard ? `shard${shard.index}of${shard.count}` : ''],
    setup.settings,
  );
}

function within<T extends Types>(
  sitting: Sitting<T>,
  plan: Plan<T['case']>,
  clusters: ReadonlySet<string>,
): Plan<T['case']> {
  const isOwn = (each: T['case']): boolean => clusters.has(sitting.benchmark.partsOf(each, sitting.settings).cluster);
  return { ...plan, cases: plan.cases.filter(isOwn), training: plan.training?.filter(isOwn) };
}

/** This shard's cases. The clusters are dealt out in the order of their names. */
function dealt<T extends Types>(sitting: Sitting<T>, plan: Plan<T['case']>): Plan<T['case']> {
  const { benchmark, settings } = sitting;
  const { shard } = settings;
  if (!shard || plan.isDealt) return plan;
  const clusters = [...new Set(plan.cases.map((each) => benchmark.partsOf(each, settings).cluster))].sort();
  return within(sitting, plan, new Set(clusters.filter((_, place) => place % shard.count === shard.index - 1)));
}

async function planOf<T extends Types>(sitting: Sitting<T>, setup: T['setup']): Promise<Plan<T['case']>> {
  const { benchmark, subject, job } = sitting;
  const { storage } = benchmark;
  const stored = readPlan(job.journal, storage);
  const fresh = stored && !storage.isAbridged ? undefined : dealt(sitting, await benchmark.plan(setup, job));
  if (fresh && !stored) await writePlan(job.journal, storage, fresh);
  // The journal's copy, so that only one is held.
  const plan = storage.isAbridged ? fresh : (stored ?? readPlan(job.journal, storage));
  if (!plan) throw new RangeError('The cases of a plan must each have an id of their own.');
  subject.check?.(plan);
  return plan;
}

/** Plans a benchmark's cases, asks them, and writes the scores. Called again with the same settings, it resumes. */
export async function runBenchmark<T extends Types>(
  benchmark: Benchmark<T>,
  setup: T['setup'],
  options: RunOptions & Sharing,
): Promise<RunResult<T>> {
  const { settings } = setup;
  if (benchmark.hasTurns && (options.batch || options.requestsOut || options.resultsIn)) {
    throw new InputError(
      `In a run of "${benchmark.kind}" the rounds wait on one another, so they cannot be batched. Leave out the batch flags.`,
    );
  }
  const write = await outputWriter(benchmark, options);
  const folder = options.out ?? defaultRunFolder(benchmark, setup);
  let subject: SubjectOf<T> | undefined;

  async function work(given: Job): Promise<void> {
    const job = { ...given, journal: upgraded(given.journal, benchmark.storage, settings) };
    const isFirstRound = subject === undefined;
    // A batch brings the work round again, and a subject starts each round afresh.
    await subject?.close?.();
    subject = await benchmark.open(setup, job);
    const sitting = { benchmark, settings, subject, job };
    const whole = await planOf(sitting, setup);
    const plan = options.clusters ? within(sitting, whole, options.clusters) : whole;
    const kept = job.journal.all<Output>(OUTPUT);
    if (isFirstRound && kept.size > 0 && !options.clusters)
      options.onNotice?.(
        `Resuming ${folder}, which holds ${counted(
          sumBy(kept.values(), (output) => Number(isSettled(output))),
          'answer',
        )}.`,
      );
    await askCases(sitting, plan, setup, options);
    await subject.afterwards?.(plan);
  }

  let closed: Promise<void> | undefined;
  async function close(): Promise<void> {
    const open = subject;
    subject = undefined;
    await open?.close?.();
  }

  try {
    return await runJob(runSpecOf(benchmark, setup, folder), options, work, async (journal) => {
      // Scoring can use the subject's memory. A fault in closing waits until the scores are written.
      closed = close();
      await closed.catch(() => {});
      const stored = storedRun(benchmark, folder, readHeader(folder), journal);
      return stored && write(benchmark.read(stored, setup));
    });
  } finally {
    await (closed ?? close());
  }
}
