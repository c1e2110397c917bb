import type { Usage } from '../src/models/types.js';
import type { BenchmarkRun, SharedSettings } from '../src/runs/benchmark-run.js';
import type { Templates } from '../src/text/templates.js';

/** A benchmark's own types, in one bundle. */
export interface Types {
  /** All that shapes the outputs. It is frozen in the run's folder, so it never holds a key. */
  settings: SharedSettings;
  /** The settings, with what making a run needs besides: open data, templates, endpoints. */
  setup: {
    settings: SharedSettings;
    /** Those whose hash is the setting `prompts`. The run keeps them, and resumes under them. */
    templates?: Templates;
  };
  case: { readonly id: string };
  input: unknown;
  output: Output;
  run: BenchmarkRun;
  scores: object;
}

export interface Plan<Case> {
  cases: readonly Case[];
  /** Cases that are asked first, once each, and never scored: what a correction is fitted on. */
  training?: readonly Case[];
  /** Kept with the plan, so that the run reads without its data. */
  about?: object;
  /** It holds one shard's cases already. Otherwise the engine deals the clusters out. */
  isDealt?: boolean;
  /** In a plan that is dealt: further cases, which are made as they are stored, so that they are never all held. */
  more?: AsyncIterable<Pick<Plan<Case>, 'cases' | 'training'>>;
}

export interface CaseParts<Input> {
  /** The user, persona or world. Intervals resample clusters, and a shard takes them whole. */
  cluster: string;
  input: Input;
  truth: unknown;
  /** The inverse of its chance of being sampled; 1 unless given. */
  weight?: number;
  /** It has nothing to ask. */
  isBlank?: boolean;
  /** What makes it the same case in another run, where its id does not. */
  identity?(): string;
}

/** What the engine reads of any output. */
export interface Output {
  /** Why it is not final. It is kept, and a resume asks again. */
  readonly failure?: string;
  /** `cost` is what the subject spent by itself, outside the job's models. */
  readonly usage?: Usage & { readonly cost?: number };
}
