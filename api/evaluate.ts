import type { Scores } from '../analyses/scores.js';
import type { Endpoint } from '../src/models/types.js';
import { answerCases, checkBudget, type Sideline } from '../src/runs/answering.js';
import type { Engine } from '../src/runs/engine.js';
import { followFloors } from '../src/runs/floors.js';
import { defaultFolder, readHeader } from '../src/runs/folder.js';
import { type Job, type JobOptions, type JobResult, type JobSpec, runJob } from '../src/runs/job.js';
import { openJudge } from '../src/runs/judging.js';
import { runOf } from '../src/runs/load.js';
import { readPlan, writePlan } from '../src/runs/plan-records.js';
import { FREE_RECORDS, RECORD } from '../src/runs/records.js';
import type { Run, RunSettings } from '../src/runs/run.js';
import type { Dataset } from '../src/store/types.js';
import { planCases } from '../src/tasks/plan.js';
import { loadTemplates } from '../src/text/templates.js';
import { openEngine } from './engine.js';
import { writeOutputs } from './outputs.js';
import { endpointFrom, type SimulationOptions, setUp, skippedNote, withDataset } from './setup.js';

export interface EvaluateOptions extends SimulationOptions, JobOptions {
  /** The run's folder. Left out, one in `runs/` that is named from the settings. */
  out?: string;
  judge?: string | Endpoint;
  /** With false, no report.html is written. */
  report?: boolean;
  /** The command line to record, for a reader who wants to repeat the run. */
  command?: string;
}

/** `run` and `scores` hold what was done so far. A dry run has neither. */
export interface Evaluation extends JobResult {
  run?: Run;
  scores?: Scores;
}

const FLAGS = {
  data: 'DATA',
  scenarios: '--scenario',
  periods: '--history, --test or --history-share',
  shard: '--shard',
  modelOptions: '--model-option',
  memoryOptions: '--memory-option or --window-step',
  prompts: 'the templates of --prompts',
  summarizer: '--summarizer',
  embedder: '--embedder',
  calibrate: '--calibrate',
  'simulator.extra': '--extra',
  plugins: "a plug-in's files",
};

export function jobSpecOf(kind: string, settings: RunSettings, { out, command }: EvaluateOptions): JobSpec {
  const { data, simulator, memory, budget, shard } = settings;
  const size = budget % 1000 === 0 ? `${budget / 1000}k` : budget;
  const parts = [
    data.name,
    simulator.model.replace(/^\w+:/, ''),
    memory,
    size,
    shard ? `shard${shard.index}of${shard.count}` : '',
  ];
  const folder = out ?? defaultFolder(kind === 'eval' ? parts : [kind, ...parts], settings);
  return { kind, folder, settings, command, flags: FLAGS, free: FREE_RECORDS };
}

/** Predicts and scores. Called again with the same options, it resumes. */
export function evaluate(options: EvaluateOptions = {}): Promise<Evaluation> {
  return withDataset(options, (dataset) => evaluateOn(dataset, options));
}

export async function evaluateOn(dataset: Dataset, options: EvaluateOptions): Promise<Evaluation> {
  const setup = await setUp(dataset, options);
  const { settings } = setup;
  const { manifest } = dataset;
  const spec = jobSpecOf('eval', settings, options);
  const floors: Sideline = {
    type: RECORD.floors,
    practice: false,
    follow: () => followFloors(manifest, settings.seed),
  };
  let engine: Engine | undefined;
  let derived: Pick<Evaluation, 'run' | 'scores'> = {};

  async function work(job: Job): Promise<void> {
    engine ??= await openEngine(job, setup, options);
    const judge =
      options.judge &&
      (await openJudge(job, endpointFrom(options.judge), loadTemplates('judge', manifest.language, options.prompts)));
    const stored = readPlan(job.journal);
    const plan = stored ?? (await planCases(dataset, settings, { signal: job.signal }));
    checkBudget(engine, [...plan.cases, ...plan.practice]);
    if (!stored) writePlan(job.journal, manifest.taxonomy, plan);
    const skipped = skippedNote(dataset);
    if (skipped) job.note(skipped);
    await answerCases(job, engine, plan, [floors]);
    if (judge) await judge(plan.cases, settings.repeats);
  }

  try {
    const result = await runJob(spec, options, work, async (journal) => {
      if (!journal.get(RECORD.plan, '')) return;
      const run = runOf(spec.folder, readHeader(spec.folder), journal);
      derived = { run, scores: await writeOutputs(run, options) };
    });
    return { ...result, ...derived };
  } finally {
    await engine?.close();
  }
}
