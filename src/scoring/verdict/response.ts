import { at, remembered } from '../../base/collections.js';
import { wordsIn } from '../../trace/taxonomy.js';
import { usualLabel } from '../../trace/usual-labels.js';
import { MIN_CLUSTERS } from '../inference.js';
import { type Check, type CheckOptions, createAdder, type Probe, realOf, type Wording } from './probe.js';
import { type Column, stretchesOf, type Table } from './series.js';
import { against, asMuch, fieldName, named, percent, plain, points, quoted } from './words.js';

/** Shares of the real effect, or of the real variance between levels. */
const MARGIN = 0.3;
const TOLERANCE = 0.5;
/** The least real effect, and the least variance, that those are shares of. In standard deviations of the outcome. */
const LEAST_EFFECT = 0.2;
const LEAST_VARIANCE = 0.02;
/** Up to this many levels are each set against the rest. More are judged together. */
const FEW_LEVELS = 4;
const MOST_FIELDS = 24;
/** A level's mean is shrunk as if by this many answers at the overall mean. */
const PRIOR_ANSWERS = 10;

/** One field over a column's rows. A row that lacks it has the level -1. */
interface Factor {
  field: string;
  levels: Int32Array;
  names: string[];
}

/** A quantity is cut at its median, which makes its effect a plain difference that no outlier can move. */
function factorOf({ answered }: Column, field: string): Factor {
  const values = answered.map(({ fields }) => fields?.[field]);
  const distinct = new Set(values);
  distinct.delete(undefined);
  const numbers = new Float64Array(values.filter((value) => typeof value === 'number')).sort();
  if (distinct.size > FEW_LEVELS && numbers.length > values.filter((value) => typeof value === 'string').length) {
    const median = at(numbers, numbers.length >> 1);
    const isHigh = (value: number): boolean => (median === numbers[0] ? value > median : value >= median);
    const levels = new Int32Array(values.map((value) => (typeof value === 'number' ? Number(isHigh(value)) : -1)));
    return { field, levels, names: ['low', 'high'] };
  }
  const names = [...new Set([...distinct].map(String))].sort();
  const places = new Map(names.map((name, place) => [name, place]));
  const levels = values.map((value) => (value === undefined ? -1 : (places.get(String(value)) ?? -1)));
  return { field, levels: new Int32Array(levels), names };
}

/** Both sides' means over the rows that have a field. */
function centresOf({ weights, real, simulated }: Column, levels: Int32Array, level?: number) {
  const sums = { weight: 0, real: 0, simulated: 0, inside: 0, rows: 0, rowsInside: 0 };
  for (let row = 0; row < levels.length; row++) {
    if (levels[row] === -1) continue;
    const weight = weights[row] as number;
    sums.weight += weight;
    sums.real += weight * (real.values[row] as number);
    sums.simulated += weight * (simulated.values[row] as number);
    sums.rows += 1;
    if (levels[row] !== level) continue;
    sums.inside += weight;
    sums.rowsInside += 1;
  }
  const { weight } = sums;
  return { ...sums, real: sums.real / weight, simulated: sums.simulated / weight, share: sums.inside / weight };
}

const about = ({ key, label, fieldLabels }: Column, field: string) => ({
  questions: [key],
  labels: [label, fieldLabels?.get(field) ?? wordsIn(usualLabel(field) ?? field, 'en')],
  field,
});

/** The mean at one level less the mean at the others. */
function effectProbe(column: Column, { field, levels, names }: Factor, level: number, isNamed: boolean): Probe[] {
  const { users, weights, real, simulated, type } = column;
  const centre = centresOf(column, levels, level);
  const [inside, outside] = [new Set<number>(), new Set<number>()];
  const { add, sums } = createAdder();
  for (let row = 0; row < levels.length; row++) {
    if (levels[row] === -1) continue;
    const user = users[row] as number;
    const side = levels[row] === level ? inside : outside;
    if (side.size < MIN_CLUSTERS) side.add(user);
    const pull = side === inside ? 1 / centre.share : -1 / (1 - centre.share);
    const truth = (real.values[row] as number) - centre.real;
    add(user, weights[row] as number, pull * truth, pull * ((simulated.values[row] as number) - centre.simulated));
  }
  if (Math.min(inside.size, outside.size) < MIN_CLUSTERS) return [];
  const unit = Math.max(Math.abs(realOf(sums)), LEAST_EFFECT * real.deviation);
  const fewer = Math.min(centre.rowsInside, centre.rows - centre.rowsInside);
  return [
    {
      form: `${type}Effect`,
      ...about(column, field),
      level: isNamed ? names[level] : undefined,
      ...sums,
      margin: MARGIN * unit,
      tolerance: TOLERANCE * unit,
      grain: (type === 'flag' ? 1 : real.deviation) / fewer,
      mass: (column.mass * fewer) / column.pairs.length,
    },
  ];
}

/**
 * Whether the simulator errs the same way on the same level, such as an item. Each user's errors meet only those of the
 * users before them, so the terms of the sum are uncorrelated for a right simulator.
 */
function levelsProbe(column: Column, { field, levels }: Factor): Probe[] {
  const { users, weights, real, simulated } = column;
  const centre = centresOf(column, levels);
  const truthAt = (row: number): number => ((real.values[row] as number) - centre.real) / real.deviation;
  const errorAt = (row: number): number =>
    ((simulated.values[row] as number) - centre.simulated) / real.deviation - truthAt(row);
  const earlier = new Map<number, { count: number; truths: number; errors: number }>();
  const { add, sums } = createAdder();
  let known = 0;
  for (const [start, end] of stretchesOf(users)) {
    for (let row = start; row < end; row++) {
      const seen = earlier.get(levels[row] as number);
      if (!seen) continue;
      const trust = seen.count / (seen.count + PRIOR_ANSWERS);
      const shared = (truthAt(row) * seen.truths) / seen.count;
      const missed = (errorAt(row) * seen.errors) / seen.count;
      add(users[row] as number, trust * (weights[row] as number), shared, shared - missed);
      known += trust;
    }
    for (let row = start; row < end; row++) {
      if (levels[row] === -1) continue;
      const seen = remembered(earlier, levels[row] as number, () => ({ count: 0, truths: 0, errors: 0 }));
      seen.count += 1;
      seen.truths += truthAt(row);
      seen.errors += errorAt(row);
    }
  }
  if (sums.users.length < MIN_CLUSTERS) return [];
  const unit = Math.max(realOf(sums), LEAST_VARIANCE);
  const limits = { margin: MARGIN * unit, tolerance: TOLERANCE * unit, grain: 1 / known };
  const mass = (column.mass * known) / column.pairs.length / 2;
  return [{ form: 'levels', ...about(column, field), ...sums, ...limits, mass, isError: true }];
}

function fieldsIn({ answered }: Column): string[] {
  const names = new Set<string>();
  for (const { fields } of answered) for (const name in fields) names.add(name);
  return [...names].slice(0, MOST_FIELDS);
}

function probes({ columns }: Table, { nameLevels = false }: CheckOptions): Probe[] {
  return columns.flatMap((column) =>
    (column.real.deviation > 0 ? fieldsIn(column) : []).flatMap((field) => {
      const factor = factorOf(column, field);
      const { length } = factor.names;
      if (length > FEW_LEVELS) return levelsProbe(column, factor);
      const levels = length > 2 ? [...factor.names.keys()] : length === 2 ? [1] : [];
      return levels.flatMap((level) => effectProbe(column, factor, level, nameLevels));
    }),
  );
}

/** What a simulator does to a real effect, by its own effect over that one. */
function verbFor(ratio: number): string {
  if (ratio > 0.25) return ratio > 1 ? 'exaggerates' : 'understates';
  if (ratio > -0.25) return 'misses';
  return ratio > -3 ? 'reverses' : 'misjudges';
}

function effectWording(shown: (effect: number) => string): Wording {
  const cause = (probe: Probe): string =>
    quoted(probe.level === undefined ? fieldName(probe) : `${fieldName(probe)} = ${probe.level}`);
  const subject = (probe: Probe): string => `the effect of ${cause(probe)} on ${named(probe)}`;
  return {
    subject,
    fault(probe, { real, simulated }) {
      // With no level named, an effect has no direction of its own.
      const turn = probe.level === undefined ? Math.sign(real || simulated) : 1;
      const figures = against(shown(turn * simulated), shown(turn * real));
      return `${verbFor(simulated / real)} ${subject(probe)} ${figures}`;
    },
    size: shown,
  };
}

export const response: Check = {
  use: 'comparing items or variants',
  needs: `an arm, an item or another field of the scene that varies, met by ${MIN_CLUSTERS} users or more`,
  probes,
  wordings: {
    flagEffect: effectWording(points),
    amountEffect: effectWording((effect) => plain(effect, 2)),
    skewedEffect: effectWording((effect) => percent(Math.expm1(Math.min(effect, 20)))),
    levels: {
      subject: (probe) => `how ${named(probe)} differs by ${quoted(fieldName(probe))}`,
      fault(probe, { real, gap }) {
        const how = `misjudges how ${named(probe)} differs by ${quoted(fieldName(probe))}`;
        if (real < LEAST_VARIANCE / 4) return `${how}, which matters little to people`;
        const ratio = Math.sqrt(-gap / real);
        const errors = ratio > 1.1 ? asMuch(ratio, 'large') : `${ratio > 0.9 ? 'about' : percent(ratio)} as large as`;
        return `${how} (its errors are ${errors} the real differences)`;
      },
      size(gap, { margin }) {
        const ratio = Math.sqrt((gap * MARGIN) / margin);
        return ratio < 1 ? `${percent(ratio)} of the real differences` : 'all of the real differences';
      },
    },
  },
};
