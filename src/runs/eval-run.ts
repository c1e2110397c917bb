import type { JsonObject } from '../base/json.js';
import type { Endpoint } from '../models/types.js';
import type { sentOf } from '../models/usage.js';
import type { AnswerSet, Marked } from '../scoring/answer-set.js';
import type { Selection } from '../tasks/selection.js';
import type { Case, Prediction } from '../tasks/target.js';
import type { Language } from '../trace/event.js';
import type { Taxonomy } from '../trace/taxonomy.js';
import type { BenchmarkRun, SharedSettings } from './benchmark-run.js';
import type { Calibration, Decision } from './calibration/correction.js';

/** All that shapes an evaluation's answers. None of it can change in a run's folder. */
export interface RunSettings extends Selection, Pick<SharedSettings, 'namedFiles'> {
  data: { name: string; hash: string; language: Language; synthetic: boolean };
  /** For a baseline or a plug-in, `model` is its name and the rest is absent. */
  simulator: Endpoint;
  modelOptions?: JsonObject;
  memory: string;
  memoryOptions?: JsonObject;
  /** The past holds only events of the target's own scenario. */
  sameScenario?: boolean;
  budget: number;
  ask: 'joint' | 'each';
  /** Of past events. Absent, it is the full one. */
  rendering?: 'compact';
  /** The reply's form, unless a template declares its own. Absent in a run of 0.1.0, whose replies were plain. */
  reply?: 'chances' | 'plain';
  reasonFirst?: boolean;
  /** Whether the action is drawn from what the simulator states, or is its own answer. */
  action?: 'drawn' | 'own';
  repeats: number;
  pool?: 'vote' | 'share';
  tokenizer: string;
  /** The hash of the templates. */
  prompts: string;
  /** The hashes of plug-ins' files. */
  plugins?: { model?: string; memory?: string };
  summarizer?: Endpoint;
  embedder?: Endpoint;
  paper?: boolean;
  /** For answers that were made elsewhere: their hash. `simulator` then names their file. */
  answers?: string;
  /** For an audit: the table's columns, by what each holds. It has no timeline, so the selection means nothing. */
  table?: Record<string, string | readonly string[] | undefined>;
  /** For a run on new scenes: their hash. */
  scenes?: string;
  /** `targets`: the history events asked about, for each user. */
  calibrate?: { targets: number | 'all'; decision: Decision };
}

/** What a simulator was shown for one target. */
export interface Shown {
  /** Tokens of the largest prompt. For a simulator that reads no prompt, of the one that a model would get; null with no budget. */
  tokens: number | null;
  /** Whole events recalled. */
  events: number;
  /** Events that a stepped window left out, and a sliding one would have held. */
  givenUp?: number;
  /** The last few events before the target, shortened, for a reader of the report. */
  before: string[];
}

/** An evaluation, read back from its folder. Its `predictions` are the raw answers of its first repeat, or of its pool. */
export interface EvalRun extends BenchmarkRun<RunSettings, Case, Marked>, Omit<AnswerSet, 'complete' | 'taxonomy'> {
  readonly taxonomy: Taxonomy;
  /** The first repeat's answers after `--calibrate`. */
  readonly calibrated?: ReadonlyMap<string, Marked>;
  /** What the same calibration makes of a simulator that always gives one answer. */
  readonly calibratedConstant?: ReadonlyMap<string, Marked>;
  readonly calibration?: Calibration;
  /** By simple baseline: its answers from each target's whole past. */
  readonly floors: Readonly<Record<string, ReadonlyMap<string, Prediction>>>;
  readonly shown: ReadonlyMap<string, Shown>;
  /** What the simulator wrote before it answered, in the first repeat. */
  readonly reasonings?: ReadonlyMap<string, string>;
  /** By role: the parameters really sent, after any that a server refused. */
  readonly sent?: ReturnType<typeof sentOf>;
  /** How many of the first repeat's answers came from the cache on disk. */
  readonly cachedAnswers: number;
}
