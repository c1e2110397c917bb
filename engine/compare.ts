import type { z } from 'zod';
import type { Comparison } from '../analyses/leaderboard.js';
import { leaderboard } from '../analyses/leaderboard.js';
import { at } from '../src/base/collections.js';
import { InputError } from '../src/base/errors.js';
import { Flag, optional, Text } from '../src/base/options.js';
import { judgeKey, nameAmong } from '../src/runs/several.js';
import type { Graded } from '../src/scoring/grade.js';
import { unjudged } from '../src/scoring/grade.js';
import { coverageOf } from '../src/scoring/headline.js';
import { haveSameTruths, inCommon } from '../src/scoring/in-common.js';
import type { Metric } from '../src/scoring/metric.js';
import { leakWarningsOf } from '../src/store/shown-leaks.js';
import type { Benchmark } from './benchmark.js';
import type { GradedAnswers, Grading } from './grading.js';
import { checkAlike } from './grading.js';
import type { LoadedMetric } from './own-metrics.js';
import { allMetrics, MetricOption, metricsIn, spelling, withOwnColumns } from './own-metrics.js';
import type { Types } from './types.js';

export const CompareOptions = optional({
  /** What ranks: a score's name, such as `behavior` or `auc`, or a metric of your own. */
  metric: MetricOption,
  /** Takes the metric of this question alone, not its mean over questions. */
  question: Text,
  /** Lists the paper's figures too. */
  paper: Flag,
});
export type CompareOptions = z.infer<typeof CompareOptions>;

/** `CompareOptions` with its modules loaded. */
export interface RankBy extends Omit<CompareOptions, 'metric'> {
  own?: readonly LoadedMetric[];
  names?: readonly string[];
}

export async function rankingOf({ metric, question, paper }: CompareOptions): Promise<RankBy> {
  return { ...(await metricsIn(metric)), question, paper };
}

/** The metric that ranks, and then the others that are shown. */
export function chosenMetrics<Run>(
  grading: Grading<Run>,
  sets: readonly (readonly Graded[])[],
  ranking: RankBy,
): [Metric, ...Metric[]] {
  const { own = [], names = [], question } = ranking;
  const all = allMetrics(grading.metrics(at(sets, 0), question), own);
  const named = names.map((name) => {
    const metric = all.find((each) => spelling(each.name) === spelling(name));
    if (metric) return metric;
    const known = all.map((each) => each.name).join(', ');
    throw new InputError(`--metric ${name} is unknown${question ? ` for ${question}` : ''}. Use one of: ${known}.`);
  });
  const ranks = all.filter((metric) => metric.ranks);
  const first = named[0] ?? ranks.findLast((metric) => sets.every(metric.of)) ?? ranks[0] ?? at(all, 0);
  if (question !== undefined && first.question !== question)
    throw new InputError(
      `--metric ${first.name} is not a metric of one question. Leave out --question, or name another.`,
    );
  return [first, ...all.filter((metric) => metric.listed || named.includes(metric))];
}

/** A leaderboard on what every run answered. A calibrated run stands in it twice, raw and calibrated. */
export function compareRuns<T extends Types>(
  benchmark: Benchmark<T>,
  given: readonly T['run'][],
  ranking: RankBy = {},
): Comparison {
  const { grading } = benchmark;
  const runs = given.toSorted((a, b) => (a.folder < b.folder ? -1 : 1));
  const first = at(runs, 0);
  const facts = runs.map((run) => ({ ...grading.factsOf(run), name: run.folder }));
  const { data } = at(facts, 0);
  for (const other of facts) checkAlike(grading, at(facts, 0), other);
  const columnsOf = (run: T['run'], answers: GradedAnswers): Graded[] =>
    withOwnColumns(benchmark, run, answers, ranking.own ?? []);

  const entries = runs.flatMap((run, place) => {
    const name = nameAmong(run, runs);
    const entry = (answers: GradedAnswers | undefined, calibrated: boolean) =>
      answers
        ? [
            {
              ...{
                name: calibrated ? `${name} (calibrated)` : name,
                folder: run.folder,
                details: at(facts, place).details,
                calibrated,
              },
              whole: columnsOf(run, answers),
              coverage: answers.coverage,
              constant: answers.constant && columnsOf(run, answers.constant),
            },
          ]
        : [];
    return [...entry(grading.raw(run), false), ...entry(grading.calibrated?.(run), true)];
  });
  const hasOneJudge = runs.every((run) => judgeKey(run) === judgeKey(first));
  const cut = inCommon(entries.map(({ whole }) => (hasOneJudge ? whole : unjudged(whole))));
  const shared = at(cut, 0);
  const common = coverageOf(shared).answered;
  if (common === 0) {
    throw new InputError(
      `These runs have no answered ${grading.nouns.row} in common. Compare runs on the same data and ${grading.nouns.case}s.`,
    );
  }
  const isOneDataset = facts.every((each) => each.data.hash === data.hash);
  if (!isOneDataset && !haveSameTruths(cut))
    throw new InputError('These runs are on different data: their true answers differ. Compare runs on one dataset.');

  const [metric, ...others] = chosenMetrics(grading, cut, ranking);
  // A metric that was asked for ranks alone.
  const isOpen = !ranking.names?.length && ranking.question === undefined;
  const checks = grading.metrics(shared).filter(({ isFault }) => isFault);
  const shown = others.includes(metric) ? others : [metric, ...others];
  const floors = Object.entries((!metric.hasNoFloor && grading.floors?.(first)) || {});
  const { subject, notices } = grading.describe(runs, shared);
  const comparison = leaderboard(
    entries.map(({ whole, coverage = coverageOf(whole), constant, ...entrant }, place) => ({
      ...entrant,
      coverage,
      graded: at(cut, place),
      constant: constant && at(inCommon([constant, at(cut, place)]), 0),
      faults:
        checks.length > 0
          ? checks.filter(({ isFault }) => isFault?.(at(cut, place))).map(({ name }) => name)
          : undefined,
    })),
    {
      faultsFirst: isOpen && checks.length > 0,
      metric,
      shown,
      subject,
      unit: grading.nouns.cluster,
      synthetic: data.synthetic,
      floors: floors.map(([name, answers]) => ({ name, graded: at(inCommon([columnsOf(first, answers), shared]), 0) })),
      common: entries.some(({ coverage }) => coverage) ? undefined : common,
      notices: [
        !isOneDataset && 'The runs are on different copies of the data, which agree on every shared outcome.',
        runs.some(({ complete }) => !complete) && 'Some runs are unfinished, which narrows what is compared.',
        !hasOneJudge && 'The runs do not all have the same judge, so none is given a judged score.',
        metric.caveat?.(entries.map(({ name, whole }, place) => ({ name, whole, shared: at(cut, place) }))),
        ...notices,
        ...leakWarningsOf(...runs),
      ].filter((notice) => typeof notice === 'string'),
    },
  );
  return ranking.paper ? { ...comparison, paperDifferences: paperDifferencesOf(benchmark, runs) } : comparison;
}

export function paperDifferencesOf<T extends Types>(
  { kind, grading }: Benchmark<T>,
  runs: readonly T['run'][],
): string[] {
  if (grading.paperDifferences) return grading.paperDifferences(runs);
  throw new InputError(`--paper does not apply to runs of "${kind}". Leave it out.`);
}
