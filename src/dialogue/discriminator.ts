// How easily a simple model tells simulated dialogues from real ones, by the user's turns alone.
import { at, groupBy, remembered, sumBy } from '../base/collections.js';
import { drawFor } from '../base/hash.js';
import { wordsOf } from '../base/words.js';
import { MIN_CLUSTERS } from '../scoring/inference.js';
import { errorOf, type Measure, settled, sumOf } from '../scoring/measure.js';
import { auc } from '../scoring/ranking.js';
import { FEATURE_NAMES, type FeatureName, featureOf } from './features.js';
import { type Gap, gapWith } from './gaps.js';
import { type Example, fitLogistic, scoreOf } from './logistic.js';
import { distinct, type Row } from './sides.js';

const FOLDS = 5;
/** A side. More would narrow the interval by less than 0.01. */
const MOST_DIALOGUES = 1500;
/** Only common words are read, since rare ones tell of the topic and not of the speaker. */
const VOCABULARY = 200;
const WORD_SCALE = 0.5;
/** In standard deviations. */
const FURTHEST = 4;
/** The ridge is that of this many dialogues' evidence. */
const PRIOR = 20;
const MOST_TOLD = 8;

/** Lapses are left out: an early stop is told from the agent's turns and from signals, which people never send. */
const READ = FEATURE_NAMES.filter((name) => !['lapses', 'sentiment'].includes(featureOf(name).family));

/** Habits of typing, each a share of turns. */
const HABITS: Readonly<Record<string, RegExp>> = {
  'Starts with a capital': /^\W*[A-Z]/,
  'Ends with punctuation': /[.!?。！？]["'”’)]?$/,
  Commas: /[,，]/,
  'Exclamation marks': /[!！]/,
  'Quotation marks': /["“”「]/,
  'Several lines': /\n/,
};

export interface Cue {
  /** A feature's label, or a habit of typing. */
  label: string;
  /** Of this cue alone, from 0.5 to 1. */
  auc: number;
  higherIn: 'real' | 'simulated';
}

export interface Discrimination {
  /** The chance that a simulated dialogue scores above a real one, each scored by a model that never saw its person. */
  auc: Measure;
  /** From an AUC of 0.5. */
  gap: Gap;
  dialogues: { real: number; simulated: number };
  cues: Cue[];
  /** The common words that weigh most toward each side. */
  words: { real: string[]; simulated: string[] };
}

/** A fair sample that does not depend on the order of the file. */
export function sampleOf<T extends Pick<Row, 'spoken'>>(rows: readonly T[], most: number): T[] {
  return rows
    .map((row) => ({ row, draw: drawFor('sample', row.spoken.id) }))
    .sort((a, b) => a.draw - b.draw)
    .slice(0, most)
    .map(({ row }) => row);
}

/** NaN where the dialogue cannot tell. */
function inputOf({ tally }: Row, name: FeatureName): number {
  const place = 2 * FEATURE_NAMES.indexOf(name);
  const value = at(tally, place) / at(tally, place + 1);
  return featureOf(name).isShare ? value : Math.log1p(value);
}

/** A missing value becomes the mean. No label is read, so all folds may share this. */
function standardised(values: readonly number[]): number[] {
  const known = values.filter(Number.isFinite);
  const mean = sumBy(known, Number) / known.length;
  const spread = Math.sqrt(sumBy(known, (value) => (value - mean) ** 2) / known.length);
  return values.map(
    (value) => (spread > 1e-9 && Math.max(-FURTHEST, Math.min(FURTHEST, (value - mean) / spread))) || 0,
  );
}

function commonWords(used: readonly ReadonlySet<string>[]): string[] {
  const counts = new Map<string, number>();
  for (const words of used) for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  const inOrder = [...counts].sort(([a, many], [b, more]) => more - many || (a < b ? -1 : 1));
  return inOrder.slice(0, VOCABULARY).map(([word]) => word);
}

/** Clusters are dealt out in turn, those of one side first, so that each fold has its share of both. */
function foldsOf(rows: readonly Row[], labels: readonly number[]): number[] {
  const clusters = [...groupBy(rows.keys(), (place) => at(rows, place).cluster)].map(([cluster, places]) => ({
    cluster,
    order: 2 * Math.round((2 * sumBy(places, (place) => at(labels, place))) / places.length) + drawFor('fold', cluster),
  }));
  const folds = new Map(
    clusters.sort((a, b) => a.order - b.order).map(({ cluster }, place) => [cluster, place % FOLDS]),
  );
  return rows.map(({ cluster }) => folds.get(cluster) ?? 0);
}

const vocabularies = new WeakMap<Row['spoken'], Set<string>>();

/** Nothing where a side has too few clusters. */
export function discriminate(allReal: readonly Row[], allSimulated: readonly Row[]): Discrimination | undefined {
  const [real, simulated] = [sampleOf(allReal, MOST_DIALOGUES), sampleOf(allSimulated, MOST_DIALOGUES)];
  const clusters = Math.min(...[real, simulated].map((side) => distinct(side, ({ cluster }) => cluster).size));
  if (clusters < MIN_CLUSTERS) return undefined;
  const rows = [...real, ...simulated];
  const labels = rows.map((_, place) => (place < real.length ? 0 : 1));
  const columns = [
    ...READ.map((name) => ({ label: featureOf(name).label, values: rows.map((row) => inputOf(row, name)) })),
    ...Object.entries(HABITS).map(([label, habit]) => ({
      label,
      values: rows.map(({ spoken: { turns } }) => sumBy(turns, (text) => Number(habit.test(text))) / turns.length),
    })),
  ].map(({ label, values }) => ({ label, values: standardised(values) }));
  const used = rows.map(({ spoken }) =>
    remembered(vocabularies, spoken, () => new Set(wordsOf(spoken.turns.join('\n')))),
  );
  const vocabulary = commonWords(used);
  const firstWord = columns.length + 1;
  const slotOf = new Map(vocabulary.map((word, place) => [word, firstWord + place]));
  const examples = rows.map(({ weight }, place): Example => {
    const slots = [...Array(firstWord).keys()];
    const values = [1, ...columns.map((column) => at(column.values, place))];
    for (const word of at(used, place)) {
      const slot = slotOf.get(word);
      if (slot === undefined) continue;
      slots.push(slot);
      values.push(WORD_SCALE);
    }
    return { slots: new Uint16Array(slots), values: new Float32Array(values), label: at(labels, place), weight };
  });

  const folds = foldsOf(rows, labels);
  const ridge = PRIOR / (2 * Math.min(real.length, simulated.length));
  const models = Array.from({ length: FOLDS }, (_, fold) =>
    fitLogistic(
      examples.filter((_, place) => folds[place] !== fold),
      firstWord + vocabulary.length,
      ridge,
    ),
  );
  const aucBy = (scoreAt: (place: number) => number): Measure | null =>
    auc(
      rows.map(({ cluster, weight }, place) => ({
        id: '',
        user: cluster,
        weight,
        truth: at(labels, place),
        answer: scoreAt(place),
      })),
    );
  const held = settled(aucBy((place) => scoreOf(at(examples, place), at(models, at(folds, place)))));
  if (!held) return undefined;

  const cues = columns.map(({ label, values }): Cue => {
    const value = aucBy((place) => at(values, place))?.value ?? 0.5;
    return { label, auc: Math.max(value, 1 - value), higherIn: value < 0.5 ? 'real' : 'simulated' };
  });
  const weighed = vocabulary.map((word, slot) => ({
    word,
    weight: sumBy(models, (model) => at(model, firstWord + slot)),
  }));
  const toward = (sign: number): string[] =>
    weighed
      .filter(({ weight }) => sign * weight > 0)
      .sort((a, b) => sign * (b.weight - a.weight))
      .slice(0, MOST_TOLD)
      .map(({ word }) => word);
  // Each pair of dialogues meets twice, once in training and once in the test. That doubles the variance of an AUC
  // by cross-validation near 0.5, and the jackknife sees only half of it.
  const error = Math.max(Math.SQRT2 * errorOf(held).error, 1 / (real.length + simulated.length));
  return {
    auc: held,
    gap: gapWith({ ...sumOf([[1, held]]), value: held.value - 0.5 }, error, clusters - 1, clusters),
    dialogues: { real: real.length, simulated: simulated.length },
    cues: cues.sort((a, b) => b.auc - a.auc).slice(0, MOST_TOLD),
    words: { real: toward(-1), simulated: toward(1) },
  };
}
