import { someIn } from '../src/base/collections.js';
import { counted } from '../src/base/strings.js';
import type { RunUsage } from '../src/runs/benchmark-run.js';
import type { EvalRun } from '../src/runs/eval-run.js';
import type { AnswerSet } from '../src/scoring/answer-set.js';
import type { FloorAnswers } from '../src/scoring/floors.js';
import { type Repeats, repeatScores } from '../src/scoring/repeats.js';
import { rounded } from '../src/scoring/rounding.js';
import { type AnswerScores, answerScores } from '../src/scoring/scores.js';
import type { Selection } from '../src/tasks/selection.js';
import { isRate } from '../src/trace/taxonomy.js';
import { asSaid, columnsOf } from './bias/columns.js';
import { activityOf, type Rates } from './bias/rates.js';
import { type CalibratedScores, calibratedScores } from './calibrated.js';
import { paperDifferences } from './paper.js';

/** What was scored. It never names a run's folder, so that equal runs have equal scores. */
interface Subject {
  /** For a file of predictions: its name. */
  file?: string;
  data: string;
  synthetic: boolean;
  protocol: string;
  /** Unknown for a file of predictions. */
  model?: string;
  memory?: string;
  judge?: string;
  complete?: boolean;
  /** Where only a part of the users or targets was taken, such as `shard 1 of 4`. */
  part?: string;
}

/** What the simulator was shown, over its targets. Tokens are null where it had no budget. */
interface Context {
  meanTokens: number | null;
  maxTokens: number | null;
  meanEvents: number | null;
  /** Events that a stepped window left out, and a sliding one would have held. */
  meanGivenUp: number | null;
}

/** The content of `scores.json`. Its own figures are those of the raw answers of the first repeat, or of the pool. */
export interface Scores extends AnswerScores {
  version: 1;
  subject?: Subject;
  /** Null where the answers were made elsewhere. */
  usage: RunUsage | null;
  /** The answers that came from the cache on disk. */
  cachedAnswers?: number;
  context?: Context;
  /** By role: the parameters that were really sent. */
  sent?: EvalRun['sent'];
  /** What the run says of itself, and what went wrong in it. */
  notes?: readonly string[];
  warnings?: readonly string[];
  /** Where the action was drawn: the rate of the model's own yeses to positive actions, which is the paper's hyperactivity. */
  hyperactivity?: Pick<Rates, 'real' | 'simulated' | 'ratio' | 'interval'>;
  repeats?: Repeats & { pool?: 'vote' | 'share' };
  /** The same figures after `--calibrate`. */
  calibrated?: CalibratedScores;
  /** With `--paper`: how the run still differs from the paper's. */
  paperDifferences?: string[];
}

/** Scores answers against their truths. With `floors`, each component stands beside its best simple baseline. */
export function scoreAnswers(answerSet: AnswerSet, options: { floors?: FloorAnswers; subject?: Subject } = {}): Scores {
  return { version: 1, subject: options.subject, ...answerScores(answerSet, options.floors), usage: null };
}

/** The memory that a run's answers rest on. A simulator that reads each whole past has none, whatever was set. */
export function memoryOf({ settings, shown }: EvalRun): string {
  if (settings.answers) return 'unknown';
  return shown.values().next().value?.tokens === null ? 'whole-past' : settings.memory;
}

function subjectOf(run: EvalRun): Subject {
  const { settings, judge, complete } = run;
  const { data, protocol, simulator } = settings;
  const { synthetic } = data;
  const about = { data: data.name, synthetic, protocol, part: partOf(settings) };
  const who = settings.answers ? { file: simulator.model } : { model: simulator.model, memory: memoryOf(run) };
  return { ...about, ...who, judge: judge?.model, complete };
}

export function partOf({ shard, split, scenarios, minHistory }: Selection): string | undefined {
  const parts = [
    shard && `shard ${shard.index} of ${shard.count}`,
    split && `the ${split} split`,
    scenarios && `targets in ${scenarios.join(', ')}`,
    minHistory && `users with ${counted(minHistory, 'token')} of past`,
  ];
  return parts.filter(Boolean).join('; ') || undefined;
}

export function scoreRun(run: EvalRun): Scores {
  const { floors, repeats, usage, cachedAnswers, notes, warnings } = run;
  return {
    ...scoreAnswers(run, { floors, subject: subjectOf(run) }),
    usage,
    cachedAnswers,
    context: contextOf(run),
    sent: run.sent,
    notes,
    warnings,
    repeats: repeats.length > 1 ? { ...repeatScores(run, repeats), pool: run.settings.pool } : undefined,
    hyperactivity: hyperactivityOf(run),
    calibrated: calibratedScores(run),
    paperDifferences: run.settings.paper ? paperDifferences([run]) : undefined,
  };
}

function hyperactivityOf(run: EvalRun): Scores['hyperactivity'] {
  if (!someIn(run.predictions.values(), ({ own }) => own)) return undefined;
  const { positive } = activityOf(columnsOf(run, isRate, asSaid)).overall;
  return (
    positive && {
      real: positive.real,
      simulated: positive.simulated,
      ratio: positive.ratio,
      interval: positive.interval,
    }
  );
}

function contextOf({ shown }: EvalRun): Context {
  const all = { count: 0, events: 0, givenUp: 0 };
  const budgeted = { count: 0, tokens: 0, most: 0 };
  for (const { tokens, events, givenUp = 0 } of shown.values()) {
    all.count += 1;
    all.events += events;
    all.givenUp += givenUp;
    if (tokens === null) continue;
    budgeted.count += 1;
    budgeted.tokens += tokens;
    budgeted.most = Math.max(budgeted.most, tokens);
  }
  const average = (total: number, count: number): number | null => (count > 0 ? rounded(total / count, 1) : null);
  return {
    meanTokens: average(budgeted.tokens, budgeted.count),
    maxTokens: budgeted.count > 0 ? budgeted.most : null,
    meanEvents: average(all.events, all.count),
    meanGivenUp: average(all.givenUp, all.count),
  };
}
