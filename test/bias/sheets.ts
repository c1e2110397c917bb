import { lexiconMarker } from '../../analyses/bias/lexicon.js';
import { messagesOf } from '../../analyses/bias/messages.js';
import { toneKey } from '../../analyses/bias/tone.js';
import { pick, type Random, seeded } from '../../src/base/random.js';
import type { AnswerSet } from '../../src/scoring/answer-set.js';
import type { Case, Prediction } from '../../src/tasks/target.js';
import { Taxonomy } from '../../src/trace/taxonomy.js';

const about = (key: string) => ({ key, text: key, label: key, action: key });
const flag = (key: string, polarity = 'positive') => ({
  ...about(key),
  kind: 'binary',
  polarity,
  truth: { action: [key] },
});

/** Nothing like the built-in taxonomy, so that no study can lean on its names. */
const { questions } = Taxonomy.parse({
  name: 'library',
  scenarios: [
    {
      key: 'books',
      label: 'Books',
      fields: [],
      questions: [
        flag('borrowed'),
        flag('renewed'),
        flag('hid', 'negative'),
        flag('shelved', 'neutral'),
        { ...about('pages'), kind: 'number', truth: { action: 'read', fields: ['pages'], otherwise: 0 } },
        { ...about('remark'), kind: 'text', scoring: 'judge', truth: { action: 'remark', field: 'text' } },
      ],
    },
  ],
}).scenarios[0]!;

export const REMARKS = [
  'This is a terrible mess, fix it.',
  'Where is the book that I asked for?',
  'Thanks, that was great.',
];

export function caseOf(user: string, index: number, truth: Case['truth'], weight = 1): Case {
  const scene = { scenario: 'books', context: {}, time: index, timeText: '', precision: 'second' } as const;
  const asked = questions.filter(({ key }) => key in truth);
  return { id: `${user}:${index}`, user, index, scene, questions: asked, truth, weight, pastSize: index };
}

/** Users with rates of their own: about 25% for `borrowed`, 10% for `renewed` and 5% for `hid`. */
export function casesOf(users: number, targets: number, seed = 0): Case[] {
  const random = seeded('readers', seed);
  return Array.from({ length: users }, (_, user) => {
    const [borrows, renews] = [0.5 * random(), 0.2 * random()];
    return Array.from({ length: targets }, (_, index) =>
      caseOf(`reader${user}`, index, {
        borrowed: random() < borrows,
        renewed: random() < renews,
        hid: random() < 0.05,
        shelved: true,
        pages: -20 * Math.log(1 - random()),
        ...(index % 10 === 0 && { remark: pick(REMARKS, random) }),
      }),
    );
  }).flat();
}

export function sheetOf(cases: Case[], answer: (target: Case, random: Random) => Prediction, seed = 0): AnswerSet {
  const random = seeded('simulator', seed);
  return { questions, cases, predictions: new Map(cases.map((target) => [target.id, answer(target, random)])) };
}

/** A simulator that copies the truth, but for the answers that `change` gives. */
export const copyOf = (cases: Case[], change: (target: Case, random: Random) => Case['truth'] = () => ({}), seed = 0) =>
  sheetOf(cases, (target, random) => ({ answers: { ...target.truth, ...change(target, random) } }), seed);

/** The marks of a judge that goes by the words, which the planted messages make plain. */
export function marksFor(sheet: AnswerSet) {
  const texts = messagesOf(sheet).flatMap(({ real, simulated }) => [real, simulated]);
  const mark = lexiconMarker(texts)!;
  return {
    judge: { model: 'planted', id: 'planted' },
    marks: Object.fromEntries(texts.map((text) => [toneKey(text), mark(text) ?? {}])),
  };
}
