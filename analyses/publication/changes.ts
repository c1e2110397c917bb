// How a score moves from one run to others that differ from it in one setting.

import { at } from '../../src/base/collections.js';
import type { EvalRun } from '../../src/runs/eval-run.js';
import { type Graded, grade } from '../../src/scoring/grade.js';
import { inCommon } from '../../src/scoring/in-common.js';
import type { Estimate } from '../../src/scoring/inference.js';
import { averageOf, contrast, type Measure, sumOf, withInterval } from '../../src/scoring/measure.js';
import { headlineMeasures } from '../../src/scoring/metrics.js';
import { isRate } from '../../src/trace/taxonomy.js';

export type Change = Pick<Estimate, 'value' | 'interval'>;

export interface Scored {
  components: Map<string, Estimate>;
  mean: Estimate;
  /** Of the mean, in percent of the first run's. The first has none. */
  change?: Change;
}

/** By the delta method, so that the interval holds the doubt about the base too, and the two stay paired by user. */
export function percentChange(own: Measure | null, base: Measure | null): Change {
  if (!own || !base || base.value <= 0) return { value: null, interval: null };
  const ratio = own.value / base.value;
  const { interval } = contrast(own, sumOf([[ratio, base]]));
  const at = (offset: number): number => Math.max(-100, 100 * (ratio + offset / base.value - 1));
  return { value: at(0), interval: interval && [at(interval[0]), at(interval[1])] };
}

/** The components that need no judge, or of those the yes-or-no ones, if there are any. */
function componentsOf(columns: readonly Graded[], which: 'binary' | 'behavior'): string[] {
  const namesOf = (some: readonly Graded[]): string[] => [...new Set(some.flatMap(({ component }) => component ?? []))];
  const judged = namesOf(columns.filter(({ needsJudge }) => needsJudge));
  const all = namesOf(columns.filter(({ rows }) => rows.length > 0)).filter((name) => !judged.includes(name));
  const binary = all.filter((name) => columns.every((column) => column.component !== name || isRate(column)));
  return which === 'binary' && binary.length > 0 ? binary : all;
}

/** Each run's mean of some components, on the questions that all of them answered. */
export function changesOver(runs: readonly EvalRun[], which: 'binary' | 'behavior'): Scored[] {
  const shared = inCommon(runs.map((run) => grade(run)));
  const names = componentsOf(at(shared, 0), which);
  const measured = shared.map((columns) => {
    const measures = headlineMeasures(columns);
    const parts = names.map((name) => measures.get(name) ?? null);
    return { parts, mean: averageOf(parts) };
  });
  return measured.map(({ parts, mean }, place) => ({
    components: new Map(names.map((name, index) => [name, withInterval(parts[index] ?? null)])),
    mean: withInterval(mean),
    change: place > 0 ? percentChange(mean, at(measured, 0).mean) : undefined,
  }));
}
