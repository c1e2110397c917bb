import { gapsOf } from '../analyses/leaderboard.js';
import type { OwnScore } from '../reports/run/own-metrics.js';
import { at } from '../src/base/collections.js';
import type { Graded } from '../src/scoring/grade.js';
import { inCommon } from '../src/scoring/in-common.js';
import { roundedFigure } from '../src/scoring/measure.js';
import type { Metric } from '../src/scoring/metric.js';
import { rounded } from '../src/scoring/rounding.js';
import type { Benchmark } from './benchmark.js';
import type { GradedAnswers } from './grading.js';
import type { LoadedMetric } from './own-metrics.js';
import { withOwnColumns } from './own-metrics.js';
import type { Types } from './types.js';

/** A benchmark's scores, with the user's own metrics where any were named. */
export type WithOwn<Scores> = Scores & { metrics?: Record<string, OwnScore> };

export function scoresOf<T extends Types>(
  benchmark: Benchmark<T>,
  run: T['run'],
  own: readonly LoadedMetric[],
): WithOwn<T['scores']> {
  const scores = benchmark.score(run);
  if (own.length === 0) return scores;
  const { grading } = benchmark;
  const columnsOf = (answers: GradedAnswers): Graded[] => withOwnColumns(benchmark, run, answers, own);
  const raw = columnsOf(grading.raw(run));
  const corrected = grading.calibrated?.(run);
  const calibrated = corrected && columnsOf(corrected);
  const floors = Object.entries(grading.floors?.(run) ?? {}).map(([name, answers]) => ({
    name,
    pair: inCommon([raw, columnsOf(answers)]),
  }));
  const scoreOf = (metric: Metric): OwnScore => {
    const { digits, better } = metric;
    const rivals = floors.flatMap(({ name, pair }) => {
      const [ours, theirs] = pair.map((graded) => metric.of(graded));
      return ours && theirs && better !== 'neither' ? [{ name, ours, theirs }] : [];
    });
    const [best] = rivals.sort((a, b) => (b.theirs.value - a.theirs.value) * (better === 'lower' ? -1 : 1));
    const gap = best && at(gapsOf([[best.ours, best.theirs]], digits), 0);
    return {
      ...roundedFigure(metric.of(raw), digits),
      better,
      calibrated: calibrated && roundedFigure(metric.of(calibrated), digits),
      floor: best && gap && { baseline: best.name, score: rounded(best.theirs.value, digits), ...gap },
    };
  };
  return { ...scores, metrics: Object.fromEntries(own.map((metric) => [metric.name, scoreOf(metric)])) };
}
