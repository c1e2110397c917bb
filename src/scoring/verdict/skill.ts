import { probit } from 'simple-statistics';
import { groupBy, sumBy } from '../../base/collections.js';
import { changed, joined, type List } from '../../base/lists.js';
import { QUANTILE_LEVELS } from '../../trace/questions/kind.js';
import { asChances, brierOf } from '../choices/ranks.js';
import { FLOOR_LEVELS, quantileLoss } from '../floor/forecast.js';
import { averageOf, type Measure, ratioOf } from '../measure.js';
import { type Pair, type Series, scaled } from './series.js';

/** Why a component has no skill. */
export type Lack = 'floor' | 'answers' | 'chances' | 'options' | 'draws';

export interface Skill {
  /** The mean over the components: 0 is the floor, and 100 makes no error. Null unless every component has one. */
  measure: Measure | null;
  components: Map<string, Measure | Lack>;
}

/** Up to this share of a component's answers may be bare. Each then counts as a certainty, which never helps. */
const MOST_BARE = 0.1;
/** Brier's score of knowing a rate of 1%. */
const SLIGHT_LOSS = 0.01;

/** Each of the floor's levels, in steps of the distance from the median to the 10% or the 90% quantile. */
const REACHES = FLOOR_LEVELS.map((level) => probit(level) / probit(QUANTILE_LEVELS[2]));

const answeredIn = ({ pairs }: Series): List<Pair> => pairs.filter(({ answer }) => answer !== undefined);

/** Whether its amounts come as pairs of draws, which say nothing fair about three quantiles. */
export function restsOnDraws(series: Series): boolean {
  const answered = answeredIn(series);
  const drawn = answered.filter(({ quantiles, second }) => !quantiles && second !== undefined);
  return series.isByDraws || drawn.length > MOST_BARE * answered.length;
}

/** One series' proper score, for the simulator and for the floor alike. */
interface Rule {
  series: Series;
  isProper(pair: Pair): boolean;
  loss(pair: Pair): number;
  floor(pair: Pair): number;
}

function ruleOf(series: Series): Rule {
  const byDraws = series.type === 'flag' || restsOnDraws(series);
  const onScale = (value: number): number => scaled(series, value);
  return {
    series,
    isProper: ({ chance, quantiles, second, given }) =>
      (given?.loss ?? chance ?? quantiles ?? (byDraws ? second : undefined)) !== undefined,
    floor: ({ floor = 0, floorOfQuantiles = floor }) => (byDraws ? floor : floorOfQuantiles),
    loss({ truth, answer = 0, chance, quantiles, second, offer, given }) {
      if (offer && given) return given.loss ?? brierOf(asChances(given.picks, offer.options.length), offer.taken);
      if (chance !== undefined) return (chance - truth) ** 2;
      const [y, a] = [onScale(truth), onScale(answer)];
      // Two draws give Brier's score without bias, and for an amount its CRPS.
      if (byDraws && second !== undefined)
        return (Math.abs(a - y) + Math.abs(onScale(second) - y) - Math.abs(a - onScale(second))) / 2;
      if (!quantiles) return Math.abs(a - y);
      const stated = quantiles.map(onScale);
      if (!byDraws) return quantileLoss(stated, QUANTILE_LEVELS, y);
      const [low = 0, median = 0, high = 0] = stated;
      const spread = REACHES.map((reach) => median + reach * (reach < 0 ? median - low : high - median));
      return quantileLoss(spread, FLOOR_LEVELS, y);
    },
  };
}

function meanLoss(rules: readonly Rule[]): number | undefined {
  const total = (of: (rule: Rule, pair: Pair) => number): number =>
    sumBy(rules, (rule) => sumBy(answeredIn(rule.series), (pair) => pair.weight * of(rule, pair)));
  const weight = total(() => 1);
  return weight > 0 ? total((rule, pair) => rule.loss(pair)) / weight : undefined;
}

/** A skipped question costs the floor's loss on it, or the simulator's own mean loss where that is more. */
function skillOn(part: readonly Rule[]): Measure | null {
  const losses = part.map((rule) => {
    const { pairs } = rule.series;
    const usual = pairs.some(({ answer }) => answer === undefined) ? (meanLoss([rule]) ?? meanLoss(part)) : 0;
    return changed(pairs, (pair) => {
      const [{ user, weight }, floor] = [pair, rule.floor(pair)];
      const loss = pair.answer === undefined ? Math.max(floor, usual ?? 0) : rule.loss(pair);
      return { user, gain: 100 * weight * (floor - loss), floor: weight * floor };
    });
  });
  return ratioOf(joined(losses), {
    cluster: ({ user }) => user,
    top: ({ gain }) => gain,
    bottom: ({ floor }) => floor,
  });
}

/** Nothing happened, and the floor knew it. A share of its tiny loss would run to thousands, and swamp the mean. */
function isForegone(part: readonly Rule[]): boolean {
  const isConstant = ({ series: { pairs, choice } }: Rule): boolean =>
    !choice && pairs.every(({ truth }) => truth === pairs.at(0)?.truth);
  if (!part.every(isConstant)) return false;
  const excess = sumBy(part, (rule) =>
    sumBy(rule.series.pairs, (pair) => pair.weight * (rule.floor(pair) - SLIGHT_LOSS)),
  );
  return excess < 0;
}

/** Null where the floor makes next to no error, so that there is nothing to gain. */
function componentSkill(all: readonly Series[]): Measure | Lack | null {
  if (all.some(({ pairs }) => pairs.some(({ floor }) => floor === undefined))) return 'floor';
  // Flags share a scale, and are pooled so that a rare one cannot swing the score. Each amount has its own.
  const parts = [...groupBy(all.map(ruleOf), ({ series }) => (series.type === 'flag' ? 'flags' : series)).values()];
  for (const part of parts) {
    const areProper = joined(part.map(({ series, isProper }) => changed(answeredIn(series), isProper)));
    if (areProper.length === 0) return 'answers';
    const bare = areProper.filter((isProper) => !isProper).length;
    if (bare > MOST_BARE * areProper.length)
      return part[0]?.series.choice ? 'options' : part[0]?.series.type === 'flag' ? 'chances' : 'draws';
  }
  return averageOf(parts.filter((part) => !isForegone(part)).map(skillOn));
}

export function skillOf(series: readonly Series[]): Skill {
  const asked = series.filter(({ pairs }) => pairs.length > 0);
  const counted = asked.some(({ component }) => component) ? asked.filter(({ component }) => component) : asked;
  const components: Skill['components'] = new Map();
  for (const [name, own] of groupBy(counted, ({ component, key }) => component ?? key)) {
    const skill = componentSkill(own);
    if (skill) components.set(name, skill);
  }
  const measures = [...components.values()].filter((each) => typeof each !== 'string');
  return { measure: measures.length === components.size ? averageOf(measures) : null, components };
}
