import type { Likeness } from '../../src/simulators/figures.js';
import type { Terms } from '../../src/simulators/tracking/terms.js';
import { clipped, gistOf } from '../../src/text/compact.js';
import type { Event, Scene } from '../../src/trace/event.js';

/** In Latin letters. Descriptions of one thing seldom agree past their first words. */
const WIDTH = { title: 120, description: 48 };

/** Something that a person would know an event by. */
export interface Name {
  of: Likeness;
  term: string;
}

/** The closest likeness first. */
export function namesOf({ item }: Event | Scene, { title, description, categories }: Terms): Name[] {
  const names: Name[] = [];
  const add = (of: Likeness, term: string | undefined): unknown => term && names.push({ of, term });
  add('item', item);
  add('title', clipped(title, WIDTH.title));
  add('description', gistOf(description, WIDTH.description));
  for (const [place, category] of categories.entries())
    if (categories.indexOf(category) === place) add('category', category);
  return names;
}
