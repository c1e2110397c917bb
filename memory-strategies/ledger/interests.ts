import { leading, remembered } from '../../src/base/collections.js';
import type { Figure, Likeness } from '../../src/simulators/figures.js';
import type { Terms } from '../../src/simulators/tracking/terms.js';
import { clipped } from '../../src/text/compact.js';
import type { Scenario } from '../../src/trace/taxonomy.js';
import type { Name } from './names.js';

/** The user's events after which an engagement counts half as much toward a rising interest. */
const HALF_LIFE = 150;
const FEWEST_EVENTS = 3;
/** A rising interest draws this many times its lifetime share of the user's recent engagement. */
const RISE = 1.5;
/** In standard errors. Words are many and read worse than whole names, so each must stand out further. */
const STANDS_OUT = { name: 1.75, word: 2.5 };
/** A rising interest need stand out only this share as far. */
const RISING_LEAD = 0.5;
/** A term says nothing new when this share of its newest events belongs to one already listed. */
const OVERLAP = { share: 0.6, events: 30, tried: 60 };
const EXAMPLE_WIDTH = 60;
const READABLE_WORD = /^(?:\p{Script=Han}{2,}|\p{L}{3,})$/u;

/** What a user takes to and what they pass over: categories, titles that come again, and the words of titles. */
interface Interests {
  add(scenario: Scenario, names: readonly Name[], terms: Terms, engaged: boolean): void;
  /** At most `count` lasting ones, then half as many that are rising, and half as many that are passed over. */
  figures(count: number): Figure[];
}

interface Tally {
  engaged: number;
  /** Faded engagement, as of the user's `seenAt`-th event. */
  lately: number;
  seenAt: number;
}

interface Term extends Name, Tally {
  /** Its events, by their places in the past. */
  places: number[];
  /** How many of them are in each scenario. */
  spread: number[];
  example: string | undefined;
}

function newTerm(of: Likeness, term: string): Term {
  return { of, term, places: [], spread: [], engaged: 0, lately: 0, seenAt: 0, example: undefined };
}

const fadeOver = (events: number): number => 0.5 ** (events / HALF_LIFE);

function overlaps({ places }: Term, listed: readonly Term[]): boolean {
  const newest = places.slice(-OVERLAP.events);
  return listed.some((other) => {
    const shared = newest.filter((place) => other.places[leading(other.places, (each) => each < place)] === place);
    return shared.length >= OVERLAP.share * newest.length;
  });
}

export function createInterests(): Interests {
  const named = new Map<Likeness, Map<string, Term>>();
  /** Null for a word that would not read well. */
  const words = new Map<string, Term | null>();
  /** Few terms come again, so ranking reads only these. */
  const candidates: Term[] = [];
  const scenarios = new Map<Scenario, { place: number; count: number; engaged: number }>();
  const everything: Tally = { engaged: 0, lately: 0, seenAt: 0 };
  let seen = 0;
  const latelyOf = ({ lately, seenAt }: Tally): number => lately && lately * fadeOver(seen - seenAt);

  function engage(tally: Tally): void {
    tally.engaged += 1;
    tally.lately = latelyOf(tally) + 1;
    tally.seenAt = seen;
  }

  /** What the user's rates in each scenario would give a term, and how far it lies from that. */
  function surpriseOf(term: Term, rates: readonly number[]): { term: Term; usual: number; lead: number } {
    let expected = 0;
    let variance = 0.5;
    for (let place = 0; place < term.spread.length; place++) {
      const count = term.spread[place] as number;
      const rate = rates[place] as number;
      expected += count * rate;
      variance += count * rate * (1 - rate);
    }
    const needed = term.of === 'word' ? STANDS_OUT.word : STANDS_OUT.name;
    return {
      term,
      usual: expected / term.places.length,
      lead: (term.engaged - expected) / Math.sqrt(variance) / needed,
    };
  }

  function meet(term: Term, scenario: number, engaged: boolean): void {
    while (term.spread.length <= scenario) term.spread.push(0);
    (term.spread[scenario] as number) += 1;
    if (term.places.push(seen) === FEWEST_EVENTS) candidates.push(term);
    if (engaged) engage(term);
  }

  return {
    add(scenario, names, terms, engaged) {
      const { title, description } = terms;
      seen += 1;
      const own = remembered(scenarios, scenario, () => ({ place: scenarios.size, count: 0, engaged: 0 }));
      own.count += 1;
      own.engaged += Number(engaged);
      if (engaged) engage(everything);
      for (const { of, term } of names) {
        if (of === 'item' || (of === 'description' && title)) continue;
        const known = remembered(named, of, () => new Map<string, Term>());
        meet(
          remembered(known, term, () => newTerm(of, term)),
          own.place,
          engaged,
        );
      }
      // A description's words are mostly those of its form, such as "type" and "aged".
      if (description && !title) return;
      const lowered = title.toLowerCase();
      for (const word of terms.words) {
        const term =
          words.get(word) ?? remembered(words, word, () => (READABLE_WORD.test(word) ? newTerm('word', word) : null));
        if (!term) continue;
        meet(term, own.place, engaged);
        if (lowered.includes(word)) term.example = title;
      }
    },
    figures(most) {
      // Writing a search is always engagement, so it is set against an even chance.
      const rates = [...scenarios].map(([{ fields }, { count, engaged }]) => (fields.length ? engaged / count : 0.5));
      const judged = candidates.map((term) => surpriseOf(term, rates));
      const listed: Term[] = [];
      const best = (count: number, worthOf: (each: (typeof judged)[number]) => number, marks = {}): Figure[] => {
        const ranked = judged.filter((each) => worthOf(each) >= 1).sort((a, b) => worthOf(b) - worthOf(a));
        const figures: Figure[] = [];
        for (const { term: each, usual } of ranked.slice(0, OVERLAP.tried)) {
          if (figures.length >= count) break;
          if (overlaps(each, listed)) continue;
          listed.push(each);
          const { of, term, places, engaged } = each;
          const example = each.example && clipped(each.example, EXAMPLE_WIDTH);
          figures.push({ kind: 'interest', of, term, example, count: places.length, engaged, usual, ...marks });
        }
        return figures;
      };
      // In a log of nothing but deeds, such as purchases, what comes most is what is liked most.
      const isAllDeeds = everything.engaged === seen;
      const recentShare = latelyOf(everything) / everything.engaged;
      const rise = ({ term }: { term: Term }): number =>
        term.engaged < FEWEST_EVENTS ? 0 : (latelyOf(term) - RISE * recentShare * term.engaged) / 0.5;
      return [
        ...best(most, ({ term, lead }) => (isAllDeeds ? term.engaged / (term.of === 'word' ? 2 : 1) : lead)),
        ...best(most / 2, (each) => (each.lead > RISING_LEAD ? rise(each) : 0), { rising: true }),
        ...best(most / 2, ({ lead }) => -lead, { avoided: true }),
      ];
    },
  };
}
