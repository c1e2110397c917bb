import type { z } from 'zod';
import { type Estimation, estimateReal, type Occasion } from '../../../analyses/estimate.js';
import { loadRun } from '../../../engine/load.js';
import { at } from '../../../src/base/collections.js';
import { choose, InputError } from '../../../src/base/errors.js';
import { Feedback } from '../../../src/base/feedback.js';
import { drawFor } from '../../../src/base/hash.js';
import { Count, Flag, optional, Seed, Text, Texts } from '../../../src/base/options.js';
import { DEFAULT_SEED } from '../../../src/base/random.js';
import { shorten } from '../../../src/base/strings.js';
import type { EvalRun } from '../../../src/runs/eval-run.js';
import { readHeader } from '../../../src/runs/folder.js';
import { MIN_CLUSTERS } from '../../../src/scoring/inference.js';
import { leakWarningsOf } from '../../../src/store/shown-leaks.js';
import { sceneNameOf } from '../../../src/tasks/new-scenes.js';
import type { Question } from '../../../src/trace/taxonomy.js';
import { loadAnswers } from '../../answers.js';
import { experiment } from '../../experiment/benchmark.js';
import { holdsCounts, oneTest, pilotOccasions, withCounts, withPilot } from '../../experiment/pilot.js';
import { recordOfRun } from '../../experiment/record.js';
import { prediction } from '../../predict/benchmark.js';
import { groupsOf, measurable } from './groups.js';
import { readTruths, readUsers } from './truths.js';

const REHEARSAL_SHARE = 0.2;

export const EstimateOptions = optional({
  ...Feedback.shape,
  /** A table of what some users really did. For an evaluation, a table of the users whose truth may be used. */
  truth: Text,
  /** For an evaluation: how many users' truth to use, drawn by `seed`. By default a fifth, and at least 10. */
  realUsers: Count,
  seed: Seed,
  question: Text,
  /** For an evaluation: `item`, `scenario` or a column. New scenes are always estimated one by one. */
  by: Text,
  /** Keeps these groups or scenes. The others are each set against the first. */
  groups: Texts,
  /** The run's dataset, for a column that was hidden from the simulator. */
  data: Text,
  /** Uses the raw answers of a calibrated run. */
  raw: Flag,
  /** For an experiment: the simulator's track record, if the run has none or another is wanted. */
  record: Text,
  /** For a run of several experiments: the one that was piloted. */
  test: Text,
});
export type EstimateOptions = z.infer<typeof EstimateOptions>;

type Source = Pick<Estimation, 'run' | 'by' | 'synthetic' | 'notices' | 'protocol' | 'calibrated' | 'rehearsal'> & {
  questions: readonly Question[];
  occasions: readonly Occasion[];
  /** The groups, where they have an order of their own. */
  order?: readonly string[];
};

/** Real rates, and differences between groups, from a run over many users and the truth for a few. */
export async function estimate(folder: string, options: EstimateOptions = {}): Promise<Estimation> {
  const { kind } = readHeader(folder);
  if (kind === 'experiment') return piloted(folder, options);
  if (options.record !== undefined || options.test !== undefined)
    throw new InputError(
      `--record and --test are for a run of omni experiment, which ${folder} is not. Leave them out.`,
    );
  return estimated(await (kind === 'predict' ? newScenes : rehearsal)(folder, options), options);
}

function estimated({ questions, occasions, order, ...about }: Source, options: EstimateOptions): Estimation {
  const groups = options.groups && [...new Set(options.groups)];
  if (groups && about.by === undefined) throw new InputError('--groups needs --by, to say what they are values of.');
  const known = Object.fromEntries(occasions.flatMap(({ group }) => (group === undefined ? [] : [[group, group]])));
  for (const group of groups ?? []) choose('--groups', group, known);
  const kept = occasions.filter(({ group = '' }) => groups?.includes(group) ?? true);
  const result = estimateReal(kept, questions, groups ?? order);
  const found = new Set(result.estimates.map(({ group }) => group));
  const lacking = (groups ?? Object.keys(known)).filter((group) => !found.has(group));
  if (lacking.length > 0) {
    options.onNotice?.(
      `No real user has an answer for ${shorten(lacking.join(', '), 200)}, so there is no estimate there.`,
    );
  }
  return { ...about, ...result };
}

function aboutRun(run: EvalRun, by: string | undefined, calibrated: boolean): Omit<Source, 'questions' | 'occasions'> {
  const { data, protocol } = run.settings;
  const notices = leakWarningsOf(run);
  return { run: run.name, by, synthetic: data.synthetic, notices, protocol, calibrated, rehearsal: false };
}

async function piloted(folder: string, options: EstimateOptions): Promise<Estimation> {
  const { truth: file, by = 'arm' } = options;
  if (file === undefined) {
    throw new InputError(
      `${folder} holds arms, which have no truth. Add --truth FILE: a table with user, arm and a column for each question, or with arm, users and each question's count.`,
    );
  }
  if (by !== 'arm')
    throw new InputError('An experiment is estimated by arm. Leave out --by, and pick arms with --groups.');
  const run = oneTest(loadRun(experiment, folder), options.test);
  const questions = measurable(run.questions, options.question);
  const record = options.record === undefined ? run.record : recordOfRun(options.record, run, options);
  const about = aboutRun(run, by, false);
  if (!(await holdsCounts(file, options))) {
    const order = at(run.tests, 0).arms.map(({ name }) => name);
    const found = estimated(
      { ...about, questions, order, occasions: await pilotOccasions(run, file, options) },
      options,
    );
    return record ? { ...found, record, forecasts: withPilot(run, record, found.differences) } : found;
  }
  if (!record || options.groups) {
    throw new InputError(
      record
        ? `--groups picks among users' rows, and ${file} holds counts. Leave it out, and remove the other arms' rows.`
        : `${file} holds counts, which only a track record can join to the simulator. Add --record, or give a row for each user.`,
    );
  }
  const users = new Set(run.cases.map(({ user }) => user)).size;
  const none = { estimates: [], differences: [], unlikeTheRest: false, unanswered: 0 };
  return { ...about, ...none, users, record, ...(await withCounts(run, record, { file, questions }, options)) };
}

async function newScenes(folder: string, options: EstimateOptions): Promise<Source> {
  if (options.truth === undefined) {
    throw new InputError(
      `${folder} holds new scenes, which have no truth. Add --truth FILE: a table with user, scene and a column for each question.`,
    );
  }
  if (options.by !== undefined && options.by !== 'scene') {
    throw new InputError('New scenes are estimated one by one. Leave out --by, and pick scenes with --groups.');
  }
  const run = loadRun(prediction, folder);
  const questions = measurable(run.questions, options.question);
  const users = new Set(run.cases.map(({ user }) => user));
  const scenes = [...new Set(run.cases.map(sceneNameOf))];
  const truths = await readTruths(
    options.truth,
    { users, scenes, questions: measurable(run.questions, undefined) },
    options,
  );
  const calibrated = options.raw ? undefined : run.calibrated;
  const occasions = run.cases.map((target) => ({
    user: target.user,
    weight: 1,
    group: sceneNameOf(target),
    asked: target.questions.map(({ key }) => key),
    prediction: (calibrated ?? run.predictions).get(target.id),
    truth: truths.get(target.user)?.get(sceneNameOf(target)),
  }));
  return { ...aboutRun(run, 'scene', !!calibrated), questions, occasions, order: scenes };
}

async function rehearsal(folder: string, options: EstimateOptions): Promise<Source> {
  const { by, truth } = options;
  const run = loadAnswers(folder);
  const questions = measurable(run.questions, options.question);
  const users = new Set(run.cases.map(({ user }) => user));
  const real = truth === undefined ? drawUsers(users, options) : await readUsers(truth, users, options);
  const groupOf = by === undefined ? undefined : await groupsOf(run, by, options);
  const calibrated = options.raw ? undefined : run.calibrated;
  const occasions = run.cases
    .filter(({ id }) => groupOf?.has(id) ?? true)
    .map(({ id, user, weight, truth: withheld }) => ({
      user,
      weight,
      group: groupOf?.get(id),
      asked: Object.keys(withheld),
      prediction: (calibrated ?? run.predictions).get(id),
      truth: real.has(user) ? withheld : undefined,
      withheld,
    }));
  return { ...aboutRun(run, by, !!calibrated), rehearsal: true, questions, occasions };
}

function drawUsers(users: ReadonlySet<string>, { realUsers, seed = DEFAULT_SEED }: EstimateOptions): Set<string> {
  if (realUsers !== undefined && realUsers > users.size) {
    throw new InputError(`--real-users ${realUsers} is more than the run has. Use at most ${users.size}.`);
  }
  const drawn = [...users].map((user) => ({ user, draw: drawFor('real', seed, user) })).sort((a, b) => a.draw - b.draw);
  const count = realUsers ?? Math.max(MIN_CLUSTERS, Math.round(users.size * REHEARSAL_SHARE));
  return new Set(drawn.slice(0, count).map(({ user }) => user));
}
