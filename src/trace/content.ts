import { remembered } from '../base/collections.js';
import type { Json, JsonObject } from '../base/json.js';
import type { Event, Scene, Turn } from './event.js';
import { choice, ownChoices } from './questions/choice.js';
import { fieldIn, optionsNamed, optionsOf, picksIn } from './questions/options.js';
import { type Field, polarityOf, type Question, type Scenario } from './taxonomy.js';
import { textIn, turnsOf, utteranceOf } from './values.js';

export interface FieldValue {
  key: string;
  field: Field;
  value: Json;
}

const patterns = new Map<string, RegExp>();

export function matchesField(pattern: string, key: string): boolean {
  const compile = (): RegExp => new RegExp(`^${pattern.replace(/[^\w*]/g, '\\$&').replaceAll('*', '.*')}$`, 's');
  return remembered(patterns, pattern, compile).test(key);
}

/** By scenario: the place in its `fields` of the one that lists each key met so far, or -1. */
const listings = new WeakMap<Scenario, Map<string, number>>();

function placeOf(key: string, { fields }: Scenario): number {
  const named = fields.findIndex((field) => field.key === key);
  return named >= 0 ? named : fields.findIndex((field) => field.key.includes('*') && matchesField(field.key, key));
}

/** Most texts show by their first character that they are not. */
function isBlank(text: string): boolean {
  const first = text.charCodeAt(0);
  return !(first > 32 && first < 127) && !text.trim();
}

/** The context fields that a scenario lists and that hold something, in the scenario's order. */
export function fieldsOf(context: JsonObject, scenario: Scenario): FieldValue[] {
  const places = listings.get(scenario) ?? remembered(listings, scenario, () => new Map<string, number>());
  const found: (FieldValue & { place: number })[] = [];
  for (const key in context) {
    let place = places.get(key);
    if (place === undefined) {
      place = placeOf(key, scenario);
      places.set(key, place);
    }
    const value = context[key];
    if (place < 0 || value === undefined || value === null || (typeof value === 'string' && isBlank(value))) continue;
    let slot = found.length;
    for (let last = found.at(-1); last && last.place > place; last = slot > 0 ? found[slot - 1] : undefined)
      found[slot--] = last;
    found[slot] = { key, field: scenario.fields[place] as Field, value, place };
  }
  return found;
}

/** The fields that a new scene or an experiment's arm adds to its scenario's, by name. A logged scene has none. */
export function newFieldsOf(context: JsonObject, scenario: Scenario): FieldValue[] {
  const entries = Object.entries(context).sort(([a], [b]) => (a < b ? -1 : 1));
  return entries.flatMap(([key, value]) =>
    value !== undefined && key !== scenario.item && placeOf(key, scenario) < 0 && textIn(value).trim()
      ? [{ key, field: { key }, value }]
      : [],
  );
}

/** The fields of the options that a user took in an event, or of all that a scene offers. */
function optionFields(shown: Event | Scene, scenario: Scenario): FieldValue[] {
  return ownChoices(scenario).flatMap((question) => {
    const options =
      'actions' in shown
        ? optionsNamed(question, shown, choice.truth(question, shown) ?? '')
        : optionsOf(question, shown);
    return options.flatMap((option) =>
      question.fields.map((field) => ({ key: field.key, field, value: fieldIn(option, field.key) ?? null })),
    );
  });
}

/** The categories of what was shown, broadest first. */
export function categoriesOf(shown: Event | Scene, scenario: Scenario): string[] {
  return [...fieldsOf(shown.context, scenario), ...('actions' in shown ? optionFields(shown, scenario) : [])]
    .filter(({ field }) => field.role === 'category')
    .flatMap(({ field, value }) => (field.separator ? textIn(value).split(field.separator) : [textIn(value)]))
    .map((category) => category.trim())
    .filter(Boolean);
}

/** What an event or a scene is about: its text fields (of some roles only, if given) and the user's own words. */
export function contentOf(shown: Event | Scene, scenario: Scenario, roles?: readonly Field['role'][]): string {
  const parts: string[] = [];
  for (const { field, value } of fieldsOf(shown.context, scenario).concat(optionFields(shown, scenario)))
    if (field.role !== undefined && (!roles || roles.includes(field.role))) parts.push(textIn(value));
  const own = (turns: readonly Turn[]): string[] => turns.filter(({ role }) => role === 'user').map(({ text }) => text);
  if (!('actions' in shown)) return [...parts, ...own(shown.turns ?? [])].join('\n');
  for (const question of scenario.questions) {
    if (question.kind !== 'text') continue;
    const { truth } = question;
    parts.push(...(truth.dialogue ? own(turnsOf(shown, truth)) : [utteranceOf(shown, truth)?.text ?? '']));
  }
  return parts.join('\n');
}

/** What the user wrote in an event, where the question asks for their words. */
export function writtenIn(event: Event, question: Question): string | undefined {
  return question.kind === 'text' ? utteranceOf(event, question.truth)?.text : undefined;
}

const engagements = new WeakMap<Scenario, (event: Event) => boolean>();

/** Tells of a scenario's event whether the user did something that shows liking, wrote something, or took an option. */
export function engagementIn(scenario: Scenario): (event: Event) => boolean {
  return remembered(engagements, scenario, () => {
    const { questions } = scenario;
    const likings = questions.filter((each) => polarityOf(each) === 'positive').map(({ key }) => key);
    const [texts, choices] = [questions.filter(({ kind }) => kind === 'text'), ownChoices(scenario)];
    return (event) => {
      for (const key of likings) if (event.outcomes[key] === 1) return true;
      for (const each of texts) if (writtenIn(event, each) !== undefined) return true;
      for (const each of choices) if (picksIn(choice.truth(each, event) ?? '').length > 0) return true;
      return false;
    };
  });
}

export const isEngaged = (event: Event, scenario: Scenario): boolean => engagementIn(scenario)(event);
