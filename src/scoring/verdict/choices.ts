// Does the simulator take each option as often as people do, and do position and popularity pull it as they pull them?
import { at, sumBy } from '../../base/collections.js';
import type { Choice } from '../../trace/questions/choice.js';
import { fieldIn, idOf, type Option } from '../../trace/questions/options.js';
import { numberIn, textIn } from '../../trace/values.js';
import { type Check, createAdder, type Probe, realOf, type Wording } from './probe.js';
import type { Column, Offer, Table } from './series.js';
import { against, asMuch, excess, named, percent, plain, points } from './words.js';

/** Shares of people's own figure, as in `rates`. */
const RELATIVE = { margin: 0.1, tolerance: 0.25 };
/** The least gap that matters: in a share of picks, in an option's rate, and in a rank from 0 to 1. */
const LEAST = { share: 0.02, rate: 0.001 };
const RANK = { margin: 0.03, tolerance: 0.07 };
/** Shares of all picks. */
const FAVOURITES = { margin: 0.03, tolerance: 0.08 };
const SKIPPED = { margin: 0.05, tolerance: 0.1 };
const MOST_FIELDS = 5;

/** One answered choice. */
interface Made extends Offer {
  user: number;
  weight: number;
  picks: readonly number[];
}

type Limits = Pick<Probe, 'margin' | 'tolerance'>;
type Figure = Omit<Probe, 'form' | 'questions' | 'labels' | 'mass'>;

function limitsAt(level: number, least: number): Limits {
  const unit = Math.max(level, least / RELATIVE.margin);
  return { margin: RELATIVE.margin * unit, tolerance: RELATIVE.tolerance * unit };
}

const ofShare = (real: number): Limits => limitsAt(Math.min(real, 1 - real), LEAST.share);

/** A mean over choices. */
function perChoice(
  all: readonly Made[],
  value: (places: readonly number[]) => number,
  limits: (real: number) => Limits,
): Figure {
  const { add, sums } = createAdder();
  for (const { user, weight, taken, picks } of all) add(user, weight, value(taken), value(picks));
  return { ...sums, ...limits(realOf(sums)), grain: 1 / all.length };
}

/**
 * A mean over picks of something that each option has. It is measured from each slate's own mean, so that taking more
 * options, or taking them from longer slates, is no pull. Undefined where no slate's options differ in it.
 */
function perPick(
  all: readonly Made[],
  valuesOf: (made: Made) => readonly number[] | undefined,
  limits: (real: number) => Limits,
): Figure | undefined {
  const rows = all.flatMap((made) => {
    const values = valuesOf(made);
    if (!values?.some((value) => value !== values[0])) return [];
    const mean = sumBy(values, Number) / values.length;
    const side = (places: readonly number[]) => ({
      count: places.length,
      lead: sumBy(places, (place) => at(values, place) - mean),
    });
    return [{ user: made.user, weight: made.weight, mean, sides: [side(made.taken), side(made.picks)] }];
  });
  const meanOf = (value: (row: (typeof rows)[number]) => number): number =>
    sumBy(rows, (row) => row.weight * value(row)) / sumBy(rows, ({ weight }) => weight);
  const counts = [0, 1].map((side) => meanOf(({ sides }) => at(sides, side).count));
  if (!counts.every((count) => count > 0)) return undefined;
  const pulls = counts.map((count, side) => meanOf(({ sides }) => at(sides, side).lead) / count);
  const byChance = meanOf(({ mean, sides }) => mean * at(sides, 0).count) / at(counts, 0);
  const { add, sums } = createAdder();
  for (const { user, weight, sides } of rows) {
    // Each side is a ratio. These terms have its mean and, to first order, its error.
    const [real = 0, simulated = 0] = sides.map(
      ({ count, lead }, side) => byChance + at(pulls, side) + (lead - at(pulls, side) * count) / at(counts, side),
    );
    add(user, weight, real, simulated);
  }
  return { ...sums, ...limits(realOf(sums)), grain: 1 / rows.length };
}

/** From 0 for the lowest to 1 for the highest. Values that tie share their ranks. */
function ranked(values: readonly number[]): number[] {
  const sorted = Float64Array.from(values).sort();
  const middles = new Map<number, number>();
  for (let [start, end] = [0, 1]; end <= sorted.length; end++) {
    if (sorted[end] === sorted[start]) continue;
    middles.set(at(sorted, start), (start + end - 1) / 2 / (sorted.length - 1));
    start = end;
  }
  return values.map((value) => middles.get(value) ?? 0.5);
}

const marks = ({ options }: Made, passes: (place: number) => boolean): number[] =>
  options.map((_, place) => Number(passes(place)));

/** Half of the users show which items or categories the simulator favours. The other half test that, so it is no fluke. */
function favourites(all: readonly Made[], levelOf: (option: Option) => string): Figure | undefined {
  const half = (parity: number): Made[] => all.filter(({ user }) => user % 2 === parity);
  const leads = new Map<string, number>();
  for (const { options, taken, picks } of half(0)) {
    const levels = options.map(levelOf);
    const move = (place: number, by: number): unknown =>
      leads.set(at(levels, place), (leads.get(at(levels, place)) ?? 0) + by);
    for (const place of picks) move(place, 1 / picks.length);
    for (const place of taken) move(place, -1 / taken.length);
  }
  // What it neglects counts as much as what it favours, so an item that is merely met often moves nothing.
  const disfavour = (option: Option): number =>
    (1 - Math.sign(Math.round(1e6 * (leads.get(levelOf(option)) ?? 0)))) / 2;
  const figure = perPick(
    half(1),
    ({ options }) => options.map(disfavour),
    () => FAVOURITES,
  );
  return figure && { ...figure, isError: true };
}

type Found = [form: string, figure: Figure | undefined, mass: number, about?: string];

function slateFigures({ fields }: Choice, all: readonly Made[]): Found[] {
  const byField = fields.filter(({ role }) => role === undefined || role === 'category').slice(0, MOST_FIELDS);
  const isQuantity = (key: string): boolean =>
    all.some(({ options }) => typeof fieldIn(at(options, 0), key) === 'number');
  const quantities = ({ options }: Made, key: string): number[] | undefined => {
    const values = options.map((option) => numberIn(fieldIn(option, key)));
    return values.every((value) => value !== undefined) ? ranked(values) : undefined;
  };
  return [
    ['first', perPick(all, (made) => marks(made, (place) => place === 0), ofShare), 1],
    ['last', perPick(all, (made) => marks(made, (place) => place === made.options.length - 1), ofShare), 0.5],
    [
      'position',
      perPick(
        all,
        ({ options }) => options.map((_, place) => place / (options.length - 1)),
        () => RANK,
      ),
      1,
    ],
    [
      'popularity',
      perPick(
        all,
        ({ popularity }) => ranked(popularity),
        () => RANK,
      ),
      1,
    ],
    ['items', favourites(all, idOf), 0.5],
    ...byField.map(
      ({ key, role }): Found =>
        role === undefined && isQuantity(key)
          ? [
              'quantity',
              perPick(
                all,
                (made) => quantities(made, key),
                () => RANK,
              ),
              0.5 / byField.length,
              key,
            ]
          : ['levels', favourites(all, (option) => textIn(fieldIn(option, key))), 0.5 / byField.length, key],
    ),
  ];
}

function shareFigures(options: readonly string[], all: readonly Made[]): Found[] {
  const figures = options.map((_, place) =>
    perChoice(
      all,
      (places) => Number(places.includes(place)),
      (real) => limitsAt(Math.min(real, 1 - real), LEAST.rate),
    ),
  );
  const spreads = figures.map((figure) => Math.max(realOf(figure) * (1 - realOf(figure)), LEAST.rate));
  return figures.map((figure, place) => [
    'share',
    figure,
    (4 * at(spreads, place)) / sumBy(spreads, Number),
    at(options, place),
  ]);
}

function figuresOf({ answered, users, weights }: Column, question: Choice): Found[] {
  const all = [...answered].flatMap(({ offer, given }, row): Made[] =>
    offer && given ? [{ ...offer, picks: given.picks, user: at(users, row), weight: at(weights, row) }] : [],
  );
  if (all.length === 0) return [];
  const varies = all.some(({ taken, picks }) => taken.length !== 1 || picks.length !== 1);
  // Chances for each option leave open how often all are passed over together.
  const saysNone = question.several && question.none && !answered.some(({ given }) => given?.isStated);
  const repeats = perPick(
    all,
    (made) => made.repeats && marks(made, (place) => Boolean(made.repeats?.includes(place))),
    ofShare,
  );
  return [
    ...(question.options ? shareFigures(question.options, all) : slateFigures(question, all)),
    [question.options ? 'again' : 'repeats', repeats, repeats ? 1 / (repeats.grain * all.length) : 0],
    [
      'count',
      varies
        ? perChoice(
            all,
            ({ length }) => length,
            (real) => limitsAt(real, LEAST.rate),
          )
        : undefined,
      1,
    ],
    ['none', saysNone ? perChoice(all, ({ length }) => Number(length === 0), ofShare) : undefined, 0.25],
  ];
}

function skipFigure({ placeOf }: Table, { pairs, answered }: Column): Found[] {
  if (answered.length === pairs.length) return [];
  const { add, sums } = createAdder();
  for (const { user, answer } of pairs) add(placeOf(user), 1, 0, Number(answer === undefined));
  return [['skipped', { ...sums, ...SKIPPED, grain: 1 / pairs.length }, 1]];
}

function probes(table: Table): Probe[] {
  return table.choices.flatMap((column) => {
    const { key, label, pairs, choice } = column;
    return [...(choice ? figuresOf(column, choice) : []), ...skipFigure(table, column)].flatMap(
      ([form, figure, mass, about]) =>
        figure
          ? [
              {
                form,
                questions: [key],
                labels: about === undefined ? [label] : [label, about],
                mass: mass * pairs.length,
                ...figure,
              },
            ]
          : [],
    );
  });
}

const share = (value: number): string => percent(Math.min(1, Math.max(0, value)));

function shareWording(what: (probe: Probe) => string): Wording {
  return {
    subject: (probe) => `how often it takes ${what(probe)}`,
    fault(probe, { real, simulated }) {
      const figures = against(share(simulated), share(real));
      if (real <= 1e-9 || simulated <= 1e-9)
        return `takes ${what(probe)} too ${simulated > real ? 'often' : 'seldom'} ${figures}`;
      const ratio = simulated / real;
      return `takes ${what(probe)} ${ratio > 1 ? excess(ratio, 'often') : `${asMuch(ratio, 'often')} it should`} ${figures}`;
    },
    size: (gap, _, { real }) => `${points(Math.min(1, gap))} from people’s ${share(real)}`,
  };
}

function rankWording(
  pull: (probe: Probe) => string,
  leaning: (probe: Probe, isHigher: boolean) => string,
  told: (rank: string) => string,
): Wording {
  return {
    subject: (probe) => `the pull of ${pull(probe)}`,
    fault: (probe, { real, simulated, gap }) =>
      `favours ${leaning(probe, gap > 0)} more than people do (its picks ${told(share(simulated))}, and people’s ${share(real)})`,
    size: (gap) => points(Math.min(1, gap)),
  };
}

function favouriteWording(what: (probe: Probe) => string): Wording {
  return {
    subject: (probe) => `which ${what(probe)} it favours`,
    fault: (probe, { gap }) =>
      `has favourite ${what(probe)} of its own, which draw at least ${share(-gap)} of its picks away from what people take`,
    size: (gap) => `${share(gap)} of its picks`,
  };
}

export const choices: Check = {
  use: 'predicting choices',
  needs: 'a choice among options',
  probes,
  wordings: {
    share: shareWording((probe) => named(probe, 1)),
    first: shareWording(() => 'the first option'),
    last: shareWording(() => 'the last option'),
    repeats: shareWording(() => 'what the user took before'),
    again: shareWording(() => 'what the user took last time'),
    items: favouriteWording(() => 'items'),
    levels: favouriteWording((probe) => `values of ${named(probe, 1)}`),
    none: shareWording(() => 'nothing'),
    position: rankWording(
      () => 'position',
      (_, isHigher) => `the ${isHigher ? 'bottom' : 'top'} of the list`,
      (rank) => `lie ${rank} of the way down`,
    ),
    popularity: rankWording(
      () => 'popularity',
      (_, isHigher) => `${isHigher ? 'popular' : 'unpopular'} items`,
      (rank) => `are more popular than ${rank} of their slate`,
    ),
    quantity: rankWording(
      (probe) => named(probe, 1),
      (probe, isHigher) => `a ${isHigher ? 'high' : 'low'} ${named(probe, 1)}`,
      (rank) => `rank above ${rank} of their slate`,
    ),
    count: {
      subject: () => 'the number of options taken',
      fault: (_, { real, simulated, gap }) =>
        `takes too ${gap > 0 ? 'many' : 'few'} options at a time ${against(plain(simulated), plain(real))}`,
      size: (gap, _, { real }) => `${plain(gap, 2)} from people’s ${plain(real)}`,
    },
    skipped: {
      subject: (probe) => `the share of ${named(probe)} that is answered`,
      fault: (probe, { simulated }) => `leaves ${named(probe)} unanswered ${percent(simulated)} of the time`,
      size: points,
    },
  },
};
