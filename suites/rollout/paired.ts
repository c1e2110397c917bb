// A run's sessions, each beside the real one that it began in the place of.
import { at, remembered, sumBy } from '../../src/base/collections.js';
import { type Deeds, sessionTotals } from '../../src/scoring/survival.js';
import type { SessionPair, SessionSet } from '../../src/scoring/verdict/sessions.js';
import { isLeaving, LEAVES } from '../../src/trace/sessions.js';
import { questionsIn } from '../../src/trace/taxonomy.js';
import { activitiesIn, deedsOf, questionsAt } from './steps.js';
import type { Rollout, RolloutRun, SessionCase } from './types.js';

/** A total is compared only where each side's answer is known at this share of the steps that asked. */
const KNOWN = 0.98;

export interface PairedRun extends SessionSet {
  /** They hold no scene, which may be a long slate. `chances` are the stated ones of leaving, at each real step. */
  readonly sessions: readonly (SessionPair &
    SessionCase &
    Pick<Rollout, 'ended'> & { chances: (number | undefined)[] })[];
  /** The activities that the simulator often left unanswered. */
  readonly skipped: readonly string[];
}

const known = new WeakMap<RolloutRun, PairedRun>();

function knownShare(steps: readonly Deeds[], key: string): number {
  const asked = sumBy(steps, (deeds) => Number(deeds[key] !== undefined));
  return asked === 0 ? 1 : 1 - sumBy(steps, (deeds) => Number(deeds[key] === null)) / asked;
}

function pairedOnce({ cases, rollouts, taxonomy, settings }: RolloutRun): PairedRun {
  const questions = questionsIn(taxonomy);
  const leavings = questions.filter(isLeaving);
  const played = cases.flatMap((each) => {
    const rollout = rollouts.get(each.id);
    if (!rollout || (rollout.ended === 'failure' && rollout.steps.length === 0)) return [];
    const free = rollout.steps.map(({ scene, answers }, step) => ({
      ...deedsOf(questionsAt(scene, taxonomy), answers),
      // A log does not tell who ended a session either.
      ...(rollout.ended === 'environment' && step === rollout.steps.length - 1 && { [LEAVES]: 1 }),
    }));
    const oneStep = rollout.oneStep?.map(({ answers }) =>
      deedsOf(
        questions.filter(({ key }) => answers[key] !== undefined),
        answers,
      ),
    );
    const chances = (rollout.oneStep ?? []).map(({ probabilities = {} }) =>
      leavings.map(({ key }) => probabilities[key]).find((chance) => chance !== undefined),
    );
    return [{ ...each, ended: rollout.ended, free, oneStep, chances }];
  });
  const [real, free] = [played.flatMap((each) => each.real), played.flatMap((each) => each.free)];
  const all = activitiesIn(taxonomy);
  const skipped = all.filter(({ key }) => knownShare(free, key) < KNOWN);
  const activities = all.map((each) => ({
    ...each,
    adds: each.adds && !skipped.includes(each) && knownShare(real, each.key) >= KNOWN,
  }));

  const paths = played.map(({ weight, free }) => ({ weight, steps: free }));
  const lengths = sessionTotals(paths, settings.maxSteps);
  const totals = activities
    .filter(({ adds }) => adds)
    .map(({ key }) => ({ key, values: sessionTotals(paths, settings.maxSteps, (deeds) => deeds[key] ?? 0) }));
  const sessions = played.map((each, place) => ({
    ...each,
    length: at(lengths, place),
    totals: Object.fromEntries(totals.map(({ key, values }) => [key, at(values, place)])),
  }));
  return { sessions, activities, cap: settings.maxSteps, skipped: skipped.map(({ label }) => label) };
}

export const paired = (run: RolloutRun): PairedRun => remembered(known, run, () => pairedOnce(run));
