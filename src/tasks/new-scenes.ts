import { InputError } from '../base/errors.js';
import type { Feedback } from '../base/feedback.js';
import { isObject, type Json, type JsonObject } from '../base/json.js';
import { oneLine } from '../base/strings.js';
import { readTable } from '../store/tables/small.js';
import { keptAsText } from '../store/tables/survey.js';
import { folded } from '../store/tables/table.js';
import type { Dataset } from '../store/types.js';
import { fieldsOf, newFieldsOf } from '../trace/content.js';
import { endOf, type Scene, type Turn } from '../trace/event.js';
import { ownChoices } from '../trace/questions/choice.js';
import { idOf, optionsOf } from '../trace/questions/options.js';
import { appliesTo } from '../trace/scene.js';
import { questionsIn, type Scenario, scenarioOf, type Taxonomy } from '../trace/taxonomy.js';
import { plainTime } from '../trace/time-text.js';
import { textIn } from '../trace/values.js';
import { casesAt, type TargetPlan, trainingPicks, usersOf } from './plan.js';
import { protocolOf } from './resolve.js';
import type { Selection } from './selection.js';

/** A scene that no user has met, so it has no time and no truth. */
export interface NewScene extends Pick<Scene, 'scenario' | 'item' | 'context' | 'turns'> {
  name: string;
}

/** A cell may hold an object as JSON text. */
export function nested(value: Json | undefined): Json | undefined {
  try {
    return typeof value === 'string' ? (JSON.parse(value) as Json) : value;
  } catch {
    return value;
  }
}

function scenarioNamed(name: string | undefined, { scenarios }: Taxonomy, place: string): Scenario {
  const wanted = name?.trim().toLowerCase();
  const matches = scenarios.filter(
    ({ key, names }) => wanted === undefined || [key, ...names].some((each) => each.toLowerCase() === wanted),
  );
  if (matches.length === 1 && matches[0]) return matches[0];
  const fault = name === undefined ? 'the scene has no "scenario"' : `the scenario "${name}" is unknown`;
  throw new InputError(`${place}: ${fault}. Use one of: ${scenarios.map(({ key }) => key).join(', ')}.`);
}

function slateIn(value: Json | undefined, place: string): Json {
  const options = optionsOf({ slate: 'slate' }, { context: { slate: value } });
  const ids = new Set(options.map(idOf));
  if (ids.size > 1 && ids.size === options.length && !ids.has('undefined')) return [...options];
  throw new InputError(
    `${place} is no slate. Give a JSON list of two or more different ids, or of objects that each have an "id".`,
  );
}

function withSlatesRead(context: JsonObject, scenario: Scenario, place: string): JsonObject {
  const slates = ownChoices(scenario).flatMap(({ slate }) =>
    slate && slate in context ? [[slate, slateIn(nested(context[slate]), `${place}: "${slate}"`)] as const] : [],
  );
  return { ...context, ...Object.fromEntries(slates) };
}

function turnsIn(value: Json | undefined): Turn[] | undefined {
  if (!Array.isArray(value)) return undefined;
  return value
    .filter(isObject)
    .map((turn) => ({ role: turn.role === 'user' ? 'user' : 'other', text: textIn(turn.text ?? turn.content) }));
}

/** Whether a name is that of something which users do, and so would give a simulator its answer. */
export function isOutcome(name: string, taxonomy: Taxonomy): boolean {
  const isField = taxonomy.scenarios.some(({ fields }) => fields.some(({ key }) => key === name));
  const names = questionsIn(taxonomy).flatMap(({ key, action }) => [key, action]);
  return !isField && names.some((each) => folded(each) === folded(name));
}

/** A scene's context: the scenario's own fields in their order, and then the new ones. An empty value is left out. */
export function contextOf(given: JsonObject, scenario: Scenario): JsonObject {
  const known = fieldsOf(given, scenario).map(({ key, value }) => [key, value] as const);
  const added = newFieldsOf(given, scenario).map(({ key, value }) => [key, value] as const);
  return Object.fromEntries([...known, ...added]);
}

/** Reads a table of scenes: an `id`, a `scenario`, and fields as columns or under `context`. */
export async function readScenes(file: string, taxonomy: Taxonomy, { onNotice }: Feedback): Promise<NewScene[]> {
  // In a user's own log, a column such as `type` is often a field of the scene.
  const isFree = (name: string): boolean =>
    !taxonomy.scenarios.some(({ fields }) => fields.some(({ key }) => key === name));
  const aliases = { id: ['scene', 'scene_id'].filter(isFree), scenario: ['type'].filter(isFree) };
  const { rows, mixed } = await readTable(file, { id: 'id', scenario: 'text', item: 'id' }, { aliases, onNotice });
  const names = new Set<string>();
  const [added, withheld] = [new Set<string>(), new Set<string>()];
  const scenes = rows.map(
    ({ place, cells, others: { context: inner, turns: dialogue, ...columns } }, order): NewScene => {
      const scenario = scenarioNamed(cells.scenario, taxonomy, place);
      const object = nested(inner);
      const given: JsonObject = isObject(object) ? { ...columns, ...object } : { ...columns, context: inner };
      const fresh = newFieldsOf(given, scenario).map(({ key }) => key);
      const outcomes = fresh.filter((key) => isOutcome(key, taxonomy));
      const seen = contextOf({ ...given, ...Object.fromEntries(outcomes.map((key) => [key, null])) }, scenario);
      const context = withSlatesRead(seen, scenario, place);
      const turns = turnsIn(nested(dialogue));
      const item = cells.item ?? ((scenario.item && textIn(given[scenario.item])) || undefined);
      const name = cells.id ?? String(order + 1);
      if (names.has(name)) throw new InputError(`${place}: the id "${name}" is used twice. Give each scene its own.`);
      if (scenario.fields.length > 0 && fieldsOf(context, scenario).length === 0 && !turns && item === undefined) {
        throw new InputError(
          `${place}: the scene has none of the fields of ${scenario.key}. Give some of: ${scenario.fields.map(({ key }) => key).join(', ')}.`,
        );
      }
      names.add(name);
      for (const key of fresh) (outcomes.includes(key) ? withheld : added).add(key);
      return { name, scenario: scenario.key, item, context, turns };
    },
  );
  if (scenes.length === 0) throw new InputError(`${file} holds no scene. Give one in each row.`);
  for (const key of mixed.filter((each) => scenes.some(({ context }) => typeof context[each] === 'string')))
    onNotice?.(`${file}: ${keptAsText(key)}`);
  if (added.size > 0) onNotice?.(newFieldsNotice(file, added));
  if (withheld.size > 0)
    onNotice?.(`${file}: these tell what users do, so no simulator sees them: ${[...withheld].join(', ')}.`);
  return scenes;
}

export function newFieldsNotice(file: string, names: Iterable<string>): string {
  return `${file}: these are new fields, which the simulator is shown and no past event has: ${oneLine([...names].join(', '))}.`;
}

/** Puts every scene to each user, just after their last event. The selection's history must be the whole timeline. */
export async function planScenes(
  dataset: Dataset,
  selection: Selection,
  scenes: readonly NewScene[],
  options: Feedback & { training?: number | 'all' },
): Promise<TargetPlan> {
  const { taxonomy } = dataset.manifest;
  const protocol = protocolOf(dataset.manifest, selection);
  // In a table of profiles nobody has a timeline, and a scene has no time.
  const isTimeless = dataset.manifest.events === 0;
  const people = (await dataset.people()).filter(({ events }) => isTimeless || events > 0).map(({ id }) => id);
  const chosen = await protocol.choose(protocol.candidates(people), async () => true);
  if (chosen.length === 0)
    throw new InputError(`${dataset.manifest.name} has no user in the ${selection.split} split. Leave --split out.`);
  const plan: TargetPlan = { questions: questionsIn(taxonomy), cases: [], training: [] };
  for (const user of usersOf(people, chosen, selection)) {
    options.signal?.throwIfAborted();
    const outline = await dataset.outline(user);
    const end = outline.reduce((latest, event) => Math.max(latest, endOf(event)), Number.NEGATIVE_INFINITY);
    const moment = { time: isTimeless ? 0 : Math.ceil(end / 1000) * 1000, precision: 'second' } as const;
    const pastSize = protocol.entering(outline).length;
    for (const [order, { name, ...shown }] of scenes.entries()) {
      const questions = scenarioOf(taxonomy, shown.scenario).questions.filter((question) =>
        appliesTo(question, shown.context),
      );
      const scene = { ...shown, ...moment, timeText: isTimeless ? '' : plainTime(moment) };
      plan.cases.push({
        id: `${user}:+${name}`,
        user,
        index: outline.length + order,
        scene,
        questions,
        truth: {},
        weight: 1,
        pastSize,
      });
    }
    if (!options.training) continue;
    const relevant = outline.filter((event) => scenes.some(({ scenario }) => scenario === event.scenario));
    const picks = trainingPicks({ dataset, protocol, selection, user, outline }, relevant, options.training);
    for (const each of await casesAt(dataset, protocol, user, picks)) plan.training.push(each);
  }
  return plan;
}

export function sceneNameOf({ id, user }: { id: string; user: string }): string {
  return id.slice(`${user}:+`.length);
}
