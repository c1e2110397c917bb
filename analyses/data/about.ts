import { choose, InputError } from '../../src/base/errors.js';
import type { Dataset, Manifest } from '../../src/store/types.js';
import { createRenderer, type Renderer } from '../../src/text/render.js';
import { loadTemplates } from '../../src/text/templates.js';
import type { Cohort } from './scan.js';

/** The dataset that a study rests on. */
export type About = Pick<Manifest, 'name' | 'hash' | 'synthetic' | 'users' | 'events'> & {
  /** The part that was studied, where it is not the whole. */
  subset?: { users: number; events: number };
};

export function aboutOf({ dataset, ...cohort }: Cohort): About {
  const { name, hash, synthetic, users, events } = dataset.manifest;
  const subset = cohort.events < events && { subset: { users: cohort.users.length, events: cohort.events } };
  return { name, hash, synthetic, users, events, ...subset };
}

export function scenarioKeys({ manifest }: Dataset): string[] {
  return manifest.taxonomy.scenarios.map(({ key }) => key);
}

/** The keys that a flag names, once each is known to be a scenario of the dataset. */
export function checkScenarios(flag: string, keys: readonly string[], dataset: Dataset): readonly string[] {
  const known = Object.fromEntries(scenarioKeys(dataset).map((key) => [key, key]));
  const twice = keys.find((key, index) => keys.indexOf(key) !== index);
  if (twice !== undefined) throw new InputError(`${flag} names ${twice} twice. Name each scenario once.`);
  return keys.map((key) => choose(flag, key, known));
}

/** Words a dataset's events as a simulator's prompt does. */
export function rendererOf({ manifest }: Dataset, language = manifest.language): Renderer {
  return createRenderer(manifest.taxonomy, language, loadTemplates('simulator', language));
}
