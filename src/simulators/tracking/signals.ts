import { logitOf, type Scale } from '../../trace/scale.js';
import type { Compared, Rate, Seen, Topic } from '../figures.js';

export const SIGNALS = ['recent', 'latest', 'similar', 'sized', 'hour', 'item', 'topic', 'intent'] as const;

/** Before anything is learnt of a user. Each signal is already shrunk, so none starts above 1. */
export const FIRST_WEIGHTS: readonly number[] = [0.75, 0.5, 0.75, 0.5, 0.25, 1, 0.5, 0.5];

/** In events' worth: the doubt about a user's own rate, and about an effect on an amount. */
const DOUBT = { level: 4, amount: 8 };
/** One over the variance, on the logit scale, that an effect is expected to have. */
const STIFFNESS = 2;
const SIDES = { positive: 1, neutral: 0, negative: -1, unknown: 0.25 };
const LARGEST_EFFECT = 2.5;

/** How far some events moved an outcome from the usual, shrunk toward no effect by how few they are. */
function effectOf(scale: Scale | undefined, seen: Seen | undefined, usual: number): number {
  if (!seen) return 0;
  if (scale?.isAmount) return ((scale.to(seen.mean) - scale.to(usual)) * seen.count) / (seen.count + DOUBT.amount);
  const effect = (seen.count * (seen.mean - usual)) / (seen.count * usual * (1 - usual) + STIFFNESS);
  return Math.max(-LARGEST_EFFECT, Math.min(LARGEST_EFFECT, effect));
}

const comparedEffect = (scale: Scale | undefined, seen: Compared | undefined): number =>
  seen ? effectOf(scale, seen, seen.usual) : 0;

/** A user's level for a question (a logit, or an amount on its scale), and the signals that may move it for one scene. */
export type Predictors = { level: number; signals: readonly number[] };

export function signalsOf(scale: Scale, rate: Rate, topic: Topic | undefined): Predictors {
  const { lifetime, recent, latest, crowd } = rate;
  const { isAmount } = scale;
  // The crowd's mean amount is not a typical one, so it only stands in for a user with no events.
  const priorCount = isAmount ? 0 : crowd ? DOUBT.level : 1;
  const priorMean = crowd ? crowd.mean : isAmount ? 0 : 0.5;
  const count = lifetime.count + priorCount;
  const usual = count > 0 ? (lifetime.count * lifetime.mean + priorCount * priorMean) / count : priorMean;
  // Liking a topic says nothing certain about a dislike or an amount, so those start from a smaller effect.
  const side = SIDES[scale.polarity ?? 'unknown'];
  return {
    level: isAmount ? scale.to(usual) : logitOf(usual, 1e-3),
    signals: [
      effectOf(scale, recent, lifetime.mean),
      effectOf(scale, latest, recent?.mean ?? usual),
      comparedEffect(scale, rate.similar),
      comparedEffect(scale, rate.sized),
      comparedEffect(scale, rate.hour),
      comparedEffect(scale, rate.item),
      side * comparedEffect(undefined, topic),
      side * (topic?.intent ?? 0),
    ],
  };
}

export function weighed({ level, signals }: Predictors, weights: readonly number[]): number {
  let total = level;
  for (let place = 0; place < signals.length; place++) total += (signals[place] as number) * (weights[place] ?? 0);
  return total;
}
