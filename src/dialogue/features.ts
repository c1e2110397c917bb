// What is measured of a user's turns. Each feature is a ratio of two counts, and both are summed over dialogues.
import { sumBy } from '../base/collections.js';
import { wordsOf } from '../base/words.js';
import { type Diversity, diversityOf } from './diversity.js';
import type { LapseKind } from './lapses.js';
import type { Spoken } from './spoken.js';
import { wordCount } from './turns.js';
import { isOnly, type ListName, plainOf, uses } from './word-lists.js';

/** Likeness is the mean over these. */
export const STYLE_FAMILIES = ['length', 'style', 'information', 'asking', 'reaction', 'diversity'] as const;
export type Family = (typeof STYLE_FAMILIES)[number] | 'sentiment' | 'lapses';

/** A dialogue with each turn in the forms that features read. */
interface Said {
  spoken: Spoken;
  plain: readonly string[];
  words: readonly (readonly string[])[];
  lengths: readonly number[];
  diversity?: Diversity;
}

type Ratio = readonly [top: number, bottom: number];

export interface Feature {
  family: Family;
  label: string;
  /** A share of turns or of dialogues, or else an amount with its unit. */
  unit: string;
  isShare: boolean;
  /** Each follows "It", for a figure above people's and for one below. */
  faults: readonly [more: string, less: string];
  /** It rests on a word list, and so reads only English and Chinese. */
  isListed?: boolean;
  /** For an amount: a gap under this share of people's figure is too small to matter. */
  margin?: number;
  of(said: Said): Ratio;
}

const NONE: Ratio = [0, 0];
const SHORT = 3;
const DASH = /[—–]|\s--?\s/;
/** An address, a long number, or a code of letters and digits. A year is none. */
const IDENTIFIER = /\w@\w|\d{5}|[a-z]_\w{0,30}\d|#\w{0,30}\d|\b(?=[a-z]{1,10}\d|\d{1,10}[a-z]{1,10}\d)[a-z\d]{5}/;
const QUESTION_MARK = /[?？]/;

const often = (does: string): Feature['faults'] => [`${does} too often`, `${does} too seldom`];

function ofTurns(family: Family, label: string, does: string, has: (said: Said, turn: number) => boolean): Feature {
  const of = (said: Said): Ratio => [sumBy(said.plain.keys(), (turn) => Number(has(said, turn))), said.plain.length];
  return { family, label, unit: 'of turns', isShare: true, faults: often(does), of };
}

function listed(family: Family, label: string, does: string, has: ListName | ((plain: string) => boolean)): Feature {
  const test = typeof has === 'string' ? (plain: string): boolean => uses(plain, has) : has;
  return { ...ofTurns(family, label, does, ({ plain }, turn) => test(plain[turn] ?? '')), isListed: true };
}

/** `has` gives nothing for a dialogue that cannot tell. */
function ofDialogues(family: Family, label: string, does: string, has: (said: Said) => boolean | undefined): Feature {
  const of = (said: Said): Ratio => {
    const answer = has(said);
    return answer === undefined ? NONE : [Number(answer), 1];
  };
  return { family, label, unit: 'of dialogues', isShare: true, faults: often(does), of };
}

function amount(family: Family, label: string, unit: string, faults: Feature['faults'], of: Feature['of']): Feature {
  return { family, label, unit, isShare: false, faults, of };
}

const once = (value: number | undefined): Ratio => (value === undefined ? NONE : [value, 1]);
const total = (lengths: readonly number[]): number => sumBy(lengths, Number);
const asks = (plain: string): boolean => QUESTION_MARK.test(plain) || uses(plain, 'asking');

/** The standard deviation of a dialogue's lengths of turn, over their mean. */
function variationOf(lengths: readonly number[]): number | undefined {
  const mean = total(lengths) / lengths.length;
  if (lengths.length < 2 || mean === 0) return undefined;
  return Math.sqrt(sumBy(lengths, (length) => (length - mean) ** 2) / (lengths.length - 1)) / mean;
}

/** Of the turns after the first: those with three words in a row that an earlier turn had. */
function repeatsIn({ words }: Said): Ratio {
  if (words.length < 2) return NONE;
  const firstUse = new Map<string, number>();
  let repeats = 0;
  for (const [turn, own] of words.entries()) {
    let isRepeat = false;
    for (let place = 2; place < own.length; place++) {
      const phrase = `${own[place - 2]} ${own[place - 1]} ${own[place]}`;
      const first = firstUse.get(phrase);
      if (first === undefined) firstUse.set(phrase, turn);
      else isRepeat ||= first < turn;
    }
    repeats += Number(isRepeat);
  }
  return [repeats, words.length - 1];
}

/** A dialogue that was cut off has no last turn. */
function lastTurn(has: (plain: string) => boolean): (said: Said) => boolean | undefined {
  return ({ plain, spoken }) => (spoken.ended === 'cap' || plain.length === 0 ? undefined : has(plain.at(-1) ?? ''));
}

function varied(measure: keyof Diversity, label: string, margin: number): Feature {
  const faults = ['varies its words too much', 'varies its words too little'] as const;
  const inOrder = measure === 'yuleK' ? ([faults[1], faults[0]] as const) : faults;
  return {
    ...amount('diversity', label, `by ${label}`, inOrder, ({ diversity }) => once(diversity?.[measure])),
    margin,
  };
}

function feeling(mark: number, label: string, does: string): Feature {
  const of = ({ spoken: { sentiments = [] } }: Said): Ratio => [
    sumBy(sentiments, (each) => Number(each === mark)),
    sumBy(sentiments, (each) => Number(each !== null)),
  ];
  return { family: 'sentiment', label, unit: 'of judged turns', isShare: true, faults: often(does), of };
}

function lapse(kind: LapseKind, label: string, does: string): Feature {
  const has = ({ spoken }: Said): boolean => spoken.lapses.some((each) => each.kind === kind);
  return { ...ofDialogues('lapses', label, does, has), faults: [does, does] };
}

/** In the order of the report. */
export const FEATURES = {
  wordsPerTurn: amount('length', 'Words a turn', 'words a turn', ['is too wordy', 'is too terse'], ({ lengths }) => [
    total(lengths),
    lengths.length,
  ]),
  turnsPerDialogue: amount(
    'length',
    'User turns a dialogue',
    'turns',
    ['keeps its dialogues too long', 'keeps its dialogues too short'],
    ({ lengths }) => [lengths.length, 1],
  ),
  endsWithFarewell: {
    ...ofDialogues(
      'length',
      'Ends with thanks or goodbye',
      'ends with thanks or goodbye',
      lastTurn((plain) => uses(plain, 'closing')),
    ),
    isListed: true,
  },
  endsWithQuestion: ofDialogues('length', 'Ends with a question', 'ends with a question', lastTurn(asks)),

  shortTurns: ofTurns(
    'style',
    'Turns of up to 3 words',
    'writes turns of up to three words',
    ({ lengths }, turn) => (lengths[turn] ?? 0) <= SHORT,
  ),
  politeTurns: listed('style', 'Polite words', 'uses polite words', 'polite'),
  acknowledgements: listed(
    'style',
    'Bare acknowledgements',
    'only acknowledges',
    (plain) => plain.length < 40 && isOnly(plain, 'acknowledging'),
  ),
  dashes: ofTurns('style', 'Dashes', 'uses dashes', ({ plain }, turn) => DASH.test(plain[turn] ?? '')),
  lengthVariation: amount(
    'style',
    'Variation in length',
    'of the mean length',
    ['varies the length of its turns too much', 'varies the length of its turns too little'],
    ({ lengths }) => once(variationOf(lengths)),
  ),
  repeatedPhrases: {
    ...ofTurns('style', 'Repeated phrases', 'repeats its own phrases', () => false),
    unit: 'of later turns',
    of: repeatsIn,
  },

  openingWords: amount(
    'information',
    'Words in the opening',
    'words',
    ['opens at too great a length', 'opens too briefly'],
    ({ lengths }) => once(lengths[0]),
  ),
  frontLoading: {
    ...amount(
      'information',
      'Words in the first two turns',
      'of its words',
      ['says too much in its first two turns', 'says too little in its first two turns'],
      ({ lengths }) => (total(lengths) > 0 ? [total(lengths.slice(0, 2)) / total(lengths), 1] : NONE),
    ),
    isShare: true,
  },
  identifiers: ofTurns('information', 'Ids, codes and addresses', 'gives ids and codes', ({ plain }, turn) =>
    IDENTIFIER.test(plain[turn] ?? ''),
  ),

  doubt: listed('asking', 'Words of doubt', 'uses words of doubt', 'doubt'),
  certainty: listed('asking', 'Words of certainty', 'uses words of certainty', 'certainty'),
  pushback: listed('asking', 'Words of pushback', 'uses words of pushback', 'pushback'),
  clarifyingQuestions: listed('asking', 'Asks what was meant', 'asks what was meant', 'clarifying'),
  otherQuestions: {
    ...listed('asking', 'Other questions', 'asks questions', (plain) => asks(plain) && !uses(plain, 'clarifying')),
    isListed: false,
  },

  emotionWords: listed('reaction', 'Words of emotion', 'uses words of emotion', 'emotion'),
  blameWords: listed('reaction', 'Words of blame', 'uses words of blame', 'blame'),
  changesOfCourse: listed('reaction', 'Changes of course', 'changes course', 'changeOfCourse'),

  mattr: varied('mattr', 'MATTR', 0.04),
  hdd: varied('hdd', 'HD-D', 0.04),
  yuleK: varied('yuleK', 'Yule’s K', 0.2),

  negativeTurns: feeling(-1, 'Negative turns', 'is negative'),
  positiveTurns: feeling(1, 'Positive turns', 'is positive'),

  earlyStop: lapse('earlyStop', 'Early stops', 'stops early'),
  emptyTurn: lapse('emptyTurn', 'Empty turns', 'sends empty turns'),
  loop: lapse('loop', 'Loops', 'goes round in loops'),
  roleSlip: lapse('roleSlip', 'Slips out of role', 'slips out of role'),
} satisfies Record<string, Feature>;

export type FeatureName = keyof typeof FEATURES;
export const FEATURE_NAMES = Object.keys(FEATURES) as FeatureName[];
const ALL: readonly Feature[] = Object.values(FEATURES);

export const featureOf = (name: FeatureName): Feature => FEATURES[name];

/** One dialogue's top and bottom for each feature in turn. */
export type Tally = Float32Array;

export function tallyOf(spoken: Spoken): Tally {
  const { turns } = spoken;
  const words = turns.map((text) => wordsOf(text));
  const lengths = turns.map((text, turn) => wordCount(text, words[turn]));
  const diversity = diversityOf(([] as string[]).concat(...words.slice(0, 10_000)));
  const said = { spoken, plain: turns.map(plainOf), words, lengths, diversity };
  const tally = new Float32Array(2 * ALL.length);
  for (const [place, { of }] of ALL.entries()) [tally[2 * place], tally[2 * place + 1]] = of(said);
  return tally;
}
