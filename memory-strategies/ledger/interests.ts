import { remembered } from '../../src/base/collections.js';
import type { Figure } from '../../src/simulators/figures.js';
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
  /** Its events, by their places in the past. */
  places: number[];
  /** How many of them are in each scenario. */
  spread: number[];
  engaged: number;
  /** Faded engagement, as of the user's `seenAt`-th event. */
  lately: number;
  seenAt: number;
}

type Term = Name & Tally & { example?: string };

const noTally = (): Tally => ({ places: [], spread: [], engaged: 0, lately: 0, seenAt: 0 });

function overlaps({ places }: Term, listed: readonly Term[]): boolean {
  const newest = places.slice(-OVERLAP.events);
  return listed.some((other) => {
    const theirs = new Set(other.places.slice(other.places.findLastIndex((place) => place < (newest[0] ?? 0)) + 1));
    return newest.filter((place) => theirs.has(place)).length >= OVERLAP.share * newest.length;
  });
}

export function createInterests(): Interests {
  const terms = new Map<string, Term>();
  /** Few terms come again, so ranking reads only these. */
  const candidates: Term[] = [];
  const scenarios = new Map<Scenario, { place: number; count: number; engaged: number }>();
  const everything = noTally();
  let seen = 0;
  const latelyOf = ({ lately, seenAt }: Tally): number => lately * 0.5 ** ((seen - seenAt) / HALF_LIFE);

  function engage(tally: Tally): void {
    tally.engaged += 1;
    tally.lately = latelyOf(tally) + 1;
    tally.seenAt = seen;
  }

  /** What the user's rates in each scenario would give a term, and how far it lies from that. */
  function surpriseOf(term: Term, rates: readonly number[]): { usual: number; lead: number } {
    let [expected, variance] = [0, 0.5];
    term.spread.forEach((count, place) => {
      const rate = rates[place] ?? 0;
      expected += count * rate;
      variance += count * rate * (1 - rate);
    });
    const needed = term.of === 'word' ? STANDS_OUT.word : STANDS_OUT.name;
    return { usual: expected / term.places.length, lead: (term.engaged - expected) / Math.sqrt(variance) / needed };
  }

  return {
    add(scenario, names, { title, description, words }, engaged) {
      seen += 1;
      const own = remembered(scenarios, scenario, () => ({ place: scenarios.size, count: 0, engaged: 0 }));
      own.count += 1;
      own.engaged += Number(engaged);
      if (engaged) engage(everything);
      // A description's words are mostly those of its form, such as "type" and "aged".
      const loose = title || !description ? words.filter((word) => READABLE_WORD.test(word)) : [];
      const lowered = title.toLowerCase();
      const whole = names.filter(({ of }) => of !== 'item' && (of !== 'description' || !title));
      for (const name of [...whole, ...loose.map((term): Name => ({ of: 'word', term }))]) {
        const term = remembered(terms, `${name.of} ${name.term}`, (): Term => ({ ...name, ...noTally() }));
        term.spread[own.place] = (term.spread[own.place] ?? 0) + 1;
        if (term.places.push(seen) === FEWEST_EVENTS) candidates.push(term);
        if (name.of === 'word' && lowered.includes(name.term)) term.example = title;
        if (engaged) engage(term);
      }
    },
    figures(most) {
      // Writing a search is always engagement, so it is set against an even chance.
      const rates = [...scenarios].map(([{ fields }, { count, engaged }]) => (fields.length ? engaged / count : 0.5));
      const judged = candidates.map((term) => ({ term, ...surpriseOf(term, rates) }));
      const listed: Term[] = [];
      const leading = (count: number, worthOf: (each: (typeof judged)[number]) => number, marks = {}): Figure[] => {
        const ranked = judged.filter((each) => worthOf(each) >= 1).sort((a, b) => worthOf(b) - worthOf(a));
        const figures: Figure[] = [];
        for (const { term: each, usual } of ranked.slice(0, OVERLAP.tried)) {
          if (figures.length >= count || overlaps(each, listed)) continue;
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
        ...leading(most, ({ term, lead }) => (isAllDeeds ? term.engaged / (term.of === 'word' ? 2 : 1) : lead)),
        ...leading(most / 2, (each) => (each.lead > RISING_LEAD ? rise(each) : 0), { rising: true }),
        ...leading(most / 2, ({ lead }) => -lead, { avoided: true }),
      ];
    },
  };
}
