import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { type CompareOptions, chosenMetric } from '../../analyses/compare.js';
import { isComparable, type Sweep, studySweep } from '../../analyses/sweep.js';
import { sweepReport } from '../../reports/comparison/sweep.js';
import { totalOf } from '../../reports/dry-run.js';
import { formatNumber } from '../../reports/format.js';
import { writeReport } from '../../reports/render/write.js';
import { at, groupBy, sumBy } from '../../src/base/collections.js';
import { InputError } from '../../src/base/errors.js';
import { writeJson } from '../../src/base/files.js';
import type { RoleEstimate } from '../../src/models/types.js';
import { CHARGE, type Charge } from '../../src/models/usage.js';
import { claimFolder } from '../../src/runs/claim.js';
import { defaultFolder, isJobFolder, readJob } from '../../src/runs/folder.js';
import type { JobResult } from '../../src/runs/job.js';
import type { Run } from '../../src/runs/run.js';
import { grade } from '../../src/scoring/grade.js';
import { isPlugin } from '../../src/simulators/plugins/files.js';
import { keepingTimelines } from '../../src/store/kept-timelines.js';
import type { Dataset } from '../../src/store/types.js';
import { questionsIn } from '../../src/trace/taxonomy.js';
import { withDataset } from '../data/open.js';
import { type EvaluateOptions, type Evaluation, evaluateOn } from '../evaluation/evaluate.js';
import { setUp } from '../evaluation/setup.js';
import { begunRuns, type SweepSettings } from './folder.js';
import { type Grid, type GridPoint, gridPoints } from './grid.js';

type Shared = Omit<EvaluateOptions, 'model' | 'memory' | 'budget' | 'modelOptions' | 'memoryOptions'>;
type Roles = Record<string, RoleEstimate>;

/** The options of an evaluation, with lists for what is varied. `maxCost` and `dryRun` cover the whole grid. */
export interface SweepOptions extends Shared, Grid, Pick<CompareOptions, 'metric' | 'question'> {
  /** Keeps only users whose history fills the largest budget. */
  longHistory?: boolean;
}

interface SweepResult extends JobResult {
  /** Absent in a dry run, and until a setting is finished. */
  sweep?: Sweep;
  /** In a dry run: what each setting would send beyond those before it. */
  estimates?: { name: string; roles: Roles }[];
}

type Evaluate = (point: GridPoint, own?: EvaluateOptions) => Promise<Evaluation>;

/** Evaluates each setting of a grid on the same targets, one after another. The same options resume it. */
export async function sweep(options: SweepOptions = {}): Promise<SweepResult> {
  if (options.requestsOut || options.resultsIn?.length) {
    throw new InputError(
      'A sweep takes no --requests-out or --results-in. Use them with omni eval for each setting, then omni report RUN... for the same charts.',
    );
  }
  const points = gridPoints(options);
  return withDataset(options, (dataset) => sweepOn(keepingTimelines(dataset), points, options));
}

/** Whether a setting gets the model that serves `memory`. Where none could use it, all do, and so refuse it. */
function isLent(memory: string, point: GridPoint, points: readonly GridPoint[]): boolean {
  const uses = (each: GridPoint): boolean => each.memory === memory || isPlugin(each.memory) || isPlugin(each.model);
  return uses(point) || !points.some(uses);
}

async function sweepOn(dataset: Dataset, points: readonly GridPoint[], options: SweepOptions): Promise<SweepResult> {
  const { models: _models, memories: _memories, budgets: _budgets, longHistory, metric, question, ...shared } = options;
  const largest = at(points, points.length - 1).budget;
  const minHistory = longHistory ? Math.max(largest, options.minHistory ?? 0) : options.minHistory;
  const optionsAt = (point: GridPoint): EvaluateOptions => {
    const { endpoint, memory, budget, modelOptions, memoryOptions } = point;
    return {
      ...{ ...shared, minHistory, report: false },
      ...{ model: endpoint, memory, budget, modelOptions, memoryOptions },
      summarizer: isLent('summary', point, points) ? shared.summarizer : undefined,
      embedder: isLent('rag', point, points) ? shared.embedder : undefined,
    };
  };
  const all = [];
  for (const point of points) all.push((await setUp(dataset, optionsAt(point))).settings);
  // A misspelt metric is refused now, and not once the grid is paid for.
  const questions = questionsIn(dataset.manifest.taxonomy);
  chosenMetric(grade({ questions, cases: [], predictions: new Map() }), { metric, question });
  const folder = options.out ?? defaultFolder(['sweep', dataset.manifest.name], all);
  // With no shared cache, the settings still share their replies, in the sweep's own folder.
  const cache = options.cache === false ? join(folder, 'cache') : options.cache;
  const evaluate: Evaluate = (point, own) =>
    evaluateOn(dataset, { ...optionsAt(point), cache, out: join(folder, point.folder), ...own });

  if (!options.dryRun) await rehearse(points, evaluate, folder);
  const settings: SweepSettings = { runs: points.map(({ name, folder }) => ({ name, folder })), metric, question };
  const isNew = !isJobFolder(folder);
  const claim = await claimFolder({ kind: 'sweep', folder, settings, command: options.command }, !!options.dryRun);
  try {
    if (options.dryRun) return { folder, state: 'dry-run', ...(await estimateGrid(points, evaluate, options)) };
    const { runs: reached, ...outcome } = await runGrid(points, evaluate, folder, options);
    const runs = [
      ...reached,
      ...begunRuns(
        folder,
        points.filter(({ name }) => !reached.some((run) => run.name === name)),
      ),
    ];
    const studied = studySweep(
      points.map(({ name }) => name),
      runs,
      { metric, question, paper: options.paper },
    );
    if (studied) writeJson(join(folder, 'sweep.json'), studied);
    if (studied && options.report !== false) {
      await writeReport(sweepReport(studied, runs, options.command ?? ''), join(folder, 'report.html'));
    }
    return { folder, ...outcome, sweep: studied };
  } finally {
    claim.release(isNew && innerRuns(folder).length === 0);
  }
}

/** Sends nothing. It tries each model and memory on one target, to refuse a bad one before any is paid for. */
async function rehearse(points: readonly GridPoint[], evaluate: Evaluate, folder: string): Promise<void> {
  const anyone = { minHistory: undefined, scenarios: undefined, split: undefined, shard: undefined };
  const silent = { onNotice: undefined, onProgress: undefined };
  const trial = { ...anyone, ...silent, dryRun: true, users: 1, targets: 1, out: join(folder, 'rehearsal') };
  for (const point of points.filter(({ budget }) => budget === points[0]?.budget)) await evaluate(point, trial);
}

function innerRuns(folder: string): string[] {
  return (existsSync(folder) ? readdirSync(folder) : []).map((name) => join(folder, name)).filter(isJobFolder);
}

/** US dollars that a run has spent, or may yet be billed. */
function committed(folder: string): number {
  const charges = isJobFolder(folder) ? readJob(folder).journal.all<Charge>(CHARGE).values() : [];
  return sumBy(charges, ({ state, cost = 0, held = 0 }) => (state === 'cached' ? 0 : cost + held));
}

/** Names the setting in its progress, and tells each notice once for the whole grid. */
function feedbackFor(
  { onNotice, onProgress }: SweepOptions,
  count: number,
): (point: GridPoint, index: number) => EvaluateOptions {
  const told = new Set<string>();
  return ({ name }, index) => ({
    onNotice: (message) => told.size < told.add(message).size && onNotice?.(message),
    onProgress: (progress) =>
      onProgress?.({ ...progress, label: `${progress.label}, setting ${index + 1}/${count} (${name})` }),
  });
}

async function runGrid(
  points: readonly GridPoint[],
  evaluate: Evaluate,
  folder: string,
  options: SweepOptions,
): Promise<Pick<JobResult, 'state' | 'reason'> & { runs: Run[] }> {
  const { maxCost } = options;
  const feedback = feedbackFor(options, points.length);
  const spent = new Map((maxCost === undefined ? [] : innerRuns(folder)).map((inner) => [inner, committed(inner)]));
  const runs: Run[] = [];
  let outcome: Pick<JobResult, 'state' | 'reason'> = { state: 'done' };
  for (const [index, point] of points.entries()) {
    const inner = join(folder, point.folder);
    spent.delete(inner);
    const left = maxCost === undefined ? undefined : Math.max(0, maxCost - sumBy(spent.values(), Number));
    const { state, reason = '', run } = await evaluate(point, { ...feedback(point, index), maxCost: left });
    if (maxCost !== undefined) spent.set(inner, committed(inner));
    if (run) runs.push({ ...run, name: point.name });
    if (state === 'done') continue;
    const [limit, total] = [maxCost, sumBy(spent.values(), Number)].map((sum) =>
      formatNumber(sum, { style: 'dollars' }),
    );
    // The run knows only its own part of the limit.
    const cause = reason.includes('spending limit')
      ? `The next request could pass the sweep's spending limit of ${limit}: up to ${total} is spent. Raise --max-cost to go on.`
      : reason;
    outcome = { state, reason: `In the setting ${point.name}: ${cause}` };
    // A few failed requests need not hold up the rest of the grid.
    if (!(state === 'failed' && run && isComparable(run))) break;
  }
  return { ...outcome, runs };
}

async function estimateGrid(
  points: readonly GridPoint[],
  evaluate: Evaluate,
  options: SweepOptions,
): Promise<Partial<SweepResult>> {
  const feedback = feedbackFor(options, points.length);
  const counted = new Set<string>();
  const estimates: { name: string; roles: Roles }[] = [];
  for (const [index, point] of points.entries()) {
    const { state, reason, estimate } = await evaluate(point, { ...feedback(point, index), counted });
    if (!estimate) return { state, reason };
    estimates.push({ name: point.name, roles: estimate });
  }
  const parts = estimates.flatMap(({ roles }) => Object.entries(roles));
  const hasSeveral = (role: string): boolean =>
    new Set(parts.filter(([name]) => name === role).map(([, { model }]) => model)).size > 1;
  const byRole = groupBy(parts, ([role, { model }]) => (hasSeveral(role) ? `${role} (${model})` : role));
  const totals = [...byRole].map(([role, group]) => {
    const each = Object.fromEntries(group.map(([, estimate], index) => [index, estimate]));
    return [role, { model: at(group, 0)[1].model, ...totalOf(each) }];
  });
  return { estimate: Object.fromEntries(totals), estimates };
}
