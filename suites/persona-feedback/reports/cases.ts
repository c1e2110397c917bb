import type { Casebook, Entry } from '../../../reports/cases/types.js';
import { at, once } from '../../../src/base/collections.js';
import type { AskedPair, PersonaRun } from '../run.js';
import { creditOf, isAnswered } from '../scores.js';

const LABELS = { first: 'With the better answer first', second: 'With the better answer second' };

function entryOf(pair: AskedPair): Entry {
  const { id, persona, tier = 'none', kind = 'none', question, chosen, rejected, places, choices } = pair;
  return {
    title: id,
    keys: [persona, tier, kind],
    scene: [
      ['Question', question],
      ['Better answer', chosen],
      ['Other answer', rejected],
    ],
    answers: places.map((place, order) => {
      const choice = choices[order];
      return [place, choice ?? '', place, !choice ? 'unanswered' : choice === place ? 'hit' : 'miss'];
    }),
    before: [],
    asked: { ids: places.map((place) => `${id}:${place}`) },
  };
}

export function pairCases({ pairs }: PersonaRun): Casebook {
  const credit = (pair: AskedPair): number => (isAnswered(pair) ? creditOf(pair) : 0.75);
  const sorted = once(() => pairs.toSorted((a, b) => credit(a) - credit(b)));
  return {
    title: 'Pairs',
    about: 'The worst verdicts come first. Long texts are shortened, and whole in the prompt.',
    filters: ['Persona', 'Tier', 'Kind'],
    headings: ['Order', 'It picked', 'The better one'],
    labels: LABELS,
    isPrinted: true,
    size: pairs.length,
    entryAt: (place) => entryOf(at(sorted(), place)),
  };
}
