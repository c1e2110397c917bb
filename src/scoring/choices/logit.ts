// A conditional logit, learnt from other users' earlier choices. Skill's floor and the built-in simulator each have one.
import { at, remembered } from '../../base/collections.js';
import type { Crowd, Peers } from '../../trace/crowd.js';
import { type Event, endOf } from '../../trace/event.js';
import { chancesFrom } from '../../trace/questions/chances.js';
import type { Choice } from '../../trace/questions/choice.js';
import { idOf } from '../../trace/questions/options.js';
import { solved } from '../solved.js';
import { type Evidence, earlierOf, evidenceOf, expectedPicks } from './evidence.js';

/** One figure for each option. */
export type Feature = ArrayLike<number>;
/** It gives as many features for every scene of a question. */
export type Features = (evidence: Evidence) => Feature[];

/** How unsure each weight is at first. With nothing learnt, every option has the same chance. */
const FIRST_VARIANCE = 0.25;
/** A choice moves the weights by at most this much, since a Newton step overshoots on a surprise. */
const LONGEST_STEP = 0.5;

function sharesOf(features: readonly Feature[], weights: ArrayLike<number> | undefined, size: number): Float64Array {
  const scores = new Float64Array(size);
  for (const [index, feature] of features.entries()) {
    const weight = weights?.[index] ?? 0;
    for (let place = 0; place < size; place++) (scores[place] as number) += weight * (feature[place] as number);
  }
  const most = scores.reduce((a, b) => Math.max(a, b), -Infinity);
  const odds = scores.map((score) => Math.exp(score - most));
  const total = odds.reduce((a, b) => a + b, 0);
  return odds.map((each) => each / total);
}

function dot(a: Float64Array, b: Float64Array): number {
  let sum = 0;
  for (let place = 0; place < a.length; place++) sum += (a[place] as number) * (b[place] as number);
  return sum;
}

/** Meets each choice once, and takes a Newton step. Gives the weights after it. */
function createLogit(): (features: readonly Feature[], picks: readonly number[]) => Float64Array {
  let [weights, curvature] = [new Float64Array(0), new Float64Array(0)];
  return (features, picks) => {
    const [width, size] = [features.length, at(features, 0).length];
    if (weights.length === 0) {
      weights = new Float64Array(width);
      curvature = new Float64Array(width * width).map((_, cell) => (cell % (width + 1) ? 0 : 1 / FIRST_VARIANCE));
    }
    const shares = sharesOf(features, weights, size);
    const roots = shares.map(Math.sqrt);
    const pull = new Float64Array(width);
    // A figure that is the same for every option says nothing, and many are.
    const varying: [index: number, centred: Float64Array][] = [];
    for (const [i, feature] of features.entries()) {
      const centred = new Float64Array(feature);
      let [mean, varies] = [0, false];
      for (let place = 0; place < size; place++) {
        mean += (shares[place] as number) * (centred[place] as number);
        varies ||= centred[place] !== centred[0];
      }
      if (!varies) continue;
      for (const place of picks) (pull[i] as number) += at(centred, place) - mean;
      for (let place = 0; place < size; place++)
        centred[place] = ((centred[place] as number) - mean) * (roots[place] as number);
      varying.push([i, centred]);
      for (const [j, other] of varying) (curvature[i * width + j] as number) += picks.length * dot(centred, other);
    }
    const step = solved(curvature, pull);
    const scale = Math.min(1, LONGEST_STEP / Math.hypot(...step));
    weights = weights.map((weight, index) => weight + scale * at(step, index));
    return weights;
  };
}

/** Follows one group of peers. Targets are not asked in the order of time, so the weights after each peer are kept. */
function createLearner(question: Choice, featuresOf: Features): (peers: Peers['events']) => Float64Array | undefined {
  const learn = createLogit();
  const pasts = new Map<string, Event[]>();
  const kept: (Float64Array | undefined)[] = [];
  return (peers) => {
    while (kept.length < peers.length) {
      const { user, event, popularity } = at(peers, kept.length);
      const past = remembered(pasts, user, () => []);
      const crowd = popularity?.[question.key];
      const taken = crowd && earlierOf(question, event)?.taken.map(idOf);
      let weights = kept.at(-1);
      if (crowd && taken?.length) {
        const before = past.slice(0, past.findLastIndex((earlier) => endOf(earlier) <= event.time) + 1);
        const evidence = evidenceOf(question, event, before, crowd);
        const picks = evidence.options.flatMap((option, place) => (taken.includes(idOf(option)) ? place : []));
        weights = learn(featuresOf(evidence), picks);
      }
      past.push(event);
      kept.push(weights);
    }
    return kept[peers.length - 1];
  };
}

/** Gives the chance of each option. It rests on the evidence, and on peers' events that had ended by then. */
export function createChooser(featuresOf: Features): (evidence: Evidence, crowd: Crowd) => Promise<number[]> {
  const groups = new Map<symbol, Map<string, ReturnType<typeof createLearner>>>();
  return async (evidence, crowd) => {
    const { question, options } = evidence;
    const peers = await crowd.peers?.();
    const learners = peers && remembered(groups, peers.group, () => new Map());
    const weights =
      learners && remembered(learners, question.key, () => createLearner(question, featuresOf))(peers.events);
    return chancesFrom(sharesOf(featuresOf(evidence), weights, options.length), expectedPicks(evidence));
  };
}
