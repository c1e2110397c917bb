import type { JsonObject } from '../base/json.js';
import type { Endpoint, RoleUsage } from '../models/types.js';
import type { sentOf } from '../models/usage.js';
import type { Marked, Sheet } from '../scoring/sheet.js';
import type { Selection } from '../tasks/selection.js';
import type { Prediction } from '../tasks/target.js';
import type { Language } from '../trace/event.js';
import type { Taxonomy } from '../trace/taxonomy.js';
import type { Calibration, Decision } from './calibration/correction.js';

/** All that shapes an evaluation's answers. None of it can change in a run's folder. */
export interface RunSettings extends Selection {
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
  repeats: number;
  tokenizer: string;
  /** The hash of the templates. */
  prompts: string;
  /** The hashes of plug-ins' files. */
  plugins?: { model?: string; memory?: string };
  summarizer?: Endpoint;
  embedder?: Endpoint;
  paper?: boolean;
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

export interface RunUsage {
  /** Totals over the roles. A figure is null where any part of it is unknown. */
  requests: number;
  cached: number;
  inputTokens: number | null;
  outputTokens: number | null;
  cost: number | null;
  roles: Record<string, RoleUsage>;
}

/** An evaluation, read back from its folder. As a sheet it holds the raw answers of its first repeat. */
export interface Run extends Sheet {
  readonly folder: string;
  /** The folder's own name. */
  readonly name: string;
  /** The package version that began it, and the command line that repeats it. */
  readonly release: string;
  readonly command: string;
  readonly settings: RunSettings;
  readonly taxonomy: Taxonomy;
  /** The raw answers of every repeat. */
  readonly repeats: readonly ReadonlyMap<string, Marked>[];
  /** The first repeat's answers after `--calibrate`. */
  readonly calibrated?: ReadonlyMap<string, Marked>;
  readonly calibration?: Calibration;
  /** By simple baseline: its answers from each target's whole past. */
  readonly floors: Readonly<Record<string, ReadonlyMap<string, Prediction>>>;
  readonly shown: ReadonlyMap<string, Shown>;
  /** The judge whose marks the answers carry, with the hash of its templates. */
  readonly judge?: Endpoint & { prompts: string };
  readonly usage: RunUsage;
  /** By role: the parameters really sent, after any that a server refused. */
  readonly sent?: ReturnType<typeof sentOf>;
  /** How many of the first repeat's answers came from the cache on disk. */
  readonly cachedAnswers: number;
  /** What the run says of itself, and what went wrong in it. */
  readonly notes: readonly string[];
  readonly warnings: readonly string[];
  /** Every target was put to the simulator, and none is left to try again. */
  readonly complete: boolean;
}
