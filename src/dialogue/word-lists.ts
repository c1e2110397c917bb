// The lists in data/dialogue-words.json, as tests of a turn. They count words, and know nothing of what was meant.
import { once } from '../base/collections.js';
import { hashOf } from '../base/hash.js';
import { packageJson } from '../base/paths.js';
import { escapeRegExp } from '../base/strings.js';

export type ListName =
  | 'polite'
  | 'acknowledging'
  | 'doubt'
  | 'certainty'
  | 'pushback'
  | 'clarifying'
  | 'asking'
  | 'emotion'
  | 'blame'
  | 'changeOfCourse'
  | 'closing';

type Lists = Record<ListName, { en: string; zh: string }>;

const stored = once(() => (packageJson('data', 'dialogue-words.json') as { lists: Lists }).lists);

/** Figures compare only where this is the same. */
export const listsHash = (): string => hashOf(stored()).slice(0, 8);

function choiceOf(phrases: string): string {
  const each = phrases.split(', ').sort((a, b) => b.length - a.length);
  return each.map((phrase) => escapeRegExp(phrase).replace(/^\\\^/, '^').replace(/\\\*$/, '[a-z]*')).join('|');
}

const patterns = once(() => {
  const entries = Object.entries(stored()).map(([name, { en, zh }]) => [
    name,
    new RegExp(`\\b(?:${choiceOf(en)})\\b|${choiceOf(zh)}`, 'g'),
  ]);
  return Object.fromEntries(entries) as Record<ListName, RegExp>;
});

/** A turn as the lists read it. */
export const plainOf = (text: string): string =>
  text
    .toLowerCase()
    .replaceAll('’', "'")
    .replace(/^["“”'\s]+/, '');

export const uses = (plain: string, list: ListName): boolean => plain.search(patterns()[list]) >= 0;

/** The turn is made of the list's phrases, and nothing else. */
export const isOnly = (plain: string, list: ListName): boolean =>
  uses(plain, list) && !/[\p{L}\p{N}]/u.test(plain.replace(patterns()[list], ''));
