import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { at } from '../../base/collections.js';
import { writeAtomic } from '../../base/files.js';
import { hashOf } from '../../base/hash.js';
import { packagePath } from '../../base/paths.js';
import { seeded } from '../../base/random.js';
import { type Behaviour, type Encounter, encounterOf } from './encounter.js';
import { loadMaterial, type Material } from './material.js';
import { type Actor, actorOf } from './person.js';
import { planOf, type Slot } from './plan.js';
import { search, service, shop } from './shopping.js';
import { ad, live, video } from './watching.js';

export interface SampleOverrides {
  seed?: number;
  /** Past the 24 written characters, the profiles come round again, with other leanings and other lives. */
  users?: number;
  /** The exact number for every user. Left out, each has their own, from 220 to 6,000. */
  events?: number;
}

const BEHAVIOURS: Readonly<Record<Slot['scenario'], (encounter: Encounter) => Behaviour>> = {
  video,
  live,
  ads: ad,
  shop,
  search,
  service,
};

/** Real logs hold some records twice. */
const REPEAT_RATE = 0.003;

function historyOf(actor: Actor, material: Material): (Behaviour & { timestamp: string })[] {
  const start = Date.parse(material.settings.firstDay);
  const history: (Behaviour & { timestamp: string })[] = [];
  for (const slot of planOf(actor, material)) {
    const last = history.at(-1);
    if (last && !slot.errand && actor.random() < REPEAT_RATE) {
      history.push(last);
      continue;
    }
    const { type, context, action } = BEHAVIOURS[slot.scenario](encounterOf(slot, actor, material));
    // As in the published data, an ad has a date but no time of day.
    const time = new Date(start + slot.time).toISOString().slice(0, slot.scenario === 'ads' ? 10 : 19);
    history.push({ type, timestamp: time.replace('T', ' '), context, action });
  }
  return history.sort((a, b) => Number(a.timestamp > b.timestamp) - Number(a.timestamp < b.timestamp));
}

/** Writes the synthetic sample as OmniBehavior JSON, one file for each user. The same overrides give the same bytes. */
export function writeSample(folder: string, overrides: SampleOverrides = {}): void {
  const material = loadMaterial();
  const { people, seed } = material.settings;
  for (let index = 0; index < (overrides.users ?? people.length); index++) {
    const id = `sample_${String(index + 1).padStart(3, '0')}`;
    const character = at(people, index % people.length);
    const events = overrides.events ?? character.events;
    const actor = actorOf({ ...character, events }, material, seeded('sample', overrides.seed ?? seed, index));
    const user = { user_profile: actor.profile, action_history: historyOf(actor, material) };
    writeAtomic(join(folder, `${id}.json`), JSON.stringify({ [id]: user }));
  }
}

/** A hash of all that shapes the sample: its settings, its vocabulary, its random numbers and this folder's code. */
export function sampleIdentity(): string {
  const folder = packagePath('dist', 'src', 'trace', 'sample');
  const code = readdirSync(folder)
    .filter((name) => name.endsWith('.js'))
    .sort()
    .map((name) => readFileSync(join(folder, name), 'utf8'));
  return hashOf({ material: loadMaterial(), code, draw: seeded('sample')() });
}
