import type { WithOwn } from '../engine/score.js';
import { door } from '../src/base/options.js';
import type { JobResult } from '../src/runs/job.js';
import { RolloutOptions, rollOut } from '../suites/rollout/rollout.js';
import type { RolloutScores } from '../suites/rollout/scores.js';

/** Lets a simulator run from real pasts until it leaves. `scores` covers what was done so far, and a dry run has none. */
async function rolloutOnly(options: RolloutOptions = {}): Promise<JobResult & { scores?: WithOwn<RolloutScores> }> {
  const { run: _, ...result } = await rollOut(options);
  return result;
}

export const rollout = door('rollout', { options: RolloutOptions }, rolloutOnly);
