import { groupBy, sumBy } from '../../base/collections.js';
import { asChances, brierOf } from '../choices/ranks.js';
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

const isProper = ({ chance, second, given }: Pair): boolean =>
  given?.loss !== undefined || chance !== undefined || second !== undefined;

/** Brier's score of a stated chance. Two draws give the same without bias, and for an amount its CRPS. */
function lossOf(series: Series, { truth, answer = 0, chance, second = answer, offer, given }: Pair): number {
  if (offer && given) return given.loss ?? brierOf(asChances(given.picks, offer.options.length), offer.taken);
  if (chance !== undefined) return (chance - truth) ** 2;
  const [y, a, b] = [scaled(series, truth), scaled(series, answer), scaled(series, second)];
  return (Math.abs(a - y) + Math.abs(b - y) - Math.abs(a - b)) / 2;
}

const answeredIn = ({ pairs }: Series): Pair[] => pairs.filter(({ answer }) => answer !== undefined);

function meanLoss(some: readonly Series[]): number | undefined {
  const weight = sumBy(some.flatMap(answeredIn), (pair) => pair.weight);
  const loss = sumBy(some, (series) => sumBy(answeredIn(series), (pair) => pair.weight * lossOf(series, pair)));
  return weight > 0 ? loss / weight : undefined;
}

/** A skipped question costs the floor's loss on it, or the simulator's own mean loss where that is more. */
function skillOn(part: readonly Series[]): Measure | null {
  const losses = part.flatMap((series) => {
    const usual = series.pairs.some(({ answer }) => answer === undefined) ? (meanLoss([series]) ?? meanLoss(part)) : 0;
    return series.pairs.map((pair) => {
      const { user, weight, floor = 0 } = pair;
      const loss = pair.answer === undefined ? Math.max(floor, usual ?? 0) : lossOf(series, pair);
      return { user, gain: 100 * weight * (floor - loss), floor: weight * floor };
    });
  });
  return ratioOf(losses, { cluster: ({ user }) => user, top: ({ gain }) => gain, bottom: ({ floor }) => floor });
}

/** Null where the floor makes no error, so that there is nothing to gain. */
function componentSkill(all: readonly Series[]): Measure | Lack | null {
  if (all.some(({ pairs }) => pairs.some(({ floor }) => floor === undefined))) return 'floor';
  // Flags share a scale, and are pooled so that a rare one cannot swing the score. Each amount has its own.
  const parts = [...groupBy(all, (series) => (series.type === 'flag' ? 'flags' : series)).values()];
  for (const part of parts) {
    const answered = part.flatMap(answeredIn);
    if (answered.length === 0) return 'answers';
    const bare = answered.filter((pair) => !isProper(pair)).length;
    if (bare > MOST_BARE * answered.length)
      return part[0]?.choice ? 'options' : part[0]?.type === 'flag' ? 'chances' : 'draws';
  }
  return averageOf(parts.map(skillOn));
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
