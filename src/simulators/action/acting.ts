// From what a simulator says to what the simulated user does.

import { remembered } from '../../base/collections.js';
import { withChoicesSettled, withoutFlags, withPicksSetAside } from '../../tasks/choices.js';
import type { Answers, Prediction, Target } from '../../tasks/target.js';
import type { Event } from '../../trace/event.js';
import type { Question } from '../../trace/taxonomy.js';
import type { Simulator, Situation } from '../types.js';
import { type Dependence, drawAction, learnDependence, toldOf } from './draw.js';
import type { Example } from './examples.js';

export const ACTIONS = ['drawn', 'own'] as const;

export interface Acting {
  seed: number;
  /** `drawn`: whatever has a chance or quantiles is drawn. `own`: only what also has no answer. */
  action: (typeof ACTIONS)[number];
  /** An open answer is the likelier one or the median, which is what the paper's scores pay for. */
  takesLikelier?: boolean;
}

/** Other users' events are learnt from again each time that they have grown by this factor. */
const GROWTH = 1.4;
/** With fewer of them than `few`, the recalled events join them. */
const EXAMPLES = { few: 200, most: 3000 };

type Place = Pick<Situation, 'target' | 'crowd' | 'repeat'> & { recall: { events: readonly Event[] } };

/** Gives the dependence that was known before a target. It rests on that target's crowd and recall alone. */
function createLearner(): (place: Place, questions: readonly Question[]) => Promise<Dependence> {
  const groups = new Map<symbol | undefined, Map<string, Dependence | Example[]>>();
  return async ({ target: { scene, user }, crowd, recall }, questions) => {
    const examplesIn = (events: readonly { user: string; event: Event }[]): Example[] =>
      events
        .filter(({ event }) => event.scenario === scene.scenario)
        .slice(-EXAMPLES.most)
        .map(({ user, event: { context, outcomes } }) => ({ user, context, outcomes }));
    const peers = await crowd.peers?.();
    const size = Math.floor(GROWTH ** Math.floor(Math.log(peers?.size ?? 0) / Math.log(GROWTH)));
    const name = JSON.stringify([size, scene.scenario, questions.map(({ key }) => key)]);
    const known = remembered(
      remembered(groups, peers?.group, () => new Map()),
      name,
      () => {
        const examples = examplesIn(peers?.events.slice(0, size) ?? []);
        return examples.length < EXAMPLES.few ? examples : learnDependence(questions, examples);
      },
    );
    if (!Array.isArray(known)) return known;
    const own = examplesIn(recall.events.map((event) => ({ user, event }))).slice(-2 * EXAMPLES.few);
    return learnDependence(questions, [...known, ...own]);
  };
}

function likelier({ answers, probabilities = {}, quantiles = {} }: Prediction): Answers {
  const flags = Object.entries(probabilities).map(([key, chance]) => [key, chance >= 0.5]);
  const amounts = Object.entries(quantiles).map(([key, [, median]]) => [key, median]);
  return { ...Object.fromEntries([...flags, ...amounts]), ...answers };
}

const inOrder = ({ questions }: Target, answers: Answers): Answers =>
  Object.fromEntries(questions.flatMap(({ key }) => (answers[key] === undefined ? [] : [[key, answers[key]]])));

/** A model's result with each answer that has a chance or quantiles moved to `own`, so that a plug-in can hand it on to be drawn. */
export function leftToDraw<Said extends Prediction>(target: Target, given: Said): Said {
  const said = withPicksSetAside(target, given);
  const isStated = ([key]: [string, unknown]): boolean =>
    (said.probabilities?.[key] ?? said.quantiles?.[key]) !== undefined;
  const entries = Object.entries(said.answers);
  const own = { ...Object.fromEntries(entries.filter(isStated)), ...said.own };
  const answers = Object.fromEntries(entries.filter((entry) => !isStated(entry)));
  return Object.keys(own).length > 0 ? { ...said, answers, own } : said;
}

/** Gives what completes a prediction with an action. Answers that a draw replaces are kept as `own`. */
export function createActor({
  seed,
  action,
  takesLikelier,
}: Acting): <Said extends Prediction>(said: Said, place: Place) => Promise<Said> {
  const dependenceAt = createLearner();
  return async (given, place) => {
    const { target, repeat } = place;
    const said = withChoicesSettled(
      target,
      action === 'drawn' ? withPicksSetAside(target, given) : given,
      seed,
      repeat,
    );
    const { answers, probabilities, quantiles } = said;
    // A choice among actions has drawn its own yes-or-no answers.
    const mayGo = (key: string): boolean =>
      action === 'drawn' && withoutFlags(target.questions).some((each) => each.key === key);
    const isOpen = (key: string): boolean =>
      (probabilities?.[key] ?? quantiles?.[key]) !== undefined && (answers[key] === undefined || mayGo(key));
    const questions = toldOf(target, said);
    if (!questions.some(({ key }) => isOpen(key))) return said;
    if (action === 'own' && takesLikelier) return { ...said, answers: inOrder(target, likelier(said)) };

    const standing = Object.fromEntries(Object.entries(answers).filter(([key]) => !isOpen(key)));
    const dependence = await dependenceAt(place, questions);
    const drawn = drawAction(dependence, target, { ...said, answers: standing }, { seed, repeat });
    const own = { ...inOrder({ ...target, questions }, given.answers), ...said.own };
    const isReplaced = Object.keys(own).some(isOpen);
    return { ...said, answers: inOrder(target, drawn), ...(isReplaced && { own }) };
  };
}

export function acting(simulator: Simulator, how: Acting): Simulator {
  const act = createActor(how);
  const { inTurn, crossesUsers, wholePast, batch } = simulator;
  return {
    ...{ inTurn, crossesUsers, wholePast, batch },
    answer: async (situation) => act(await simulator.answer(situation), situation),
    leave: (person) => simulator.leave?.(person),
    close: () => simulator.close?.(),
  };
}
