// A grid's settings, taken in turn under one spending limit.

import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { isComparable, onUsers } from '../../../analyses/sweep.js';
import type { VariedRun } from '../../../analyses/tradeoff.js';
import type { RunResult } from '../../../engine/run.js';
import { totalOf } from '../../../reports/dry-run.js';
import { at, groupBy } from '../../../src/base/collections.js';
import type { RoleEstimate, Sharing } from '../../../src/models/types.js';
import { CHARGE } from '../../../src/models/usage.js';
import { isJobFolder, readJob } from '../../../src/runs/folder.js';
import type { JobOptions, JobResult } from '../../../src/runs/job.js';
import type { EvaluateOptions } from '../evaluate.js';
import type { EvalTypes } from '../types.js';
import type { GridPoint } from './grid.js';

export type Evaluate = (point: GridPoint, own?: EvaluateOptions & Sharing) => Promise<RunResult<EvalTypes>>;

export interface SettingEstimate {
  name: string;
  roles: Record<string, RoleEstimate>;
}

export function innerRuns(folder: string): string[] {
  return (existsSync(folder) ? readdirSync(folder) : []).map((name) => join(folder, name)).filter(isJobFolder);
}

export function chargesIn(folder: string): number {
  return isJobFolder(folder) ? readJob(folder).journal.all(CHARGE).size : 0;
}

/** Names the setting in its progress. */
function feedbackFor(
  { onProgress }: JobOptions,
  count: number,
  stage?: string,
): (point: GridPoint, index: number) => EvaluateOptions {
  return ({ name }, index) => ({
    onProgress: (progress) =>
      onProgress?.({
        ...progress,
        label: [progress.label, stage, `setting ${index + 1}/${count} (${name})`].filter(Boolean).join(', '),
      }),
  });
}

/** A part of a race. */
export interface Stage {
  name: string;
  users: readonly string[];
}

export type Outcome = Pick<JobResult, 'state' | 'reason'>;

/** With a `stage`, only its users are asked, and the runs that come back hold them alone. */
export async function runGrid(
  points: readonly GridPoint[],
  evaluate: Evaluate,
  options: JobOptions,
  stage?: Stage,
): Promise<Outcome & { runs: VariedRun[] }> {
  const sharing = { shareLimit: options.maxCost !== undefined, inSweep: true };
  const feedback = feedbackFor(options, points.length, stage?.name);
  const clusters = stage && new Set(stage.users);
  const runs: VariedRun[] = [];
  let outcome: Outcome = { state: 'done' };
  for (const [index, point] of points.entries()) {
    const {
      state,
      reason = '',
      run: whole,
    } = await evaluate(point, { ...feedback(point, index), ...sharing, clusters });
    const run = whole && stage ? onUsers(whole, stage.users, state === 'done') : whole;
    if (run) runs.push({ ...run, name: point.name, varied: point.varied });
    if (state === 'done') continue;
    outcome = { state, reason: `In the setting ${point.name}: ${reason}` };
    // A few failed requests need not hold up the rest of the grid.
    if (!(state === 'failed' && run && isComparable(run))) break;
  }
  return { ...outcome, runs };
}

export async function estimateGrid(
  points: readonly GridPoint[],
  evaluate: Evaluate,
  options: JobOptions,
): Promise<Partial<JobResult> & { estimates?: SettingEstimate[] }> {
  const feedback = feedbackFor(options, points.length);
  // Settings that go by file share no replies.
  const counted = options.requestsOut === undefined ? new Set<string>() : undefined;
  const estimates: SettingEstimate[] = [];
  for (const [index, point] of points.entries()) {
    const { state, reason, estimate } = await evaluate(point, { ...feedback(point, index), counted });
    if (!estimate) return { state, reason };
    estimates.push({ name: point.name, roles: estimate });
  }
  const parts = estimates.flatMap(({ roles }) => Object.entries(roles));
  const hasSeveral = (role: string): boolean =>
    new Set(parts.filter(([name]) => name === role).map(([, { model }]) => model)).size > 1;
  const byRole = groupBy(parts, ([role, { model }]) => (hasSeveral(role) ? `${role} (${model})` : role));
  const totals = [...byRole].map(([role, group]) => {
    const each = Object.fromEntries(group.map(([, estimate], index) => [index, estimate]));
    return [role, { model: at(group, 0)[1].model, ...totalOf(each) }];
  });
  return { estimate: Object.fromEntries(totals), estimates };
}
