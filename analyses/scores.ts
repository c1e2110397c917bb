import type { Run, RunUsage } from '../src/runs/run.js';
import type { FloorAnswers } from '../src/scoring/floors.js';
import { type Repeats, repeatScores } from '../src/scoring/repeats.js';
import { type SheetScores, sheetScores } from '../src/scoring/scores.js';
import type { Sheet } from '../src/scoring/sheet.js';
import { paperDifferences } from './paper.js';

/** What was scored. */
export interface Subject {
  name: string;
  data: string;
  synthetic: boolean;
  protocol: string;
  /** Unknown for a file of predictions. */
  model?: string;
  memory?: string;
  judge?: string;
  complete?: boolean;
}

/** The content of `scores.json`. Its own figures are those of the raw answers of the first repeat. */
export interface Scores extends SheetScores {
  version: 1;
  subject?: Subject;
  /** Null where the answers were made elsewhere. */
  usage: RunUsage | null;
  repeats?: Repeats;
  /** The same figures after `--calibrate`. */
  calibrated?: SheetScores;
  /** With `--paper`: how the run still differs from the paper's. */
  paperDifferences?: string[];
}

/** Scores answers against their truths. With `floors`, each component stands beside its best simple baseline. */
export function scoreSheet(sheet: Sheet, options: { floors?: FloorAnswers; subject?: Subject } = {}): Scores {
  return { version: 1, subject: options.subject, ...sheetScores(sheet, options.floors), usage: null };
}

export function subjectOf({ name, settings, judge, complete }: Run): Subject {
  const { data, protocol, simulator, memory } = settings;
  const { synthetic } = data;
  return { name, data: data.name, synthetic, protocol, model: simulator.model, memory, judge: judge?.model, complete };
}

export function scoreRun(run: Run): Scores {
  const { floors, repeats, calibrated } = run;
  return {
    ...scoreSheet(run, { floors, subject: subjectOf(run) }),
    usage: run.usage,
    repeats: repeats.length > 1 ? repeatScores(run, repeats) : undefined,
    calibrated: calibrated && sheetScores({ ...run, predictions: calibrated }, floors),
    paperDifferences: run.settings.paper ? paperDifferences([run]) : undefined,
  };
}
