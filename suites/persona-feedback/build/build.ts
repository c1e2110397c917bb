import { join } from 'node:path';
import { z } from 'zod';
import { InputError } from '../../../src/base/errors.js';
import { hashOf } from '../../../src/base/hash.js';
import type { Json } from '../../../src/base/json.js';
import { Count, optional, Seed, Share, Text, wholeNumber } from '../../../src/base/options.js';
import { packagePath } from '../../../src/base/paths.js';
import { DEFAULT_SEED } from '../../../src/base/random.js';
import { readJson, readText } from '../../../src/base/read.js';
import { endpointFrom, NamedModel, recordable } from '../../../src/runs/endpoint.js';
import { defaultFolder, isJobFolder } from '../../../src/runs/folder.js';
import { JobOptions, type JobResult, runJob } from '../../../src/runs/job.js';
import { underKeptPrompts } from '../../../src/runs/kept-prompts.js';
import { languageOf } from '../../../src/store/language.js';
import { loadTemplates } from '../../../src/text/templates.js';
import { loadTokenizer } from '../../../src/text/tokenizer.js';
import type { Language } from '../../../src/trace/event.js';
import { LANGUAGES } from '../../../src/trace/event.js';
import { PERSONAS_FILE } from '../layouts.js';
import { factsOf } from '../memories.js';
import { readPersonas } from '../personas.js';
import { SAMPLE_FOLDER } from '../read.js';
import { CANDIDATES_FILE, refuseToReplace, type SetSummary, writePairs, writeSet } from '../write.js';
import { type Built, buildPairs } from './pipeline.js';
import { personasOfUsers } from './users.js';

export const PersonaBuildOptions = optional({
  ...JobOptions.shape,
  /** A file or a folder of seed personas; by default, those of the sample. */
  seeds: Text,
  /** A behaviour dataset whose users are the seeds; with true, the sample. */
  usersFrom: z.union([Text, z.literal(true)], "Use a dataset's path, or true for the sample"),
  users: Count,
  /** A text file with one general question on each line. */
  pool: Text,
  language: z.enum(LANGUAGES),
  prompts: Text,
  out: Text,
  /** As in `Recipe`. */
  expand: wholeNumber(0),
  specific: wholeNumber(0),
  general: wholeNumber(0),
  mask: Share,
  seed: Seed,
}).extend({
  model: NamedModel,
  judges: z
    .array(NamedModel)
    .min(2, 'Name two or more models, since tiers come from the agreement of several judges')
    .readonly(),
});
export type PersonaBuildOptions = z.infer<typeof PersonaBuildOptions>;

interface PersonaBuildResult extends JobResult {
  /** Absent until every step has been tried. */
  set?: SetSummary & { nearDuplicates: number };
}

const DEFAULT_PERSONAS = 20;
const Pools = z.object({ en: z.array(z.string()), zh: z.array(z.string()) });

async function seedsOf(options: PersonaBuildOptions, seed: number): Promise<Map<string, Json>> {
  const { seeds, usersFrom, users = DEFAULT_PERSONAS } = options;
  if (seeds && usersFrom) throw new InputError('--seeds and --users-from both give the seed personas. Use one.');
  if (!usersFrom) return readPersonas(seeds ?? join(SAMPLE_FOLDER, PERSONAS_FILE));
  const { withDataset } = await import('../../../src/runs/with-dataset.js');
  const data = usersFrom === true ? undefined : usersFrom;
  return withDataset({ ...options, data }, (dataset) => personasOfUsers(dataset, users, seed));
}

function poolOf(file: string | undefined, language: Language): string[] {
  if (file === undefined) return readJson(packagePath('data', 'persona-feedback', 'questions.json'), Pools)[language];
  const questions = [
    ...new Set(
      readText(file)
        .split('\n')
        .map((line) => line.trim()),
    ),
  ].filter(Boolean);
  if (questions.length === 0) throw new InputError(`${file} is empty. Write one question on each line.`);
  return questions;
}

/** Makes a new test set, labelled by models. The same call resumes. */
export async function buildPersonaSet(options: PersonaBuildOptions): Promise<PersonaBuildResult> {
  const [model, judges] = [endpointFrom(options.model), options.judges.map((judge) => endpointFrom(judge))];
  const {
    expand = options.usersFrom ? 0 : DEFAULT_PERSONAS,
    specific = 2,
    general = 2,
    mask = 0.5,
    seed = DEFAULT_SEED,
  } = options;
  if (specific + general === 0)
    throw new InputError('--specific and --general are both 0, so there is nothing to ask. Raise one.');
  const seeds = await seedsOf(options, seed);
  if (seeds.size === 0)
    throw new InputError(`${options.seeds ?? options.usersFrom} gives no persona. Name other data.`);
  const language = options.language ?? languageOf([...seeds.values()].map(factsOf).join('\n'));
  const pool = poolOf(options.pool, language);
  const recipe = { model, judges, expand, specific, general, mask, seed };
  const { spec } = await underKeptPrompts(options, (prompts) => {
    const templates = loadTemplates('persona', language, prompts);
    const settings = {
      ...recipe,
      model: recordable(model),
      judges: judges.map(recordable),
      ...{ language, seeds: hashOf([...seeds]), pool: hashOf(pool), prompts: templates.hash },
    };
    const folder = options.out ?? defaultFolder(['persona-set', model.model], settings);
    return { spec: { kind: 'persona-build', folder, settings, templates, flags: { judges: '--judge' } } };
  });
  const { folder, templates } = spec;
  const wording = { templates, tokenizer: await loadTokenizer() };
  if (!isJobFolder(folder)) refuseToReplace(folder);
  let built: Built | undefined;
  return runJob(
    spec,
    options,
    async (job) => {
      built = await buildPairs(job, recipe, { seeds, pool }, wording);
    },
    (_, { state }) => {
      if (!built || !['done', 'failed'].includes(state)) return undefined;
      writePairs(
        join(folder, CANDIDATES_FILE),
        built.voted.map(({ pair }) => pair),
      );
      return {
        set: { ...writeSet(folder, built.personas, built.voted, 'model'), nearDuplicates: built.nearDuplicates },
      };
    },
  );
}
