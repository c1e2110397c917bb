import { remembered } from '../../src/base/collections.js';
import type { Figure } from '../../src/simulators/figures.js';
import type { Terms } from '../../src/simulators/tracking/terms.js';

/** The user's events after which an engagement counts half as much toward a rising interest. */
const HALF_LIFE = 150;
const FEWEST_ENGAGEMENTS = 2;
/** A rising interest draws this many times its lifetime share of the user's recent engagement. */
const RISE = 1.5;

/** What a user engages with: whole categories where events have them, and otherwise the words of titles. */
interface Interests {
  add(terms: Pick<Terms, 'categories' | 'words'>, engaged: boolean): void;
  /** The lasting ones, then the rising ones, at most `count` of each. */
  figures(count: number): Figure[];
}

interface Tally {
  count: number;
  engaged: number;
  /** Faded engagement, as of the user's `seenAt`-th event. */
  lately: number;
  seenAt: number;
}

export function createInterests(): Interests {
  const tallies = new Map<string, Tally>();
  /** Few terms pass, so ranking reads only these. */
  const candidates: [string, Tally][] = [];
  const everything: Tally = { count: 0, engaged: 0, lately: 0, seenAt: 0 };
  const latelyOf = ({ lately, seenAt }: Tally): number => lately * 0.5 ** ((everything.count - seenAt) / HALF_LIFE);

  function engage(tally: Tally): void {
    tally.engaged += 1;
    tally.lately = latelyOf(tally) + 1;
    tally.seenAt = everything.count;
  }

  return {
    add({ categories, words }, engaged) {
      everything.count += 1;
      if (engaged) engage(everything);
      for (const term of categories.length > 0 ? new Set(categories) : words) {
        const tally = remembered(tallies, term, () => ({ count: 0, engaged: 0, lately: 0, seenAt: 0 }));
        tally.count += 1;
        if (engaged) engage(tally);
        if (engaged && tally.engaged === FEWEST_ENGAGEMENTS) candidates.push([term, tally]);
      }
    },
    figures(most) {
      const usual = everything.engaged / everything.count;
      const recentShare = latelyOf(everything) / everything.engaged;
      // By how far a term passes what chance would give it, so that a word on every title does not lead.
      const leading = (excessOf: (tally: Tally) => number): [string, Tally][] =>
        candidates
          .map((entry) => ({ entry, excess: excessOf(entry[1]) }))
          .filter(({ excess }) => excess > 0)
          .sort((a, b) => b.excess - a.excess)
          .slice(0, most)
          .map(({ entry }) => entry);
      const lasting = leading(({ count, engaged }) =>
        usual < 1 ? (engaged - usual * count) / Math.sqrt(count + 10) : engaged,
      );
      const rising = leading((tally) =>
        lasting.some(([, other]) => other === tally) ? 0 : latelyOf(tally) - RISE * recentShare * tally.engaged - 0.5,
      );
      return [...lasting, ...rising].map(([term, { count, engaged }], place) => ({
        kind: 'interest',
        term,
        rising: place >= lasting.length,
        count,
        engaged,
      }));
    },
  };
}
