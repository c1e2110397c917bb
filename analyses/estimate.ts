import { groupBy, sumBy } from '../src/base/collections.js';
import { InputError } from '../src/base/errors.js';
import type { RunSettings } from '../src/runs/eval-run.js';
import { corrected, type Finding, holm, type Interval, inKeyOrder } from '../src/scoring/inference.js';
import { type Observation, type Powered, poweredMean } from '../src/scoring/powered.js';
import { rounded, roundedInterval } from '../src/scoring/rounding.js';
import type { Answers, Prediction } from '../src/tasks/target.js';
import { isRate, type Question } from '../src/trace/taxonomy.js';
import type { ForecastRow, Standing } from './experiments/forecast.js';
import { expectationOf } from './experiments/paired.js';

const DIGITS = 4;
/** Below this, after correction, the real users are said not to look like a random sample. */
const UNLIKE_P = 0.01;

/** One scene put to one user. */
export interface Occasion {
  user: string;
  weight: number;
  group?: string;
  /** The keys of its questions. */
  asked: readonly string[];
  prediction?: Prediction;
  /** What the user really did, where that is known. */
  truth?: Answers;
  /** In a rehearsal: the truth, whether or not the estimate may use it. */
  withheld?: Answers;
}

/** Of a rate (0 to 1) or a mean. */
export interface RealEstimate {
  question: string;
  group?: string;
  /** For a difference: the group that is taken from `group`. */
  less?: string;
  estimate: number;
  interval: Interval | null;
  realOnly: { value: number; interval: Interval | null };
  simulated: number;
  lambda: number;
  realUsers: number;
  /** The real users that would be as precise with no simulator. */
  worth: number | null;
  /** In a rehearsal: the figure over all the run's users. */
  everyone?: number;
}

interface Estimates {
  users: number;
  realUsers: number;
  estimates: RealEstimate[];
  /** Each other group less the first, corrected together. */
  differences: (RealEstimate & Pick<Finding, 'adjustedP' | 'outcome'>)[];
  /** The simulator tells the real users from the rest, so they may not be a random sample. */
  unlikeTheRest: boolean;
  /** Questions that the simulator left unanswered. Its mean answer stands in for them. */
  unanswered: number;
}

export interface Estimation extends Estimates {
  run: string;
  /** What the groups are, where there are any. */
  by?: string;
  synthetic: boolean;
  /** Fields of the data that give answers away. */
  notices?: string[];
  protocol: RunSettings['protocol'];
  calibrated: boolean;
  /** The run holds every truth, and most were withheld to see what a few real users would give. */
  rehearsal: boolean;
  /** For an experiment with a track record: each difference, joined with the corrected forecast. */
  record?: Standing;
  forecasts?: ForecastRow[];
}

type Seen = Observation & { group?: string; withheld?: number };

/** Real rates and means from a simulator's answers for many users and the truth for a few. */
export function estimateReal(
  occasions: readonly Occasion[],
  questions: readonly Question[],
  order?: readonly string[],
): Estimates {
  const single: Found[] = [];
  const paired: Found[] = [];
  let unanswered = 0;
  for (const { key, kind } of questions) {
    const asked = occasions.filter((occasion) => occasion.asked.includes(key));
    const byGroup = groupBy(observationsOf(asked, key), ({ group }) => group ?? '');
    const groups =
      order?.flatMap((name) => (byGroup.has(name) ? [name] : [])) ?? inKeyOrder(byGroup).map(([name]) => name);
    const find = (...names: string[]): Found[] => {
      const members = names.map((name) => byGroup.get(name) ?? []);
      const powered = poweredMean(members, isRate({ kind }));
      return powered ? [{ ...powered, shown: shown(key, members, powered) }] : [];
    };
    const found = groups.flatMap((name) => find(name));
    single.push(...found);
    // A group with no real user has no estimate, so it cannot be the one that the others are set against.
    const [base = '', ...others] = found.map(({ shown: { group = '' } }) => group);
    paired.push(...others.flatMap((name) => find(name, base)));
    if (found.length > 0)
      unanswered += asked.filter(({ prediction }) => expectationOf(prediction, key) === undefined).length;
  }
  if (single.length === 0) {
    throw new InputError('No real user has a true answer to these questions. Give the truth for some of them.');
  }
  return {
    users: new Set(occasions.map(({ user }) => user)).size,
    realUsers: new Set(occasions.flatMap(({ user, truth }) => (truth ? [user] : []))).size,
    estimates: single.map((each) => each.shown),
    differences: corrected(paired).map((each) => ({
      ...each.shown,
      adjustedP: rounded(each.adjustedP, 6),
      outcome: each.outcome,
    })),
    unlikeTheRest: holm(single.map(({ sampleP }) => sampleP)).some((p) => p !== null && p < UNLIKE_P),
    unanswered,
  };
}

type Found = Powered & { shown: RealEstimate };

function numberOf(answers: Answers | undefined, key: string): number | undefined {
  const answer = answers?.[key];
  return answer === undefined ? undefined : Number(answer);
}

/** The method holds for any prediction, so a gap is filled. Dropping it would change whose rate is estimated. */
function observationsOf(asked: readonly Occasion[], key: string): Seen[] {
  const answers = asked.flatMap(({ prediction }) => expectationOf(prediction, key) ?? []);
  const usual = sumBy(answers, Number) / (answers.length || 1);
  return asked.map(({ user, weight, group, prediction, truth, withheld }) => ({
    user,
    weight,
    group,
    simulated: expectationOf(prediction, key) ?? usual,
    real: numberOf(truth, key),
    withheld: numberOf(withheld, key),
  }));
}

function shown(question: string, groups: readonly (readonly Seen[])[], powered: Powered): RealEstimate {
  const [first = Number.NaN, second = 0] = groups.map(
    (group) =>
      sumBy(group, ({ weight, withheld = Number.NaN }) => weight * withheld) / sumBy(group, ({ weight }) => weight),
  );
  const { value, interval, realOnly, simulated, lambda, clusters, worth } = powered;
  return {
    question,
    group: groups[0]?.[0]?.group,
    less: groups[1]?.[0]?.group,
    estimate: rounded(value ?? realOnly.value, DIGITS),
    interval: roundedInterval(interval, DIGITS),
    realOnly: { value: rounded(realOnly.value, DIGITS), interval: roundedInterval(realOnly.interval, DIGITS) },
    simulated: rounded(simulated, DIGITS),
    lambda: rounded(lambda, DIGITS),
    realUsers: clusters,
    worth,
    everyone: Number.isNaN(first) ? undefined : rounded(first - second, DIGITS),
  };
}
