// The journal of any benchmark: a plan, its cases, and an output for each repeat. docs/runs.md lists the records.

import { remembered } from '../src/base/collections.js';
import { LazyMap } from '../src/base/lazy-map.js';
import type { Log } from '../src/models/types.js';
import type { SharedSettings } from '../src/runs/benchmark-run.js';
import type { Benchmark } from './benchmark.js';
import type { Storage, StoredPlan } from './storage.js';
import type { Output, Plan, Types } from './types.js';

export const PLAN = 'plan';
export const CASE = 'target';
export const TRAINING = 'practice';
export const OUTPUT = 'answer';

/** Written after the last case, so a journal that has it has them all. The plan's `about` stands beside the counts. */
export interface PlanRecord {
  targets: number;
  practice: number;
}

export function outputKey(id: string, repeat: number): string {
  return `${id}#${repeat}`;
}

/** The key under which a job notes that an ask failed. */
export const askKey = (output: string): string => `${OUTPUT}/${output}`;

export function isSettled(output: Output | undefined): boolean {
  return output !== undefined && output.failure === undefined;
}

/** A run keeps its cases with their truths and weights, so that it scores without its data. */
export async function writePlan<T extends Types>(
  journal: Log,
  storage: Storage<T>,
  plan: Plan<T['case']>,
): Promise<void> {
  const keep = storage.keep ?? (({ id: _, ...rest }) => rest);
  const counts: PlanRecord = { targets: 0, practice: 0 };
  function write({ cases, training = [] }: Plan<T['case']>): void {
    for (const each of cases) if (!journal.has(CASE, each.id)) journal.put(CASE, each.id, keep(each));
    for (const each of training) if (!journal.has(TRAINING, each.id)) journal.put(TRAINING, each.id, keep(each));
    counts.targets += cases.length;
    counts.practice += training.length;
  }
  write(plan);
  for await (const part of plan.more ?? []) write(part);
  journal.put(PLAN, '', { ...plan.about, ...counts });
}

/** Makes cases that hold all but their `bulky` fields, which they read from their `kept` record. */
function lightener<Case extends { id: string }>(
  bulky: readonly (keyof Case & string)[],
  kept: (id: string) => Case,
): (full: Case) => Case {
  // Cases of one class share a layout, and so take a tenth of the memory that each with its own would.
  class Light {}
  const readers = bulky.map((name): [string, PropertyDescriptor] => [
    name,
    {
      enumerable: true,
      get(this: Case) {
        return kept(this.id)[name];
      },
    },
  ]);
  const descriptors = Object.fromEntries(readers);
  return (full) => {
    const light = new Light() as Case;
    for (const name in full) if (!Object.hasOwn(descriptors, name)) light[name] = full[name];
    return Object.defineProperties(light, descriptors);
  };
}

/** Undefined where the plan was never finished, or a line of it is damaged. */
export function readPlan<T extends Types>(journal: Log, storage: Storage<T>): StoredPlan<T['case']> | undefined {
  const plan = journal.get<PlanRecord>(PLAN, '');
  if (!plan) return undefined;
  const { targets, practice, ...about } = plan;
  const restore = storage.restorer?.(about) ?? ((kept) => kept);
  function casesOf(type: string): T['case'][] {
    const records = journal.all<object>(type);
    const whole = (id: string): T['case'] => restore({ id, ...records.get(id) });
    const held =
      storage.bulky && records instanceof LazyMap
        ? lightener(storage.bulky, (id) => records.get(id) as T['case'])
        : (each: T['case']) => each;
    return Array.from(records.keys(), (id) => held(whole(id))).sort(storage.order);
  }
  const [cases, training] = [casesOf(CASE), casesOf(TRAINING)];
  return cases.length === targets && training.length === practice ? { cases, training, about } : undefined;
}

/** A journal in today's layout. Older records are read as new ones, and the file keeps them as they were. */
export function upgraded<T extends Types>(journal: Log, storage: Storage<T>, settings: T['settings']): Log {
  const old = new Map<string, Map<string, unknown>>();
  for (const [type, key, value] of storage.upgrade?.(journal, settings) ?? [])
    remembered(old, type, () => new Map()).set(key, value);
  if (old.size === 0) return journal;
  return {
    put: journal.put,
    has: (type, key) => journal.has(type, key) || old.get(type)?.has(key) === true,
    types: () => [...new Set([...old.keys(), ...journal.types()])],
    get: <V>(type: string, key: string) => journal.get<V>(type, key) ?? (old.get(type)?.get(key) as V | undefined),
    all: <V>(type: string) => new Map([...(old.get(type) ?? []), ...journal.all(type)]) as Map<string, V>,
  };
}

/** What a case still lacks: the repeats to ask, and whether a side record is missing. */
export function lacking<T extends Types>(
  journal: Log,
  benchmark: Benchmark<T>,
  settings: T['settings'],
  isTraining: boolean,
): (each: T['case']) => { repeats: number[]; sideRecord: boolean } {
  const repeats = repeatsOf(isTraining ? {} : settings);
  const types = benchmark.storage.sideRecords?.(settings, isTraining) ?? [];
  return (each) => {
    const open = repeats.filter((repeat) => !isSettled(journal.get(OUTPUT, outputKey(each.id, repeat))));
    const sideRecord = types.some((type) => !journal.has(type, each.id));
    if ((open.length > 0 || sideRecord) && benchmark.partsOf(each, settings).isBlank)
      return { repeats: [], sideRecord: false };
    // Cases that lack every repeat share one list.
    return { repeats: open.length === repeats.length ? repeats : open, sideRecord };
  };
}

export function repeatsOf({ repeats = 1 }: SharedSettings): number[] {
  return Array.from({ length: repeats }, (_, repeat) => repeat);
}
