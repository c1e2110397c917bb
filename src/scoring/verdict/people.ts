import { at, groupBy, sumBy } from '../../base/collections.js';
import { joined, type List, numbersOf, readerOf, viewOf } from '../../base/lists.js';
import { standardised } from './patterns.js';
import { type Check, createAdder, type Probe, realOf, type Sums, type Wording } from './probe.js';
import { spreadProbe, spreadWording } from './rates.js';
import { type Column, MOST_COUNTED, type Side, sideOf, stretchesOf, type Table } from './series.js';
import { asMuch, correlation, named, percent } from './words.js';

/** Shares of the real figure. A simulator that learns users from their past must shrink them somewhat. */
const MARGIN = 0.3;
const TOLERANCE = 0.5;
/** The least real figures that those are shares of: a variance between users, and a correlation with the past. */
const LEAST_VARIANCE = 0.03;
const LEAST_CORRELATION = 0.2;
/** A rare flag is standardised as if it were this variable, or one yes would outweigh all else. */
const LEAST_FLAG_DEVIATION = 0.2;

const limits = (real: number, least: number) => ({
  margin: MARGIN * Math.max(least, Math.abs(real)),
  tolerance: TOLERANCE * Math.max(least, Math.abs(real)),
});

/** Reads a side from its own mean, so that a wrong rate is not also a wrong person. */
function centred({ type, real }: Column, side: Side): (row: number) => number {
  const unit = type === 'flag' ? Math.max(LEAST_FLAG_DEVIATION, side.deviation) : real.deviation;
  return (row) => (unit > 0 ? ((side.values[row] as number) - side.mean) / unit : 0);
}

interface Answered {
  weight: number;
  real: number;
  simulated: number;
}

/** Answers of one user that should share only what lasts in that user. */
interface Repeats {
  user: number;
  answers: List<Answered>;
}

function repeatsOf(column: Column): Repeats[] {
  const [real, simulated] = [centred(column, column.real), centred(column, column.simulated)];
  return stretchesOf(column.users).map(([start, end]) => ({
    user: at(column.users, start),
    answers: viewOf(end - start, (place) => ({
      weight: column.weights[start + place] as number,
      real: real(start + place),
      simulated: simulated(start + place),
    })),
  }));
}

/** The weighted mean of a product over pairs of different answers, in which their noise cancels. */
function lasting({ answers }: Repeats, value: (answer: Answered) => number): number {
  const answerAt = readerOf(answers);
  let [sum, squares, weights, weightSquares] = [0, 0, 0, 0];
  for (let place = 0; place < answers.length; place++) {
    const each = answerAt(place);
    const part = each.weight * value(each);
    sum += part;
    squares += part ** 2;
    weights += each.weight;
    weightSquares += each.weight ** 2;
  }
  return (sum ** 2 - squares) / (weights ** 2 - weightSquares || 1);
}

function lastingSums(all: readonly Repeats[], simulatedOf: (own: Repeats, real: number) => number): Sums {
  const { add, sums } = createAdder();
  for (const own of all) {
    if (own.answers.length < 2) continue;
    const real = lasting(own, (each) => each.real);
    add(own.user, Math.min(MOST_COUNTED, own.answers.length - 1), real, simulatedOf(own, real));
  }
  return sums;
}

function lastingProbe(form: string, label: string, columns: readonly Column[], sums: Sums): Probe[] {
  if (sums.users.length === 0) return [];
  const mass = sumBy(columns, (column) => column.mass);
  const grain = 1 / sumBy(sums.weights, Number);
  const questions = columns.map(({ key }) => key);
  return [{ form, questions, labels: [label], ...sums, ...limits(realOf(sums), LEAST_VARIANCE), grain, mass }];
}

function matchProbe(columns: readonly Column[], repeats: readonly Repeats[]): Probe[] {
  const sums = lastingSums(repeats, (own, real) => real - lasting(own, (each) => each.simulated - each.real));
  return lastingProbe('match', 'users', columns, sums).map((probe) => ({ ...probe, isError: true }));
}

/** In a survey nobody answers twice, and what a person's answers to different questions share is the person. */
function acrossQuestions(repeats: readonly Repeats[]): Repeats[] {
  return [...groupBy(repeats, ({ user }) => user)].map(([user, own]) => ({
    user,
    answers: joined(own.map(({ answers }) => answers)),
  }));
}

function pastProbe(column: Column): Probe[] {
  if (!column.answered.some(({ past }) => past !== undefined)) return [];
  const pasts = numbersOf(column.answered, ({ past }) => past ?? Number.NaN);
  const rows = Int32Array.from(pasts.keys()).filter((row) => !Number.isNaN(pasts[row]));
  const valuesOf = (value: (row: number) => number): Float64Array => new Float64Array(rows).map(value);
  const weights = valuesOf((row) => at(column.weights, row));
  const cut = (value: (row: number) => number): Side => sideOf(valuesOf(value), weights);
  const past = cut((row) => at(pasts, row));
  const real = cut((row) => at(column.real.values, row));
  const simulated = cut((row) => at(column.simulated.values, row));
  if (past.deviation === 0 || real.deviation === 0) return [];
  const [truth, answer] = [centred(column, real), centred(column, simulated)];
  const { add, sums } = createAdder();
  rows.forEach((row, place) => {
    const level = standardised(past, place);
    add(at(column.users, row), at(weights, place), level * truth(place), level * answer(place));
  });
  const about = { questions: [column.key], labels: [column.label], mass: column.mass };
  const grain = 1 / (LEAST_FLAG_DEVIATION * rows.length);
  return [{ form: 'past', ...about, ...sums, ...limits(realOf(sums), LEAST_CORRELATION), grain }];
}

function probes(table: Table): Probe[] {
  const columns = table.columns.filter(({ real }) => real.deviation > 0);
  const repeats = new Map(columns.map((column) => [column, repeatsOf(column)]));
  const repeatsIn = (some: readonly Column[]): Repeats[] => some.flatMap((column) => repeats.get(column) ?? []);
  const isOnce = (column: Column): boolean => repeats.get(column)?.length === column.answered.length;
  const varietyOf = (label: string, some: readonly Column[]): Probe[] => {
    const sums = lastingSums(repeatsIn(some), (own) => lasting(own, (each) => each.simulated));
    return lastingProbe('variety', label, some, sums);
  };
  const flags = columns.filter(({ type }) => type === 'flag');
  const amounts = columns.filter(({ type }) => type !== 'flag');
  const pasts = columns.flatMap(pastProbe);
  const isSurvey = pasts.length === 0 && columns.every(isOnce);
  return [
    ...matchProbe(columns, isSurvey ? acrossQuestions(repeatsIn(columns)) : repeatsIn(columns)),
    ...varietyOf('actions', flags),
    ...varietyOf('amounts', amounts),
    ...pasts,
    // With one answer each, the spread of the answers is that of the people.
    ...amounts.filter(isOnce).flatMap((column) => spreadProbe(column, column.weights)),
  ];
}

const shareOfReal: Wording['size'] = (gap, { margin }) => percent((gap * MARGIN) / margin);

export const people: Check = {
  use: 'personalising',
  needs: 'several answers from each user, or their past',
  probes,
  wordings: {
    match: {
      subject: () => 'the match of each simulated user to the real one',
      fault: (_, { real, simulated }) =>
        real < LEAST_VARIANCE / 3
          ? 'gives its users lasting habits that the real ones do not have'
          : `does not act like the particular user (a person match of ${Math.round((100 * simulated) / real)}, where 100 is perfect and 0 treats everyone alike)`,
      size: (gap, { margin }) => `${Math.round((100 * gap * MARGIN) / margin)} points of 100`,
    },
    variety: {
      subject: ({ labels }) => `the variance between users’ ${labels.join()}`,
      fault({ labels }, { real, simulated, gap }) {
        const how = `makes its users too ${gap < 0 ? 'alike' : 'different'} in their ${labels.join()}`;
        return real > 0 ? `${how} (${percent(Math.max(0, simulated) / real)} of the real variance between users)` : how;
      },
      size: shareOfReal,
    },
    past: {
      subject: (probe) => `the pull of a user’s past on ${named(probe)}`,
      fault(probe, { real, simulated }) {
        const habit = `each user’s own record of ${named(probe)}`;
        if (Math.abs(real) < probe.margin) return `leans on ${habit}, which tells little of what people do next`;
        const ratio = simulated / real;
        return ratio < 0.1 ? `does not follow ${habit}` : `follows ${habit} ${asMuch(ratio, 'closely')} people do`;
      },
      size: (gap) => `${correlation(Math.min(2, gap))} in correlation`,
    },
    spread: spreadWording,
  },
};
