// What filters and searches need of a run's entries. A report builds it in the page, and the viewer in its server.
import type { Entry, Guide, Outcome } from '../cases/types.js';

export interface Catalogue {
  readonly guide: Guide;
  /** By title: the entry's place. */
  readonly places: Map<string, number>;
  /** By filter, then by value: the places of the entries that have it. */
  readonly keys: readonly Map<string, number[]>[];
  /** By name: the places of the entries that have that result. */
  readonly results: Map<string, number[]>;
  /** By question: a place, its gap, a place… */
  readonly gaps: Map<string, number[]>;
  /** By place: all its words, in lower case. */
  readonly texts: string[];
  /** By place: its questions, and a letter for each outcome, after that of the case as a whole. */
  readonly asked: string[];
  readonly outcomes: string[];
  add(entry: Entry): void;
}

export type Tally = readonly (readonly [text: string, outcome: Outcome])[];

export const RESULTS = { any: 'Any miss', none: 'No miss', unanswered: 'Unanswered', ungraded: 'Not graded' } as const;

const LETTERS: Readonly<Record<Outcome, string>> = { hit: 'h', miss: 'm', unanswered: 'u', ungraded: 'o', open: 'o' };

const countOf = ({ answers }: Entry, outcome: Outcome): number => answers.filter((row) => row[3] === outcome).length;

/** How an entry went, in a few words. */
export function tallyOf(entry: Entry): Tally {
  const words = [
    ['missed', 'miss'],
    ['unanswered', 'unanswered'],
    ['not graded', 'ungraded'],
  ] as const;
  const counts = words.flatMap(([word, outcome]) => {
    const count = countOf(entry, outcome);
    return count > 0 ? [[`${count} ${word}`, outcome] as const] : [];
  });
  return [...(entry.tags ?? []), ...counts];
}

function resultsOf({ answers, tags = [] }: Entry, labels: Guide['labels'] = {}): Set<string> {
  const outcomes = new Set([...answers.map((row) => row[3]), ...tags.map((tag) => tag[1])]);
  const results = new Set(tags.map(([text]) => text));
  if (outcomes.has('miss')) results.add(RESULTS.any);
  if (outcomes.has('unanswered')) results.add(RESULTS.unanswered);
  if (outcomes.has('ungraded')) results.add(RESULTS.ungraded);
  outcomes.delete('open');
  if (outcomes.has('hit') && outcomes.size === 1) results.add(RESULTS.none);
  for (const [question, , , outcome] of answers) {
    if (outcome !== 'miss' && outcome !== 'unanswered') continue;
    if (Object.hasOwn(labels, question))
      results.add(`${outcome === 'miss' ? 'Missed' : RESULTS.unanswered}: ${labels[question]}`);
  }
  return results;
}

export function labelOf({ labels = {} }: Pick<Guide, 'labels'>, question: string): string {
  return (Object.hasOwn(labels, question) && labels[question]) || question;
}

function wordsOf(guide: Guide, { title, keys, scene, answers, turns = [], tags = [], reasoning }: Entry): string {
  const words = [title, ...keys, reasoning];
  for (const [name, text] of scene) words.push(name, text);
  for (const [question, answer, truth] of answers) words.push(question, labelOf(guide, question), answer, truth);
  for (const { who, text, result, note } of turns) words.push(who, text, result, note);
  for (const [text] of tags) words.push(text);
  return words.join('\n').toLowerCase();
}

function listUnder(lists: Map<string, number[]> | undefined, name: string): number[] {
  const list = lists?.get(name) ?? [];
  if (list.length === 0) lists?.set(name, list);
  return list;
}

export function openCatalogue(guide: Guide): Catalogue {
  const sets = new Map<string, string>();
  const catalogue: Catalogue = {
    ...{ guide, places: new Map(), keys: guide.filters.map(() => new Map()), results: new Map(), gaps: new Map() },
    ...{ texts: [], asked: [], outcomes: [] },
    add(entry) {
      const place = catalogue.texts.push(wordsOf(guide, entry)) - 1;
      catalogue.places.set(entry.title, place);
      for (const [filter, key] of entry.keys.entries()) if (key) listUnder(catalogue.keys[filter], key).push(place);
      for (const result of resultsOf(entry, guide.labels)) listUnder(catalogue.results, result).push(place);
      for (const [question, , , , gap] of entry.answers) if (gap) listUnder(catalogue.gaps, question).push(place, gap);
      // Entries that ask the same share one string.
      const asked = entry.answers.map((row) => row[0]).join('\n');
      if (!sets.has(asked)) sets.set(asked, asked);
      catalogue.asked.push(sets.get(asked) ?? asked);
      catalogue.outcomes.push(
        [entry.tags?.[0]?.[1] ?? 'open', ...entry.answers.map((row) => row[3])]
          .map((outcome) => LETTERS[outcome])
          .join(''),
      );
    },
  };
  return catalogue;
}
