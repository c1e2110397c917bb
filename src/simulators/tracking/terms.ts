import { keywordsOf } from '../../base/words.js';
import { fieldsOf } from '../../trace/content.js';
import type { Event, Scene } from '../../trace/event.js';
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

export function termsOf(shown: Event | Scene, scenario: Scenario): Terms {
  const categories: string[] = [];
  const sizes: string[] = [];
  let title = '';
  let description = '';
  const fields = 'tags' in shown ? seenFields(shown, scenario) : fieldsOf(shown.context, scenario);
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
      sizes.push(
        `${key}:${amount === undefined ? value : Math.sign(amount) * Math.round(Math.log2(1 + Math.abs(amount)))}`,
      );
    }
  }
  let written = '';
  for (const question of 'actions' in shown ? scenario.questions : []) {
    if (question.kind === 'text' && !question.truth.dialogue)
      written += ` ${utteranceOf(shown as Event, question.truth)?.text ?? ''}`;
  }
  const words: string[] = [];
  for (const word of keywordsOf(`${categories.join(' ')} ${(title + written).trim() || description}`))
    if (words.length < MOST_WORDS && !words.includes(word)) words.push(word);
  return { title: title.trim(), description, categories, words, sizes };
}
