import { at, groupBy } from '../../base/collections.js';
import { joined, type List, numbersOf } from '../../base/lists.js';
import { type Check, createAdder, type Probe, realOf, type Sums, type Wording } from './probe.js';
import { bounded, type Column, type Pair, scaled, sideOf, type Table } from './series.js';
import { against, asMuch, excess, named, percent, plain, points } from './words.js';

/** Shares of the real rate or total. */
const MARGIN = 0.1;
const TOLERANCE = 0.25;
/** One event in a thousand, for an action that people all but never take. */
const LEAST_RATE_GAP = 0.001;
/** Shares of the real variance. The margin is about an eighth of the standard deviation. */
const SPREAD = { margin: 0.25, tolerance: 0.4 };
const SKIPPED = { margin: 0.05, tolerance: 0.1 };

const about = ({ key, label, mass }: Column) => ({ questions: [key], labels: [label], mass });

/**
 * People's mean over all that was asked, against the simulator's over what it answered. So a simulator that skips the
 * likely noes is seen to overstate the total.
 */
function meansOf({ placeOf }: Table, pairs: List<Pair>, value: (raw: number) => number): Sums {
  let [asked, given, total] = [0, 0, 0];
  for (const { weight, answer } of pairs) {
    asked += weight;
    if (answer === undefined) continue;
    given += weight;
    total += weight * value(answer);
  }
  const [mean, stretch] = [total / given, asked / given];
  const { add, sums } = createAdder();
  for (const { user, weight, truth, answer } of pairs) {
    add(placeOf(user), weight, value(truth), answer === undefined ? mean : mean + stretch * (value(answer) - mean));
  }
  return sums;
}

function rateProbe(table: Table, pairs: List<Pair>): Omit<Probe, 'form' | 'questions' | 'labels' | 'mass'> {
  const sums = meansOf(table, pairs, Number);
  const rarer = Math.min(realOf(sums), 1 - realOf(sums));
  const [margin, tolerance] = [MARGIN, TOLERANCE].map((share) => share * Math.max(rarer, LEAST_RATE_GAP / MARGIN));
  return { ...sums, margin: margin as number, tolerance: tolerance as number, grain: 1 / pairs.length };
}

/** The variance of an amount, on its own scale. */
export function spreadProbe(column: Column, weights: ArrayLike<number>): Probe[] {
  const [real, simulated] = [sideOf(column.real.values, weights), sideOf(column.simulated.values, weights)];
  if (real.deviation === 0) return [];
  const { add, sums } = createAdder();
  column.users.forEach((user, row) => {
    const [truth, answer] = [at(real.values, row) - real.mean, at(simulated.values, row) - simulated.mean];
    add(user, at(weights, row), (truth / real.deviation) ** 2, (answer / real.deviation) ** 2);
  });
  return [{ form: 'spread', ...about(column), ...sums, ...SPREAD, grain: 1 / column.users.length }];
}

function amountProbes(table: Table, column: Column): Probe[] {
  const { pairs, type } = column;
  const weights = numbersOf(pairs, ({ weight }) => weight);
  const meanProbe = (form: string, value: (raw: number) => number, unitOf: (mean: number, sd: number) => number) => {
    const { mean, deviation } = sideOf(
      numbersOf(pairs, ({ truth }) => value(truth)),
      weights,
    );
    const unit = unitOf(Math.abs(mean), deviation) || Math.abs(mean) || 1;
    const limits = { margin: MARGIN * unit, tolerance: TOLERANCE * unit, grain: unit / pairs.length };
    return { form, ...about(column), ...meansOf(table, pairs, value), ...limits };
  };
  const spread = spreadProbe(
    column,
    numbersOf(column.answered, ({ weight }) => weight),
  );
  // A scale such as stars has no true zero, so its gaps are set against its spread.
  if (type === 'amount') return [meanProbe('mean', bounded, (_, deviation) => deviation), ...spread];
  return [
    meanProbe('mean', bounded, (mean, deviation) => Math.max(mean, MARGIN * deviation)),
    // A few huge values can hide any gap in the total.
    meanProbe(
      'typical',
      (raw) => scaled(column, raw),
      (_, deviation) => deviation,
    ),
    ...spread,
  ];
}

function skipProbe({ placeOf }: Table, column: Column): Probe[] {
  const { pairs, answered } = column;
  if (answered.length === pairs.length) return [];
  const { add, sums } = createAdder();
  for (const { user, answer } of pairs) add(placeOf(user), 1, 0, Number(answer === undefined));
  return [{ form: 'skipped', ...about(column), ...sums, ...SKIPPED, grain: 1 / pairs.length }];
}

function probes(table: Table): Probe[] {
  const columns = table.columns.filter(({ answered }) => answered.length > 0);
  const members = columns.flatMap((column) => (column.pools ?? []).map((pool) => ({ pool, column })));
  const pools = [...groupBy(members, ({ pool }) => pool)].filter(([, own]) => own.length > 1);
  return [
    ...columns.flatMap((column): Probe[] =>
      column.type === 'flag'
        ? [{ form: 'rate', ...about(column), ...rateProbe(table, column.pairs) }]
        : amountProbes(table, column),
    ),
    // Many rare actions can be too frequent together, where no single one shows it. They have their mass already.
    ...pools.map(([pool, own]) => ({
      form: 'pool',
      questions: own.map(({ column }) => column.key),
      labels: [pool],
      mass: 0,
      ...rateProbe(table, joined(own.map(({ column }) => column.pairs))),
    })),
    ...table.columns.flatMap((column) => skipProbe(table, column)),
  ];
}

function rateWording(nameOf: (probe: Probe) => string, verb: string): Wording {
  return {
    subject: (probe) => `the rate of ${nameOf(probe)}`,
    fault(probe, { real, simulated }) {
      const does = `${verb} ${nameOf(probe)}`;
      const figures = against(percent(simulated), percent(real));
      if (real <= 0) return `${does} ${percent(simulated)} of the time, which people never did`;
      if (simulated <= 1e-9) return `never ${does}, which people do ${percent(real)} of the time`;
      const ratio = simulated / real;
      return ratio > 1
        ? `${does} ${excess(ratio, 'often')} ${figures}`
        : `${does} ${asMuch(ratio, 'often')} it should ${figures}`;
    },
    size: (gap, _, { real }) => `${points(Math.min(1, gap))} from people’s ${percent(real)}`,
  };
}

const unlogged = (value: number): number => Math.sign(value) * Math.expm1(Math.abs(value));

function levelWording(what: string, shown: (value: number) => number): Wording {
  const subject = (probe: Probe): string => `the ${what} of ${named(probe)}`;
  return {
    subject,
    fault(probe, { real, simulated, gap }) {
      const figures = against(plain(shown(simulated)), plain(shown(real)));
      return `puts ${subject(probe)} too ${gap > 0 ? 'high' : 'low'} ${figures}`;
    },
    size: (gap, _, { real }) => `${plain(shown(real + gap) - shown(real), 2)} from people’s ${plain(shown(real))}`,
  };
}

export const spreadWording: Wording = {
  subject: (probe) => `the spread of ${named(probe)}`,
  fault: (probe, { simulated }) =>
    simulated === 0
      ? `always gives the same ${named(probe)}`
      : `spreads ${named(probe)} ${asMuch(Math.sqrt(simulated), 'widely')} people do`,
  size: (gap) => percent(Math.sqrt(1 + gap) - 1),
};

export const rates: Check = {
  use: 'forecasting totals',
  needs: 'a yes-or-no question or an amount',
  probes,
  wordings: {
    rate: rateWording(named, 'says'),
    pool: rateWording(({ labels }) => labels.join(), 'takes'),
    mean: levelWording('mean', Number),
    typical: levelWording('typical value', unlogged),
    spread: spreadWording,
    skipped: {
      subject: (probe) => `the share of ${named(probe)} that is answered`,
      fault: (probe, { simulated }) => `leaves ${named(probe)} unanswered ${percent(simulated)} of the time`,
      size: points,
    },
  },
};
