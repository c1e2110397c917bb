import { existsSync } from 'node:fs';
import { z } from 'zod';
import type { Check, Margins } from '../analyses/check.js';
import { checkAgainst } from '../analyses/check.js';
import type { Reference } from '../analyses/reference.js';
import { readReference, writeReference } from '../analyses/reference.js';
import { remembered } from '../src/base/collections.js';
import { InputError, OmniError } from '../src/base/errors.js';
import { hashOf } from '../src/base/hash.js';
import { Amount, optional } from '../src/base/options.js';
import { oneLine, shorten } from '../src/base/strings.js';
import { isJobFolder } from '../src/runs/folder.js';
import { judgeKey } from '../src/runs/several.js';
import type { Asked, Graded } from '../src/scoring/grade.js';
import type { Metric } from '../src/scoring/metric.js';
import { leakWarningsOf } from '../src/store/shown-leaks.js';
import type { Benchmark } from './benchmark.js';
import { checkAlike } from './grading.js';
import { loadRun } from './load.js';
import type { LoadedMetric } from './own-metrics.js';
import { allMetrics, MetricOption, onlyOwnMetrics, withOwnColumns } from './own-metrics.js';
import type { Types } from './types.js';

export const CheckOptions = optional({
  /** In points: how far a score may fall, a bias may grow, and coverage may fall. */
  margin: Amount,
  biasMargin: Amount,
  coverageMargin: Amount,
  /** Metrics of your own, to test too. A reference file must have been saved with them. */
  metric: MetricOption,
}).extend({
  /** A reference file, or another run's folder. */
  against: z.string("Name a reference file, or another run's folder"),
});
export type CheckOptions = z.infer<typeof CheckOptions>;

/** Of the raw answers. Calibration blends in a baseline, and so could hide a broken simulator. */
export function referenceOf<T extends Types>(
  benchmark: Benchmark<T>,
  run: T['run'],
  own: readonly LoadedMetric[] = [],
): Reference {
  const { kind, grading } = benchmark;
  if (grading.noReference) throw new InputError(`${run.folder} ${grading.noReference}`);
  const names = new Map<string, string>();
  const pseudonym = (cluster: string): string =>
    remembered(names, cluster, () => hashOf(['user', cluster]).slice(0, 16));
  // A place in a timeline tells nothing, and any other id might.
  const hidden = <Each extends Asked>(asked: Each): Each => {
    const { id, user } = asked;
    const rest = id.startsWith(`${user}:`) ? id.slice(user.length + 1) : '';
    return {
      ...asked,
      user: pseudonym(user),
      id: `${pseudonym(user)}:${/^\d+$/.test(rest) ? rest : hashOf(id).slice(0, 16)}`,
    };
  };
  const { data, protocol } = grading.factsOf(run);
  return {
    ...{ kind, data, protocol, judge: judgeKey(run) },
    metrics: Object.fromEntries(own.map(({ name, hash }) => [name, hash])),
    columns: withOwnColumns(benchmark, run, grading.raw(run), own).map((column) => {
      const series = column.series?.();
      const stated = new Map(
        series?.pairs.map(({ id, quantiles, second, given }) => [id, { quantiles, second, given }]),
      );
      // A series is never stored, so it keeps its users' names, and the checks find what the run's own card does.
      const paired = series && { ...series, pairs: series.pairs.map((pair) => ({ ...pair, id: hidden(pair).id })) };
      return {
        ...column,
        rows: column.rows.map((row) => ({ ...hidden(row), ...stated.get(row.id) })),
        unanswered: column.unanswered.map(hidden),
        series: column.series && (() => paired),
      };
    }),
    biases: grading.biases?.(run, pseudonym),
  };
}

/** What a reference left unanswered is never checked. */
function finishedReference<T extends Types>(
  benchmark: Benchmark<T>,
  folder: string,
  own: readonly LoadedMetric[],
): Reference {
  const run = loadRun(benchmark, folder);
  if (!run.complete) throw new InputError(`${folder} is unfinished, so it would be a weak reference. Resume it first.`);
  return referenceOf(benchmark, run, own);
}

/** Tests two references of one benchmark against each other. */
export function checkPair<T extends Types>(
  { grading }: Benchmark<T>,
  run: Reference,
  reference: Reference,
  { own = [], ...margins }: Partial<Margins> & { own?: readonly LoadedMetric[] } = {},
): Check {
  if (run.kind !== reference.kind)
    throw new InputError(
      `The run is of "${run.kind}" and the reference of "${shorten(oneLine(reference.kind), 40)}". Name another reference.`,
    );
  checkAlike(grading, { ...run, name: 'The run' }, { ...reference, name: 'the reference' });
  // A gate that lost a metric without a word would pass what it was set to stop.
  const odd = Object.keys({ ...run.metrics, ...reference.metrics }).find(
    (name) => run.metrics[name] !== reference.metrics[name],
  );
  if (odd !== undefined) {
    const fault = !run.metrics[odd]
      ? 'is in the reference, and was not given'
      : reference.metrics[odd]
        ? 'has changed since the reference was saved'
        : 'is not in the reference';
    throw new InputError(`The metric ${odd} ${fault}. Give --metric as it was for the reference, or save a new one.`);
  }
  const builtIn = (graded: readonly Graded[]): Metric[] =>
    grading.checked?.(graded) ?? grading.metrics(graded).filter(({ listed }) => listed);
  return checkAgainst(run, reference, {
    metrics: (graded) => allMetrics(builtIn(graded), own),
    nouns: grading.nouns,
    margins,
  });
}

/** Tests whether a run is worse than a reference. */
export async function checkRun(benchmark: Benchmark, folder: string, options: CheckOptions): Promise<Check> {
  const { against, margin: score, biasMargin: bias, coverageMargin: coverage } = options;
  const own = await onlyOwnMetrics(options.metric);
  const run = loadRun(benchmark, folder);
  const reference = isJobFolder(against) ? finishedReference(benchmark, against, own) : readReference(against);
  const result = checkPair(benchmark, referenceOf(benchmark, run, own), reference, { score, bias, coverage, own });
  result.notices.push(...leakWarningsOf(run));
  if (run.complete) return result;
  return {
    ...result,
    notices: [...result.notices, 'The run is unfinished, and what it lacks counts as lost coverage.'],
  };
}

/** Writes a run as a reference that holds none of its users' text. It replaces no file but another reference. */
export async function saveRunAsReference(
  benchmark: Benchmark,
  folder: string,
  file: string,
  { metric }: Pick<CheckOptions, 'metric'>,
): Promise<void> {
  const reference = finishedReference(benchmark, folder, await onlyOwnMetrics(metric));
  try {
    if (existsSync(file)) readReference(file);
  } catch (error) {
    if (!(error instanceof OmniError)) throw error;
    throw new InputError(`${file} exists and is not a reference. Remove it, or give --save another path.`);
  }
  writeReference(file, reference);
}
