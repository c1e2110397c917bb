import { join } from 'node:path';
import type { z } from 'zod';
import { largestShare } from '../../../analyses/race.js';
import type { Sweep } from '../../../analyses/sweep.js';
import { CompareOptions, chosenMetrics, compareRuns, rankingOf } from '../../../engine/compare.js';
import { filledIn, frozenSettings } from '../../../engine/resume.js';
import type { ModelRole } from '../../../memory-strategies/index.js';
import { sweepReport } from '../../../reports/comparison/sweep.js';
import { writeReport } from '../../../reports/render/write.js';
import { at } from '../../../src/base/collections.js';
import { InputError } from '../../../src/base/errors.js';
import { Flag, optional } from '../../../src/base/options.js';
import { claimFolder } from '../../../src/runs/claim.js';
import type { RunSettings } from '../../../src/runs/eval-run.js';
import { defaultFolder, isJobFolder, writeResult } from '../../../src/runs/folder.js';
import type { JobResult } from '../../../src/runs/job.js';
import { withDataset } from '../../../src/runs/with-dataset.js';
import { grade } from '../../../src/scoring/grade.js';
import { keepingTimelines } from '../../../src/store/kept-timelines.js';
import type { Dataset } from '../../../src/store/types.js';
import { questionsIn } from '../../../src/trace/taxonomy.js';
import { omniBehavior } from '../benchmark.js';
import { EvaluateOptions, evaluateOn } from '../evaluate.js';
import { evalGrading } from '../grading.js';
import { evalStorage } from '../run/storage.js';
import type { Setup } from '../setup.js';
import { canUse, setUp } from '../setup.js';
import { type Course, fieldFor, raceGrid, wholeGrid } from './courses.js';
import { goesByFile, type SweepSettings } from './folder.js';
import { Grid, type GridPoint, gridPoints } from './grid.js';
import { chargesIn, type Evaluate, estimateGrid, innerRuns, runGrid, type SettingEstimate } from './turns.js';
import { withVaried } from './varied.js';

/** The options of an evaluation, with lists for what is varied. `maxCost` and `dryRun` cover the whole grid. */
export const SweepOptions = optional({
  ...EvaluateOptions.omit({ model: true, memory: true, budget: true }).shape,
  ...Grid.shape,
  ...CompareOptions.shape,
  /** Keeps only users whose history fills the largest budget. */
  longHistory: Flag,
  /** Gives more users only to the settings still in contention, and scores the winner on users who took no part. */
  race: Flag,
});
export type SweepOptions = z.infer<typeof SweepOptions>;

interface SweepResult extends JobResult {
  /** Absent in a dry run, and until a setting is finished. */
  sweep?: Sweep;
  /** In a dry run: what each setting would send beyond those before it. */
  estimates?: SettingEstimate[];
  /** In a race's dry run, whose estimate is of the whole grid: the largest share of that grid that it can ask. */
  raceShare?: number;
}

/** Evaluates each setting of a grid on the same targets, one after another. The same options resume it. */
export async function sweep(options: SweepOptions = {}): Promise<SweepResult> {
  if (options.shareLimit)
    throw new InputError("A sweep's settings share its --max-cost with each other alone. Leave out --share-limit.");
  const points = gridPoints(options);
  const told = new Set<string>();
  const onNotice = (message: string): unknown => told.size < told.add(message).size && options.onNotice?.(message);
  return withDataset(options, async (dataset) =>
    sweepOn(keepingTimelines(dataset), points, await asBegun(dataset, points, { ...options, onNotice })),
  );
}

/** Whether a setting gets the model of a role. Where none could use it, all do, and so refuse it. */
function isLent(role: ModelRole, point: GridPoint, points: readonly GridPoint[]): boolean {
  const uses = (each: GridPoint): boolean => canUse(role, each.memory, each.model);
  return uses(point) || !points.some(uses);
}

function optionsAt(point: GridPoint, points: readonly GridPoint[], options: SweepOptions): EvaluateOptions {
  const {
    models: _models,
    memories: _memories,
    budgets: _budgets,
    metric: _metric,
    vary: _vary,
    race: _race,
    longHistory,
    ...common
  } = options;
  const { endpoint, memory, budget, modelOptions, memoryOptions } = point;
  const shared = withVaried(common, endpoint, point.varied);
  const largest = at(points, points.length - 1).budget;
  const minHistory = longHistory ? Math.max(largest, options.minHistory ?? 0) : options.minHistory;
  return {
    ...{ ...shared, minHistory, report: false },
    ...{ model: endpoint, memory, budget, modelOptions, memoryOptions },
    summarizer: isLent('summarizer', point, points) ? shared.summarizer : undefined,
    embedder: isLent('embedder', point, points) ? shared.embedder : undefined,
  };
}

async function setUpAll(dataset: Dataset, points: readonly GridPoint[], options: SweepOptions): Promise<Setup[]> {
  const setups = [];
  for (const point of points) setups.push(await setUp(dataset, optionsAt(point, points, options)));
  return setups;
}

/** The options with the sweep's folder. What they leave out is as its runs have it, so that a grid can grow. */
async function asBegun(
  dataset: Dataset,
  points: readonly GridPoint[],
  options: SweepOptions,
): Promise<SweepOptions & { out: string }> {
  const folderOf = (setups: readonly Setup[]): string =>
    defaultFolder(
      ['sweep', dataset.manifest.name],
      setups.map(({ settings }) => settings),
    );
  const out = options.out ?? folderOf(await setUpAll(dataset, points, options));
  let kept: RunSettings | undefined;
  for (const inner of [...points.map(({ folder }) => join(out, folder)), ...innerRuns(out)])
    kept ??= frozenSettings(omniBehavior, inner);
  // One setting's own value is no default for the others.
  const common = Object.entries((kept && evalStorage.optionsOf?.(kept)) ?? {}).filter(([key]) => !options.vary?.[key]);
  return { ...filledIn(options, Object.fromEntries(common)), out };
}

async function sweepOn(
  dataset: Dataset,
  points: readonly GridPoint[],
  options: SweepOptions & { out: string },
): Promise<SweepResult> {
  const { metric, question, out: folder } = options;
  // A misspelt metric is refused now, and not once the grid is paid for.
  const questions = questionsIn(dataset.manifest.taxonomy);
  const ranking = await rankingOf({ metric, question, paper: options.paper });
  const [ranked] = chosenMetrics(
    evalGrading,
    [
      grade({
        questions,
        cases: [],
        predictions: new Map(),
        pickedByOutcome: options.paper || options.protocol === 'official',
      }),
    ],
    ranking,
  );

  // With no shared cache, the settings still share their replies, in the sweep's own folder.
  const caching = options.cache === false ? { cache: true, cacheFolder: join(folder, 'cache') } : {};
  const byFile = goesByFile(folder, options);
  const isBegun = (point: GridPoint): boolean => isJobFolder(join(folder, point.folder));
  let unread = options.resultsIn;
  const evaluate: Evaluate = async (point, own) => {
    const out = join(folder, point.folder);
    // Results answer the setting that wrote their requests. Another that took them too would count their cost twice.
    const resultsIn = isBegun(point) ? unread : undefined;
    const before = resultsIn && options.race ? chargesIn(out) : undefined;
    const result = await evaluateOn(dataset, {
      ...optionsAt(point, points, options),
      ...caching,
      resultsIn,
      out,
      ...own,
    });
    // In a race every setting has begun.
    if (before !== undefined && chargesIn(out) > before) unread = undefined;
    return result;
  };

  const field = options.race ? await fieldFor(await setUpAll(dataset, points, options), options.signal) : undefined;
  if (!options.dryRun) await tryEach(points, evaluate, folder);
  const settings: SweepSettings = {
    runs: points.map(({ name, folder, varied }) => ({ name, folder, varied })),
    metric: ranking.own?.some((own) => own === ranked) ? undefined : ranking.names?.[0],
    question,
    byFile,
    race: options.race || undefined,
  };
  const isNew = !isJobFolder(folder);
  const claim = await claimFolder(
    { kind: 'sweep', folder, settings, command: options.command, files: ['sweep.json'] },
    !!options.dryRun,
  );
  try {
    if (options.dryRun) {
      const raceShare = field && largestShare(points.length, field);
      return { folder, state: 'dry-run', ...(await estimateGrid(points, evaluate, options)), raceShare };
    }
    const course: Course = {
      folder,
      run(some, stage) {
        // Results are read before a new setting can stop the sweep.
        const inTurn = byFile ? some.toSorted((a, b) => Number(isBegun(b)) - Number(isBegun(a))) : some;
        return runGrid(inTurn, evaluate, options, stage);
      },
      compare: (runs) => compareRuns(omniBehavior, runs, ranking),
    };
    const { studied, runs, ...outcome } = await (field ? raceGrid(points, course, field) : wholeGrid(points, course));
    if (studied) writeResult(folder, 'sweep.json', studied);
    if (studied && options.report !== false) {
      await writeReport(sweepReport(studied, runs, options.command ?? ''), join(folder, 'report.html'));
    }
    return { folder, ...outcome, sweep: studied };
  } finally {
    claim.release(isNew && innerRuns(folder).length === 0);
  }
}

/** Sends nothing. It tries each model and memory on one target, to refuse a bad one before any is paid for. */
async function tryEach(points: readonly GridPoint[], evaluate: Evaluate, folder: string): Promise<void> {
  const anyone = { minHistory: undefined, scenarios: undefined, split: undefined, shard: undefined };
  const silent = { onNotice: undefined, onProgress: undefined };
  const trial = {
    ...anyone,
    ...silent,
    resultsIn: undefined,
    dryRun: true,
    users: 1,
    targets: 1,
    out: join(folder, 'rehearsal'),
  };
  for (const point of points.filter(({ budget }) => budget === points[0]?.budget)) await evaluate(point, trial);
}
