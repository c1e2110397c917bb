import type { Output } from '../../../engine/types.js';
import type { BenchmarkRun } from '../../../src/runs/benchmark-run.js';
import type { AuditSettings } from '../benchmark.js';
import type { AuditScores } from '../report.js';
import type { LargeTable } from './columns.js';

export interface LargeRun extends BenchmarkRun<AuditSettings, { id: string }, Output> {
  table: LargeTable;
}

export interface LargeTypes {
  settings: AuditSettings;
  setup: { settings: AuditSettings; table: LargeTable; warnings: readonly string[] };
  case: { id: string };
  input: undefined;
  output: Output;
  run: LargeRun;
  scores: AuditScores;
}
