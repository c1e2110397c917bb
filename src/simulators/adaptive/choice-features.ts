// What the built-in simulator knows of each option. Other users' choices set how much each figure counts.
import { at, remembered } from '../../base/collections.js';
import { keywordsOf } from '../../base/words.js';
import type { Evidence } from '../../scoring/choices/evidence.js';
import { floorFeatures } from '../../scoring/choices/floor.js';
import type { Feature } from '../../scoring/choices/logit.js';
import type { OptionCounts } from '../../trace/crowd.js';
import type { Choice } from '../../trace/questions/choice.js';
import { fieldIn, type Option } from '../../trace/questions/options.js';
import { textIn } from '../../trace/values.js';

/** In picks' worth: how far an item is taken to be as good as its rivals. */
const LIFT_DOUBT = 2;
const MOST_FIELDS = 4;
/** The weight that each of the user's choices keeps, of the one after it. */
const FADE = 0.97;

type Field = Choice['fields'][number];

function crowdFeatures({ taken, won, due }: OptionCounts): Feature[] {
  const each = (value: (place: number) => number): Feature =>
    new Array(taken.length).fill(0).map((_, place) => value(place));
  return [
    each((place) => Math.log1p(at(taken, place))),
    each((place) => Math.log((at(won, place) + LIFT_DOUBT) / (at(due, place) + LIFT_DOUBT))),
    each((place) => Math.log1p(at(due, place))),
  ];
}

const knownTerms = new Map<string, readonly string[]>();
const MOST_KNOWN = 50_000;

function termsOf(option: Option, field: Field): readonly string[] {
  const text = textIn(fieldIn(option, field.key));
  if (field.role === undefined || field.role === 'category')
    return text ? (field.separator ? text.split(field.separator) : [text]) : [];
  if (knownTerms.size > MOST_KNOWN) knownTerms.clear();
  return remembered(knownTerms, text, () => [...new Set(keywordsOf(text))]);
}

/** How much more of an option's categories or words the user's picks have had than this slate has. */
function likeness({ options, own }: Evidence, field: Field): Feature {
  const liked = new Map<string, number>();
  let picks = 0;
  for (const [age, { taken }] of own.entries()) {
    for (const option of taken) {
      picks += FADE ** age;
      for (const term of termsOf(option, field)) liked.set(term, (liked.get(term) ?? 0) + FADE ** age);
    }
  }
  const terms = options.map((option) => termsOf(option, field));
  const offered = new Map<string, number>();
  for (const term of terms.flat()) offered.set(term, (offered.get(term) ?? 0) + 1 / options.length);
  const lead = (term: string): number =>
    Math.log(((liked.get(term) ?? 0) + LIFT_DOUBT) / (picks * (offered.get(term) ?? 0) + LIFT_DOUBT));
  return terms.map((some) => some.reduce((sum, term) => sum + lead(term), 0) / Math.sqrt(some.length || 1));
}

/** A number such as a price: its standing in the slate, and how far it is from what the user usually takes. */
function quantity({ options, own }: Evidence, field: Field): Feature[] {
  const numbersOf = (some: readonly Option[]): number[] =>
    some.map((option) => {
      const value = fieldIn(option, field.key);
      return typeof value === 'number' ? Math.asinh(value) : Number.NaN;
    });
  const meanOf = (values: readonly number[]): number => {
    const known = values.filter(Number.isFinite);
    return known.reduce((a, b) => a + b, 0) / known.length;
  };
  const values = numbersOf(options);
  const mean = meanOf(values);
  const spread = Math.sqrt(meanOf(values.map((value) => (value - mean) ** 2)));
  const usual = meanOf(numbersOf(own.flatMap(({ taken }) => taken)));
  const finite = (value: number): number => (Number.isFinite(value) ? value : 0);
  return [
    values.map((value) => finite((value - mean) / spread)),
    values.map((value) => finite(Math.log1p(Math.abs(value - usual) / spread))),
  ];
}

export function choiceFeatures(evidence: Evidence): Feature[] {
  const { question, crowd, ages } = evidence;
  const fields = question.fields.slice(0, MOST_FIELDS);
  return [
    ...floorFeatures(evidence),
    ...[crowd, ...crowd.lately].flatMap(crowdFeatures),
    ages.map((_, place) => Number(at(crowd.due, place) === 0 && at(crowd.taken, place) === 0)),
    ages.map((_, place) => Number(question.order === 'shown' && place === ages.length - 1)),
    ages.map((age) => Number(age === 0)),
    ages.map((age) => 1 / Math.sqrt(1 + age)),
    ...fields.map((field) => likeness(evidence, field)),
    ...fields.flatMap((field) => (field.role ? [] : quantity(evidence, field))),
  ];
}
