// One draw of a whole action, from a chance for each yes-or-no question and quantiles for each amount.
import { at } from '../../base/collections.js';
import { type Random, seeded } from '../../base/random.js';
import type { Answers, Prediction, Target } from '../../tasks/target.js';
import type { Answer } from '../../trace/questions/kind.js';
import { isAmount, isNumeric, isRate, type Question } from '../../trace/taxonomy.js';
import { normal, rankOf } from '../normal.js';
import { type AmountModel, learnAmount } from './amounts.js';
import { closest, type Example, grouped, linkOf, surprisesIn } from './examples.js';
import { drawFlags, type FlagModel, learnFlags } from './flags.js';
import { type AmountDraw, drawAmount } from './stretch.js';

/** How some questions' answers go together in real events. It says nothing of how likely any one of them is. */
export interface Dependence {
  flags: readonly FlagModel[];
  /** `link` names the earlier amount that each goes with most, and their correlation as normal scores. */
  amounts: readonly (AmountModel & { link?: { place: number; correlation: number } })[];
}

export function learnDependence(questions: readonly Question[], all: readonly Example[]): Dependence {
  const whole = all.filter(({ outcomes }) => questions.every(({ key }) => outcomes[key] !== undefined));
  const examples = grouped(whole, questions);
  const flags = learnFlags(questions.filter(isRate), examples);
  const ordered = flags.flatMap(({ key }) => questions.filter((question) => question.key === key));
  const learnt = questions.filter(isAmount).map((question) => learnAmount(question, ordered, examples));
  const surprises = learnt.map(({ ranks }) => surprisesIn(examples, ranks));
  const amounts = learnt.map(({ model }, own) => {
    const [place] = closest(surprises.slice(0, own), at(surprises, own), 1);
    if (place === undefined) return model;
    const ofRanks = linkOf(at(surprises, place), at(surprises, own)).correlation;
    return { ...model, link: { place, correlation: Math.max(-1, Math.min(1, 2 * Math.sin((Math.PI * ofRanks) / 6))) } };
  });
  return { flags, amounts };
}

/** The yes-or-no questions and amounts of which a prediction says anything. */
export function toldOf({ questions }: Target, { answers, probabilities, quantiles }: Prediction): Question[] {
  return questions.filter(
    (question) =>
      isNumeric(question) &&
      (answers[question.key] ?? probabilities?.[question.key] ?? quantiles?.[question.key]) !== undefined,
  );
}

interface Lots {
  seed: number;
  repeat: number;
  /** Where an amount comes from, if not from its quantiles. */
  lend?(model: AmountModel, draw: AmountDraw): number;
}

/**
 * Fills in the answers that `stated` leaves open. A question's random numbers rest on the seed, the target's id, its
 * key and the repeat alone, so two runs or arms that share those differ only as far as what they state.
 */
export function drawAction(
  { flags, amounts }: Dependence,
  { id, scene }: Pick<Target, 'id' | 'scene'>,
  stated: Prediction,
  { seed, repeat, lend }: Lots,
): Answers {
  const randomOf = (key: string): Random => seeded('action', seed, id, key, repeat);
  const statements = flags.map(({ key }) => {
    const answer = stated.answers[key] as boolean | undefined;
    return { answer, chance: stated.probabilities?.[key] ?? Number(answer), luck: randomOf(key)() };
  });
  const { pattern, shares } = drawFlags(
    flags,
    statements,
    amounts.flatMap(({ parents }) => parents),
  );
  const drawn: [string, Answer][] = flags.map(({ key }, place) => [key, pattern[place] === '1']);

  const scores: number[] = [];
  for (const model of amounts) {
    const { key } = model.question;
    const random = randomOf(key);
    const { place = 0, correlation = 0 } = model.link ?? {};
    const score = correlation * (scores[place] ?? 0) + Math.sqrt(1 - correlation ** 2) * normal(random);
    scores.push(score);
    const quantiles = stated.quantiles?.[key];
    if (stated.answers[key] !== undefined || !quantiles) continue;
    const draw = { context: scene.context, pattern, shares, rank: rankOf(score), random };
    drawn.push([key, lend?.(model, draw) ?? drawAmount(model, quantiles, draw)]);
  }
  return { ...stated.answers, ...Object.fromEntries(drawn) };
}
