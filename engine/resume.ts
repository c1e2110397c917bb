import { InputError } from '../src/base/errors.js';
import { isBound } from '../src/runs/claim.js';
import { differences } from '../src/runs/differences.js';
import { isJobFolder, readHeader } from '../src/runs/folder.js';
import { underKeptPrompts } from '../src/runs/kept-prompts.js';
import type { Benchmark } from './benchmark.js';
import type { RunOptions, RunResult } from './run.js';
import { defaultRunFolder, jobSpecOf, runBenchmark, runSpecOf } from './run.js';
import type { Types } from './types.js';

/** `kept` fills in what `options` leaves out. */
export function filledIn<Options extends object>(options: Options, kept: object = {}): Options {
  return {
    ...kept,
    ...Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined)),
  } as Options;
}

/** The settings of the run in a folder, if it holds a result and they are not `given`. */
export function frozenSettings<T extends Types>(
  benchmark: Benchmark<T>,
  folder: string,
  given?: object,
): T['settings'] | undefined {
  const { kind, settings } = isJobFolder(folder) ? readHeader(folder) : {};
  if (kind !== benchmark.kind || !benchmark.storage.settings().safeParse(settings).success) return undefined;
  const stored = settings as T['settings'];
  return differences(stored, given).length > 0 && isBound(jobSpecOf(benchmark, stored, folder)) ? stored : undefined;
}

/** Runs a benchmark from its options. On a resume, a setting that is left out keeps the run's stored value. */
export async function runFromOptions<T extends Types, Options extends RunOptions & { prompts?: string }>(
  benchmark: Benchmark<T>,
  given: Options,
  setUp: (options: Options) => Promise<T['setup']>,
): Promise<RunResult<T>> {
  const { storage } = benchmark;
  const { options, fresh } = await underKeptPrompts(given, async (prompts) => {
    const options = { ...given, prompts };
    const fresh = await setUp(options);
    return { options, fresh, spec: runSpecOf(benchmark, fresh, given.out ?? defaultRunFolder(benchmark, fresh)) };
  });
  const { out } = options;
  const stored = out === undefined ? undefined : frozenSettings(benchmark, out, fresh.settings);
  if (!stored) return runBenchmark(benchmark, fresh, options);
  // Options that clash with the stored ones are other settings, and are refused as that.
  const setup = await setUp(filledIn(options, storage.optionsOf?.(stored))).catch((error: unknown) => {
    if (error instanceof InputError) return fresh;
    throw error;
  });
  // A run that began with no hash of such files, or before one of them was written, cannot be held to it.
  if (!stored.namedFiles) setup.settings.namedFiles = undefined;
  if (differences(stored, setup.settings).length === 0) {
    const kept = differences(stored, fresh.settings, storage.flags).join('; ');
    if (kept)
      options.onNotice?.(
        `${out} keeps its own settings for what was left out: ${kept}. For the defaults, name a new --out.`,
      );
  }
  return runBenchmark(benchmark, setup, options);
}
