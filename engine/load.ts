import { basename, join, resolve } from 'node:path';
import { InputError } from '../src/base/errors.js';
import { mapOver } from '../src/base/lazy-map.js';
import { parseWith } from '../src/base/read.js';
import type { Log } from '../src/models/types.js';
import { FAILED } from '../src/runs/claim.js';
import type { Header } from '../src/runs/folder.js';
import { HEADER_FILE, readHeader, readJob } from '../src/runs/folder.js';
import { runUsage } from '../src/runs/usage.js';
import type { Benchmark } from './benchmark.js';
import { askKey, lacking, OUTPUT, outputKey, readPlan, repeatsOf, upgraded } from './records.js';
import type { StoredRun } from './storage.js';
import type { Types } from './types.js';

/** Undefined where the journal does not hold a whole plan. */
export function storedRun<T extends Types>(
  benchmark: Benchmark<T>,
  folder: string,
  { release, command, ...header }: Header,
  written: Log,
): StoredRun<T> | undefined {
  const settings = header.settings as T['settings'];
  const journal = upgraded(written, benchmark.storage, settings);
  const plan = readPlan(journal, benchmark.storage);
  if (!plan) return undefined;
  function* ids(): Generator<string> {
    for (const { id } of plan?.cases ?? []) yield id;
  }
  const outputsOf = (repeat: number): ReadonlyMap<string, T['output']> =>
    mapOver(
      journal.all(OUTPUT),
      ids,
      (id) => journal.get<T['output']>(OUTPUT, outputKey(id, repeat)),
      (id) => journal.has(OUTPUT, outputKey(id, repeat)),
    );
  function failedIn(repeat: number): Set<string> {
    const hasFailed = (key: string): boolean => journal.has(FAILED, askKey(key)) && !journal.has(OUTPUT, key);
    return new Set(journal.all(FAILED).size > 0 ? [...ids()].filter((id) => hasFailed(outputKey(id, repeat))) : []);
  }
  function areDone(cases: readonly T['case'][], isTraining: boolean): boolean {
    const lacks = lacking(journal, benchmark, settings, isTraining);
    return cases.every((each) => {
      const { repeats, sideRecord } = lacks(each);
      return repeats.length === 0 && !sideRecord;
    });
  }
  const run = {
    ...{ folder, name: basename(resolve(folder)), release, command, settings },
    cases: plan.cases,
    repeats: repeatsOf(settings).map(outputsOf),
    failed: repeatsOf(settings).map(failedIn),
    usage: runUsage(journal),
    // Workers meet them in any order.
    notes: [...journal.all('note').keys()].sort(),
    warnings: [...journal.all('warning').keys()].sort(),
    complete: areDone(plan.training, true) && areDone(plan.cases, false),
  };
  return { run, plan, journal };
}

/** A run's header and journal, both checked. */
export function readFolder<T extends Types>(
  { kind, storage }: Benchmark<T>,
  folder: string,
  unread?: readonly string[],
): ReturnType<typeof readJob> {
  const job = readJob(folder, kind, storage.shapes, unread);
  parseWith(storage.settings(), job.header.settings, `${join(folder, HEADER_FILE)}, in settings`);
  return job;
}

/** Undefined for a run that was stopped before it had all its cases. */
export function begunRun<T extends Types>(benchmark: Benchmark<T>, folder: string): T['run'] | undefined {
  const { header, journal } = readFolder(benchmark, folder);
  const stored = storedRun(benchmark, folder, header, journal);
  return stored && benchmark.read(stored);
}

/** Reads a run from its folder. It needs no data, and is safe while the run is still going. */
export function loadRun<T extends Types>(benchmark: Benchmark<T>, folder: string): T['run'] {
  const run = begunRun(benchmark, folder);
  if (run) return run;
  throw new InputError(
    `${folder} does not hold all of its targets. Run its command again to finish it: ${readHeader(folder).command}`,
  );
}
