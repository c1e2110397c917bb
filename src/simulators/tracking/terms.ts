import { remembered } from '../../base/collections.js';
import { keywordsOf } from '../../base/words.js';
import { type FieldValue, fieldsOf } from '../../trace/content.js';
import type { Event, Scene } from '../../trace/event.js';
import type { Utterance } from '../../trace/rules.js';
import { seenFields } from '../../trace/scene.js';
import type { Scenario } from '../../trace/taxonomy.js';
import { numberIn, textIn, utteranceOf } from '../../trace/values.js';

/** What makes two events alike. */
export interface Terms {
  /** Each is empty where there is none. A description is only its start. */
  title: string;
  description: string;
  /** Whole categories. */
  categories: string[];
  /** The words of titles and categories, and of what the user searched for. They carry across scenarios. */
  words: string[];
  /** The other fields, with numbers in doubling bands, such as `duration:5`. */
  sizes: string[];
}

const MOST_WORDS = 24;
/** A description stands in for a missing title, but only its start. */
const DESCRIPTION_START = 160;

/** By field, and then by band. A map finds a string that it has met before much sooner than an equal one. */
const bands = new Map<string, Map<number, string>>();

function bandOf(key: string, amount: number): string {
  const band = Math.sign(amount) * Math.round(Math.log2(1 + Math.abs(amount)));
  const names = bands.get(key) ?? remembered(bands, key, () => new Map<number, string>());
  return names.get(band) ?? remembered(names, band, () => `${key}:${band}`);
}

const searches = new WeakMap<Scenario, Utterance[]>();

const searchesIn = (scenario: Scenario): Utterance[] =>
  searches.get(scenario) ??
  remembered(searches, scenario, () =>
    scenario.questions.flatMap((each) => (each.kind === 'text' && !each.truth.dialogue ? each.truth : [])),
  );

/** `given` are its fields, where they are not all that the user saw. */
export function termsOf(shown: Event | Scene, scenario: Scenario, given?: readonly FieldValue[]): Terms {
  const fields = given ?? ('tags' in shown ? seenFields(shown, scenario) : fieldsOf(shown.context, scenario));
  const categories: string[] = [];
  const sizes: string[] = [];
  let title = '';
  let description = '';
  for (const { key, field, value } of fields) {
    if (field.role === 'category') {
      for (const part of field.separator ? textIn(value).split(field.separator) : [textIn(value)])
        if (part.trim()) categories.push(part.trim());
    } else if (field.role === 'title') title += ` ${textIn(value)}`;
    else if (field.role) description ||= textIn(value).slice(0, DESCRIPTION_START);
    else if (
      key === field.key &&
      typeof value !== 'object' &&
      (shown.item === undefined || String(value) !== shown.item)
    ) {
      const amount = numberIn(value);
      sizes.push(amount === undefined ? `${key}:${value}` : bandOf(key, amount));
    }
  }
  let written = '';
  if ('actions' in shown)
    for (const rule of searchesIn(scenario)) written += ` ${utteranceOf(shown, rule)?.text ?? ''}`;
  const text = (title + written).trim() || description;
  const words: string[] = [];
  for (const word of keywordsOf(categories.length > 0 ? `${categories.join(' ')} ${text}` : text))
    if (words.length < MOST_WORDS && !words.includes(word)) words.push(word);
  return { title: title.trim(), description, categories, words, sizes };
}
