// What works on the runs of every benchmark. None of it needs the data, or calls a model.

import { existsSync } from 'node:fs';
import type { z } from 'zod';
import type { Check } from '../analyses/check.js';
import type { Forecast } from '../analyses/expected.js';
import type { ExperimentScores } from '../analyses/experiments/effects.js';
import type { Comparison } from '../analyses/leaderboard.js';
import type { Scores } from '../analyses/scores.js';
import { CheckOptions, checkRun, saveRunAsReference } from '../engine/check.js';
import { CompareOptions, compareRuns, rankingOf } from '../engine/compare.js';
import { loadRun } from '../engine/load.js';
import { mergeRuns } from '../engine/merge.js';
import { OutputOptions } from '../engine/outputs.js';
import { onlyOwnMetrics } from '../engine/own-metrics.js';
import { ReportOptions, reportRuns } from '../engine/report.js';
import type { WithOwn } from '../engine/score.js';
import { scoresOf } from '../engine/score.js';
import { showCase } from '../engine/show.js';
import { withoutText } from '../reports/blocks.js';
import type { Report } from '../reports/report.js';
import { InputError } from '../src/base/errors.js';
import { door, Folders, Text } from '../src/base/options.js';
import { isJobFolder } from '../src/runs/folder.js';
import { distinctFolders } from '../src/runs/several.js';
import type { DialogueAuditScores } from '../suites/dialogue-audit/scores.js';
import { benchmarkOf, kindOfRuns } from '../suites/index.js';
import type { AgentScores } from '../suites/mcp-persona/run/scores.js';
import type { PersonaScores } from '../suites/persona-feedback/scores.js';
import type { RolloutScores } from '../suites/rollout/scores.js';

export type AnyScores = WithOwn<
  Scores | RolloutScores | DialogueAuditScores | Forecast | ExperimentScores | PersonaScores | AgentScores
>;

const MetricOptions = OutputOptions.pick({ metric: true });
type MetricOptions = z.infer<typeof MetricOptions>;
const MergeOptions = OutputOptions.extend({ out: Text });

/** Scores a run from its journal. */
async function scoreFolder(folder: string, options: MetricOptions = {}): Promise<AnyScores> {
  if (existsSync(folder) && !isJobFolder(folder)) {
    throw new InputError(
      `${folder} is not a run. To score a file of answers, use: omni score [DATA] --predictions FILE.`,
    );
  }
  const benchmark = await benchmarkOf([folder]);
  return scoresOf(benchmark, loadRun(benchmark, folder), await onlyOwnMetrics(options.metric)) as AnyScores;
}

/** A leaderboard of runs' folders, with paired differences. */
async function compareFolders(folders: readonly string[], options: CompareOptions = {}): Promise<Comparison> {
  const benchmark = await benchmarkOf(folders);
  const runs = distinctFolders(folders).map((folder) => loadRun(benchmark, folder));
  return compareRuns(benchmark, runs, await rankingOf(options));
}

/** Tests whether a run is worse than a reference. */
async function checkFolder(folder: string, options: CheckOptions): Promise<Check> {
  return checkRun(await benchmarkOf([folder]), folder, options);
}

/** Writes a run as a reference that holds none of its users' text. */
async function saveFolder(folder: string, file: string, options: MetricOptions = {}): Promise<void> {
  return saveRunAsReference(await benchmarkOf([folder]), folder, file, options);
}

/** The report of one run, of several side by side, or of a sweep. */
async function reportFolders(folders: readonly string[], options: ReportOptions = {}): Promise<Report> {
  const made =
    kindOfRuns(folders) === 'sweep'
      ? await (await import('../suites/omnibehavior/sweep/folder.js')).sweepFolderReport(
          distinctFolders(folders),
          options,
        )
      : await reportRuns(await benchmarkOf(folders), distinctFolders(folders), options);
  return options.text === false ? withoutText(made) : made;
}

/** Joins shards into the run that one process would have made. */
async function mergeFolders<Of extends AnyScores = WithOwn<Scores>>(
  folders: readonly string[],
  options: z.infer<typeof MergeOptions>,
): Promise<{ folder: string; scores: Of }> {
  const { scores } = await mergeRuns(await benchmarkOf(folders), folders, options);
  return { folder: options.out, scores: scores as Of };
}

export const score = door('score', { folder: Text, options: MetricOptions }, scoreFolder);
export const compare = door('compare', { folders: Folders, options: CompareOptions }, compareFolders);
export const check = door('check', { folder: Text, options: CheckOptions }, checkFolder);
export const saveReference = door('saveReference', { folder: Text, file: Text, options: MetricOptions }, saveFolder);
export const report = door('report', { folders: Folders, options: ReportOptions }, reportFolders);
export const mergeShards = door('mergeShards', { folders: Folders, options: MergeOptions }, mergeFolders);
export const showExchanges = door('showExchanges', { run: Text, target: Text }, showCase);
