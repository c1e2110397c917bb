// The journal of any benchmark: a plan, its cases, and an output for each repeat. docs/runs.md lists the records.

import { remembered } from '../src/base/collections.js';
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

export function isSettled(output: Output | undefined): boolean {
  return output !== undefined && output.failure === undefined;
}

/** A run keeps its cases with their truths and weights, so that it scores without its data. */
export function writePlan<T extends Types>(journal: Log, storage: Storage<T>, plan: Plan<T['case']>): void {
  const { cases, training = [], about } = plan;
  const keep = storage.keep ?? (({ id: _, ...rest }) => rest);
  for (const each of cases) if (!journal.has(CASE, each.id)) journal.put(CASE, each.id, keep(each));
  for (const each of training) if (!journal.has(TRAINING, each.id)) journal.put(TRAINING, each.id, keep(each));
  journal.put(PLAN, '', { ...about, targets: cases.length, practice: training.length } satisfies PlanRecord);
}

/** Undefined where the plan was never finished, or a line of it is damaged. */
export function readPlan<T extends Types>(journal: Log, storage: Storage<T>): StoredPlan<T['case']> | undefined {
  const plan = journal.get<PlanRecord>(PLAN, '');
  if (!plan) return undefined;
  const { targets, practice, ...about } = plan;
  const restore = storage.restorer?.(about) ?? ((kept) => kept);
  const casesOf = (type: string): T['case'][] =>
    [...journal.all<object>(type)].map(([id, record]) => restore({ id, ...record })).sort(storage.order);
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
  return (each) =>
    benchmark.partsOf(each, settings).isBlank
      ? { repeats: [], sideRecord: false }
      : {
          repeats: repeats.filter((repeat) => !isSettled(journal.get(OUTPUT, outputKey(each.id, repeat)))),
          sideRecord: types.some((type) => !journal.has(type, each.id)),
        };
}

export function repeatsOf({ repeats = 1 }: SharedSettings): number[] {
  return Array.from({ length: repeats }, (_, repeat) => repeat);
}
