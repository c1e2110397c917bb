import type { Spoken } from '../../src/dialogue/spoken.js';
import type { Endpoint } from '../../src/models/types.js';
import type { BenchmarkRun, SharedSettings } from '../../src/runs/benchmark-run.js';
import type { Language } from '../../src/trace/event.js';

export type Side = 'real' | 'simulated';

/** One side's files. The hash is of what was read from them. */
export interface Source {
  name: string;
  hash: string;
}

export interface AuditSettings extends SharedSettings {
  real?: Source;
  simulated: Source;
  allSystems: boolean;
  /** What marks sentiment, and on how many dialogues of people and of each simulator. */
  judge?: { endpoint: Endpoint; id: string; language: Language; sample: number };
}

export interface AuditCase {
  /** Its side, its dialogue's id, and which use of that id it is: `real:7:1`. */
  readonly id: string;
}

export const sideOf = (id: string): Side => (id.startsWith('real:') ? 'real' : 'simulated');

/** A case's output is its dialogue, as the user spoke it. */
export type AuditOutput = Spoken & { readonly failure?: undefined };

export interface DialogueAuditRun extends BenchmarkRun<AuditSettings, AuditCase, AuditOutput> {
  /** With the judge's marks. */
  readonly sides: Record<Side, readonly Spoken[]>;
  /** Turns that the judge has yet to mark. */
  readonly unmarked: number;
}

export interface AuditSetup {
  settings: AuditSettings;
  /** By case, as JSON. Each is dropped once the journal has it. */
  waiting: Map<string, Buffer>;
  cases: readonly AuditCase[];
  judge?: { endpoint: Endpoint; prompts?: string };
}
