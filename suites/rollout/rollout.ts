import type { z } from 'zod';
import { runFromOptions } from '../../engine/resume.js';
import { RunOptions, type RunResult } from '../../engine/run.js';
import { InputError } from '../../src/base/errors.js';
import { hashOf } from '../../src/base/hash.js';
import { CountOrAll, Fields, Flag, optional, Text, wholeNumber } from '../../src/base/options.js';
import { withDataset } from '../../src/runs/with-dataset.js';
import { isPlugin, namedFilesHash, pluginHash } from '../../src/simulators/plugins/files.js';
import { hasSessions } from '../../src/trace/sessions.js';
import { SimulationOptions, setUp } from '../omnibehavior/setup.js';
import { type RolloutTypes, rollouts } from './benchmark.js';
import { isAsLogged, type RolloutSettings } from './types.js';

const DEFAULT_SESSIONS = 5;
const DEFAULT_MAX_STEPS = 50;
/** Of each user's sessions, rounded down: a user with one or two starts with no past. */
const HISTORY_SHARE = 1 / 3;

const Simulation = SimulationOptions.omit({
  ...{
    protocol: true,
    targets: true,
    scenarios: true,
    history: true,
    test: true,
    historyShare: true,
    minHistory: true,
  },
  ...{ repeats: true, pool: true, paper: true, calibrate: true, calibrateTargets: true, decision: true },
});

export const RolloutOptions = optional({
  ...Simulation.shape,
  ...RunOptions.shape,
  /** For each user. */
  sessions: CountOrAll,
  maxSteps: wholeNumber(1, 100_000),
  /** `exec:COMMAND` or a module's path. Left out, logged scenes are replayed. */
  environment: Text,
  environmentOptions: Fields,
  /** The environment is the one that made the log, so people's sessions are a yardstick for it. */
  asLogged: Flag,
  /** With false, the real steps are not asked one at a time. */
  oneStep: Flag,
});
export type RolloutOptions = z.infer<typeof RolloutOptions>;

function environmentOf({
  environment: name,
  environmentOptions = {},
  asLogged,
  pluginFiles,
}: RolloutOptions): RolloutSettings['environment'] {
  const options = Object.keys(environmentOptions).length > 0 ? environmentOptions : undefined;
  if (name === undefined) {
    if (!options && !asLogged) return undefined;
    throw new InputError('--environment-option and --as-logged go with --environment. Add it, or leave them out.');
  }
  if (!isPlugin(name))
    throw new InputError(
      `--environment ${name} is unknown. Use exec:COMMAND or a module's path, or leave it out for the logged scenes.`,
    );
  const hash = hashOf([pluginHash(name, pluginFiles), namedFilesHash([[name, options]])]).slice(0, 16);
  return { name, hash, options, asLogged: asLogged || undefined };
}

/** Lets a simulator run from real pasts until it leaves. Called again with the same options, it resumes. */
export function rollOut(options: RolloutOptions): Promise<RunResult<RolloutTypes>> {
  return withDataset(options, (dataset) => {
    if (!hasSessions(dataset.manifest.taxonomy))
      throw new InputError(
        `${dataset.manifest.name} has no sessions. Import your log with --session COLUMN or --session-gap 30m.`,
      );
    return runFromOptions(rollouts, options, async (all) => {
      const { sessions: targets = DEFAULT_SESSIONS, maxSteps = DEFAULT_MAX_STEPS, oneStep = true } = all;
      const setup = await setUp(dataset, { ...all, protocol: 'strict', historyShare: HISTORY_SHARE, targets });
      const environment = environmentOf(all);
      const settings = { ...setup.settings, maxSteps, environment, oneStep: oneStep && isAsLogged({ environment }) };
      return { ...setup, settings, pluginOptions: all };
    });
  });
}
