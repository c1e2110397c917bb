import type { Endpoint, RoleUsage } from '../models/types.js';

/** The settings that the engine reads of any benchmark. */
export interface SharedSettings {
  /** The hash of the files that a plug-in's command or options name. */
  namedFiles?: string;
  /** The hash of the setup's templates. */
  prompts?: string;
  /** Separate draws on each case; 1 unless given. */
  repeats?: number;
  /** The part of the clusters to take, counted from 1. */
  shard?: { index: number; count: number };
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

/** A run of any benchmark, read back from its folder. */
export interface BenchmarkRun<Settings = SharedSettings, Case = { readonly id: string }, Made = unknown> {
  readonly folder: string;
  /** The folder's own name. */
  readonly name: string;
  /** The package version that began it, and the command line that repeats it. */
  readonly release: string;
  readonly command: string;
  readonly settings: Settings;
  readonly cases: readonly Case[];
  /** By repeat, then by case: the outputs so far. */
  readonly repeats: readonly ReadonlyMap<string, Made>[];
  /** By repeat: the cases that were asked, failed, and have no output yet. */
  readonly failed?: readonly ReadonlySet<string>[];
  /** The judge whose marks the outputs carry, with the hash of its templates. */
  readonly judge?: Endpoint & { prompts: string };
  /** The judge has yet to see some output. */
  readonly awaitsJudge?: boolean;
  readonly usage: RunUsage;
  /** What the run says of itself, and what went wrong in it. */
  readonly notes: readonly string[];
  readonly warnings: readonly string[];
  /** Every case was asked, and none is left to try again. */
  readonly complete: boolean;
}
