import { existsSync, statSync } from 'node:fs';
import { z } from 'zod';
import type { ExperimentScores } from '../../analyses/experiments/effects.js';
import { runFromOptions } from '../../engine/resume.js';
import { RunOptions } from '../../engine/run.js';
import type { WithOwn } from '../../engine/score.js';
import { InputError } from '../../src/base/errors.js';
import { hashOf } from '../../src/base/hash.js';
import { optional, Text, Texts } from '../../src/base/options.js';
import { endpointFrom } from '../../src/runs/endpoint.js';
import type { JobResult } from '../../src/runs/job.js';
import { withDataset } from '../../src/runs/with-dataset.js';
import type { Dataset } from '../../src/store/types.js';
import { type NewScene, newFieldsNotice, readScenes } from '../../src/tasks/new-scenes.js';
import {
  isNumeric,
  type Question,
  questionsIn,
  type Scenario,
  scenarioOf,
  type Taxonomy,
} from '../../src/trace/taxonomy.js';
import { measurable } from '../omnibehavior/results/groups.js';
import { SimulationOptions, setUp } from '../omnibehavior/setup.js';
import { fieldsSetBy, ITEM, listsField, readArms } from './arms.js';
import { type ExperimentTypes, experiment } from './benchmark.js';
import type { Design } from './plan.js';
import { openProfiles } from './profiles.js';

const Simulation = SimulationOptions.omit({
  protocol: true,
  minHistory: true,
  pool: true,
  paper: true,
  calibrate: true,
  calibrateTargets: true,
  decision: true,
});

export const ExperimentOptions = optional({
  ...Simulation.shape,
  ...RunOptions.shape,
  /** For a table of arms: the columns that users see. */
  fields: Texts,
  /** A table of new scenes for the arms to change. Left out, they change each user's logged scenes. */
  scenes: Text,
  /** The questions to ask, the one that matters most first. */
  question: z.union([Text, Texts]),
  /** A track record of this simulator, from `backtest`. */
  record: Text,
  /** For a table of profiles as the data: the yes-or-no and number questions, and their words by name. */
  flags: Texts,
  amounts: Texts,
  wording: z.record(z.string(), Text),
  /** For such a table: the column of ids, and those that a simulator may see. */
  user: Text,
  profile: Texts,
}).extend({
  /** `[{name, scene: {FIELD: VALUE}}]`, or a table. The control comes first. */
  arms: Text,
});
export type ExperimentOptions = z.infer<typeof ExperimentOptions>;

export interface Experimented extends JobResult {
  scores?: WithOwn<ExperimentScores>;
}

const TABLE = /\.(?:csv|tsv|parquet|xlsx)(?:\.gz)?$/i;

function refuseGiven(given: Readonly<Record<string, unknown>>, reason: string): void {
  const [flag] = Object.entries(given).find(([, value]) => value !== undefined) ?? [];
  if (flag) throw new InputError(`${flag} ${reason}`);
}

async function withPeople<T>(options: ExperimentOptions, work: (dataset: Dataset) => Promise<T>): Promise<T> {
  const { data, flags = [], amounts = [], user, profile, wording } = options;
  const isFile = data !== undefined && existsSync(data) && statSync(data).isFile();
  if (flags.length + amounts.length === 0) {
    if (isFile && TABLE.test(data))
      throw new InputError(
        `${data} is a table. If each row is a person, say what to ask with --flags or --amounts. If it is a log, run omni import first.`,
      );
    refuseGiven(
      { '--user': user, '--profile': profile, '--wording': wording },
      'is for a table of profiles. Add --flags or --amounts, or leave it out.',
    );
    return withDataset(options, work);
  }
  if (data === undefined || (existsSync(data) && !isFile))
    throw new InputError('--flags and --amounts are for a table of profiles. For a dataset, use --question.');
  if (endpointFrom(options.model ?? 'baseline:adaptive').model.startsWith('baseline:'))
    throw new InputError(`A baseline goes by timelines, and ${data} has none. Name a model or a plug-in with --model.`);
  return work(await openProfiles(data, options));
}

/** Arms change the scenarios that have their fields. Fields that are all new go in every scenario. */
function scenariosFor({ scenarios }: Taxonomy, fields: readonly string[], asked: readonly Question[]): Scenario[] {
  const asking = scenarios.filter(({ questions }) => questions.some((question) => asked.includes(question)));
  const listing = asking.filter((scenario) => fields.some((field) => listsField(scenario, field)));
  return listing.length > 0 ? listing : asking;
}

async function scenesOf({ manifest }: Dataset, options: ExperimentOptions): Promise<NewScene[] | undefined> {
  const { taxonomy, events } = manifest;
  if (options.scenes === undefined && events > 0) return undefined;
  const { targets, scenarios, history, test, historyShare } = options;
  refuseGiven(
    { '--targets': targets, '--scenario': scenarios, '--history': history ?? test, '--history-share': historyShare },
    'picks among logged scenes, and these are new ones. Leave it out.',
  );
  if (options.scenes !== undefined) return readScenes(options.scenes, taxonomy, options);
  return taxonomy.scenarios.map(({ key }) => ({ name: '1', scenario: key, context: {} }));
}

function questionsNamed(taxonomy: Taxonomy, names: string | readonly string[] = []): Question[] {
  const all = questionsIn(taxonomy).filter(isNumeric);
  if (all.length === 0)
    throw new InputError('This data has no yes-or-no or number question. Import it with --flags or --amounts.');
  const named = [names].flat().flatMap((name) => measurable(all, name));
  return named.length > 0 ? [...new Set(named)] : all;
}

async function setUpExperiment(
  dataset: Dataset,
  { tests, scenes }: Omit<Design, 'questions'>,
  options: ExperimentOptions,
): Promise<ExperimentTypes['setup']> {
  const { taxonomy } = dataset.manifest;
  const wanted = questionsNamed(taxonomy, options.question);
  const fitting = scenariosFor(taxonomy, fieldsSetBy(tests), wanted).map(({ key }) => key);
  const scenarios = options.scenarios ?? (fitting.length < taxonomy.scenarios.length ? fitting : undefined);
  const setup = await setUp(dataset, {
    ...options,
    ...(scenes ? { historyShare: 1 } : { scenarios }),
    protocol: 'strict',
  });
  const used = scenes?.map(({ scenario }) => scenario) ?? scenarios ?? fitting;
  const questions = wanted.filter((question) =>
    used.some((key) => scenarioOf(taxonomy, key).questions.includes(question)),
  );
  const settings = {
    ...setup.settings,
    arms: hashOf(tests).slice(0, 16),
    scenes: scenes && hashOf(scenes).slice(0, 16),
    questions: questions.map(({ key }) => key),
  };
  return { ...setup, settings, tests, scenes, questions, record: options.record, pluginOptions: options };
}

/** Puts the same scenes to the same users under each arm. Called again with the same options, it resumes. */
export function runExperiment(options: ExperimentOptions): Promise<Experimented> {
  return withPeople(options, async (dataset) => {
    const { taxonomy, events } = dataset.manifest;
    const design = { tests: await readArms(options.arms, taxonomy, options), scenes: await scenesOf(dataset, options) };
    const added = fieldsSetBy(design.tests).filter(
      (field) => field !== ITEM && !taxonomy.scenarios.some((scenario) => listsField(scenario, field)),
    );
    if (added.length > 0 && events > 0) options.onNotice?.(newFieldsNotice(options.arms, added));
    const { run: _, ...result } = await runFromOptions(experiment, options, (given) =>
      setUpExperiment(dataset, design, given),
    );
    return result;
  });
}
