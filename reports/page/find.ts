// Which entries a link's filters leave, and in what order.
import type { Casebook, Entry, Lead } from '../cases/types.js';
import { type Catalogue, RESULTS, type Tally, tallyOf } from './catalogue.js';

export const PAGE_SIZE = 20;

/** A line of the list. */
export interface Row {
  title: string;
  text: string;
  tally: Tally;
  /** How the same case went in the other run. Null where that has no such case. */
  beside?: Tally | null;
}

export interface Found {
  count: number;
  size: number;
  rows: Row[];
}

export interface Menus {
  /** By filter: its values, or null where they are too many for a menu. */
  keys: (string[] | null)[];
  results: string[];
}

const MOST_CHOICES = 1000;
const ROW_LENGTH = 200;

/** From an entry's outcomes in this run and in the other: whether it has that result. */
const PAIRED: Readonly<Record<string, (own: string, other: string) => boolean>> = {
  'Results differ': (own, other) => own !== other,
  'Missed here, not there': (own, other) => [...own].some((letter, place) => letter === 'm' && other[place] === 'h'),
  'Missed there, not here': (own, other) => [...own].some((letter, place) => letter === 'h' && other[place] === 'm'),
};

/** A filter's name in a link. */
export const parameterOf = (filter: string): string => filter.toLowerCase().replaceAll(' ', '-');

export function menusOf({ keys, results }: Catalogue, isPaired = false): Menus {
  const { compare } = new Intl.Collator('en', { numeric: true });
  const general: readonly string[] = Object.values(RESULTS);
  return {
    keys: keys.map((values) => (values.size > MOST_CHOICES ? null : [...values.keys()].sort(compare))),
    results: [
      ...(isPaired ? Object.keys(PAIRED) : []),
      ...general.filter((name) => results.has(name)),
      ...[...results.keys()].filter((name) => !general.includes(name)).sort(compare),
    ],
  };
}

/** The sum of each entry's gaps on a lead's questions. Unless `isSigned`, each counts by its size. */
function gapsBehind({ gaps }: Catalogue, { questions = [], sign }: Lead, isSigned: boolean): Map<number, number> {
  const sums = new Map<number, number>();
  for (const list of questions.map((question) => gaps.get(question) ?? [])) {
    // So that seconds do not drown chances.
    const unit = list.reduce((sum, value, index) => sum + (index % 2) * Math.abs(value), 0) / list.length;
    for (let index = 0; index < list.length; index += 2) {
      const [place, gap] = [list[index] as number, (list[index + 1] as number) / unit];
      if (!sign || gap * sign > 0) sums.set(place, (sums.get(place) ?? 0) + (isSigned ? gap : Math.abs(gap)));
    }
  }
  return sums;
}

function ordered(catalogue: Catalogue, lead: Lead | undefined): number[] {
  if (!lead?.questions) return Array.from(catalogue.texts.keys());
  if (!lead.isByPerson)
    return [...gapsBehind(catalogue, lead, false)].sort((a, b) => b[1] - a[1]).map(([place]) => place);
  const byQuestion = lead.questions.map((question) => gapsBehind(catalogue, { ...lead, questions: [question] }, true));
  const people = [...(catalogue.keys[0]?.values() ?? [])].map((places) => {
    const nets = byQuestion.map((gaps) => Math.abs(places.reduce((sum, place) => sum + (gaps.get(place) ?? 0), 0)));
    return {
      places: places.filter((place) => byQuestion.some((gaps) => gaps.has(place))),
      // Chance alone makes a sum grow with the root of its count.
      error: nets.reduce((sum, net) => sum + net, 0) / Math.sqrt(places.length),
    };
  });
  return people.sort((a, b) => b.error - a.error).flatMap(({ places }) => places);
}

function pairedPlaces(own: Catalogue, other: Catalogue, result: string): number[] {
  const passes = PAIRED[result];
  return [...own.places].flatMap(([title, place]) => {
    const there = other.places.get(title) ?? -1;
    return own.asked[place] === other.asked[there] && passes?.(own.outcomes[place] ?? '', other.outcomes[there] ?? '')
      ? place
      : [];
  });
}

/** Words match in any order, and those in quotes as they stand. */
function searched(search: string): string[] {
  return [...search.toLowerCase().matchAll(/["“]([^"”]+)["”]|[^\s"“”]+/g)].map(([word, phrase]) => phrase ?? word);
}

export function placesFor(catalogue: Catalogue, query: URLSearchParams, other?: Catalogue): number[] {
  const { guide, keys, results, texts } = catalogue;
  const lead = guide.leads?.find(({ id }) => id === query.get('fault'));
  const havingResult = (result: string): number[] =>
    other && Object.hasOwn(PAIRED, result) ? pairedPlaces(catalogue, other, result) : (results.get(result) ?? []);
  const lists = [
    ...guide.filters.flatMap((filter, index) =>
      [query.get(parameterOf(filter)), lead?.keys?.[filter]].flatMap((key) =>
        key ? [keys[index]?.get(key) ?? []] : [],
      ),
    ),
    ...[query.get('result'), lead?.result].flatMap((result) => (result ? [havingResult(result)] : [])),
  ];
  const passed = new Uint8Array(texts.length);
  for (const list of lists) for (const place of list) passed[place] = (passed[place] as number) + 1;
  const words = searched(query.get('search') ?? '');
  return ordered(catalogue, lead).filter(
    (place) => passed[place] === lists.length && words.every((word) => texts[place]?.includes(word)),
  );
}

export function rowOf(entry: Entry): Row {
  return { title: entry.title, text: entry.scene[0]?.[1].slice(0, ROW_LENGTH) ?? '', tally: tallyOf(entry) };
}

/** The titles of the same person's entries just before and after one, where they follow each other in time. */
export function neighboursOf(
  { guide, keys }: Catalogue,
  place: number,
  entryAt: Casebook['entryAt'],
): { earlier?: string; later?: string } {
  const own = (guide.isTimeline && keys[0]?.get(entryAt(place).keys[0] ?? '')) || [];
  const [earlier, later] = [-1, 1].map((step) => {
    const near = own[own.indexOf(place) + step];
    return near === undefined ? undefined : entryAt(near).title;
  });
  return { earlier, later };
}
