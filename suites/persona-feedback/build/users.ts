import { groupBy } from '../../../src/base/collections.js';
import type { Json } from '../../../src/base/json.js';
import { drawn, seeded } from '../../../src/base/random.js';
import { oneLine, shorten } from '../../../src/base/strings.js';
import type { Dataset, Manifest } from '../../../src/store/types.js';
import { categoriesOf, contentOf, isEngaged } from '../../../src/trace/content.js';
import type { Event, Person } from '../../../src/trace/event.js';
import { type Scenario, wordsIn } from '../../../src/trace/taxonomy.js';
import { factsOf } from '../memories.js';

const CATEGORIES = 5;
const TITLES = 5;

function commonest(texts: readonly string[], count: number): string[] {
  const groups = [...groupBy(texts.filter(Boolean), (text) => text)];
  return groups
    .sort(([, a], [, b]) => b.length - a.length)
    .slice(0, count)
    .map(([text]) => text);
}

/** What a user engaged with in one scenario. Their own messages stay out. */
function tastesIn(events: readonly Event[], scenario: Scenario): Json | undefined {
  if (scenario.questions.some((question) => question.kind === 'text' && question.truth.dialogue)) return undefined;
  const engaged = events.filter((event) => event.scenario === scenario.key && isEngaged(event, scenario)).reverse();
  if (engaged.length === 0) return undefined;
  const titleOf = (event: Event): string => shorten(oneLine(contentOf(event, scenario, ['title'])).trim(), 80);
  return {
    interests: commonest(
      engaged.flatMap((event) => categoriesOf(event, scenario)),
      CATEGORIES,
    ),
    engaged_with: commonest(engaged.map(titleOf), TITLES),
  };
}

function personaOf({ profile }: Person, events: readonly Event[], { taxonomy, language }: Manifest): Json {
  const tastes = taxonomy.scenarios.flatMap((scenario) => {
    const own = tastesIn(events, scenario);
    return own ? [[wordsIn(scenario.label, language), own]] : [];
  });
  return { profile, ...Object.fromEntries(tastes) };
}

/** Personas for some of a behaviour dataset's users, drawn by the seed. One of whom nothing is known is passed over. */
export async function personasOfUsers(dataset: Dataset, count: number, seed: number): Promise<Map<string, Json>> {
  const personas = new Map<string, Json>();
  for (const person of drawn(await dataset.people(), Infinity, seeded('personas', seed))) {
    if (personas.size >= count) break;
    const persona = personaOf(person, await dataset.timeline(person.id), dataset.manifest);
    if (factsOf(persona) !== '') personas.set(person.id, persona);
  }
  return personas;
}
