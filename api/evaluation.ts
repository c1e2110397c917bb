import type { Scores } from '../analyses/scores.js';
import type { RunResult } from '../engine/run.js';
import type { WithOwn } from '../engine/score.js';
import { door, Text } from '../src/base/options.js';
import type { JobResult } from '../src/runs/job.js';
import type { Answers, Prediction } from '../src/tasks/target.js';
import { loadAnswers } from '../suites/answers.js';
import { AuditOptions, auditTable } from '../suites/audit/audit.js';
import type { AuditTypes } from '../suites/audit/benchmark.js';
import { EvaluateOptions, evaluate as evaluateWhole } from '../suites/omnibehavior/evaluate.js';
import * as prompt from '../suites/omnibehavior/prompt.js';
import * as listing from '../suites/omnibehavior/targets.js';
import * as predicting from '../suites/predict/predict.js';

/** `scores` covers what was done so far. A dry run has none. */
export interface Evaluation extends JobResult {
  scores?: WithOwn<Scores>;
}

export interface RunTarget {
  id: string;
  user: string;
  scenario: string;
  truth: Answers;
  /** The inverse of its chance of being sampled. */
  weight: number;
  /** The raw answers of the first repeat. Absent while the target is open. */
  prediction?: Prediction;
  /** The same after `calibrate`. */
  calibrated?: Prediction;
}

export interface Run {
  folder: string;
  /** The release that began it, and the command line that repeats it. */
  release: string;
  command: string;
  complete: boolean;
  notes: readonly string[];
  warnings: readonly string[];
  targets: RunTarget[];
}

/** Predicts and scores. Called again with the same options, it resumes. */
async function evaluateOnly(options: EvaluateOptions = {}): Promise<Evaluation> {
  // The inner run is no promise. Its answers are in the folder.
  const { run: _, ...evaluation } = await evaluateWhole(options);
  return evaluation;
}

/** Judges a table of real and simulated answers, and writes a run. */
async function auditOnly(file: string, options: AuditOptions): Promise<Omit<RunResult<AuditTypes>, 'run'>> {
  const { run: _, ...audited } = await auditTable(file, options);
  return audited;
}

/** Reads an evaluation or an audit from its folder. It needs no dataset, and is safe while the run is still going. */
async function readRun(folder: string): Promise<Run> {
  const { release, command, complete, notes, warnings, cases, predictions, calibrated } = loadAnswers(folder);
  const plain = (made: Prediction | undefined): Prediction | undefined =>
    made && {
      answers: made.answers,
      probabilities: made.probabilities,
      quantiles: made.quantiles,
      chances: made.chances,
      own: made.own,
    };
  const targets = cases.map(({ id, user, scene, truth, weight }) => ({
    id,
    user,
    scenario: scene.scenario,
    truth,
    weight,
    prediction: plain(predictions.get(id)),
    calibrated: plain(calibrated?.get(id)),
  }));
  return { folder, release, command, complete, notes, warnings, targets };
}

export const audit = door('audit', { file: Text, options: AuditOptions }, auditOnly);
export const evaluate = door('evaluate', { options: EvaluateOptions }, evaluateOnly);
export const loadRun = door('loadRun', { folder: Text }, readRun);
export const listTargets = door('listTargets', { options: listing.TargetsOptions }, listing.listTargets);
export const showPrompt = door('showPrompt', { options: prompt.PromptOptions }, prompt.showPrompt);
export const predict = door('predict', { options: predicting.PredictOptions }, predicting.predict);
