// A simulator's choice beside the user's, by places among the options.
import { sumBy } from '../../base/collections.js';
import type { Case, Prediction } from '../../tasks/target.js';
import type { Choice } from '../../trace/questions/choice.js';
import { idsOf, placesOf } from '../../trace/questions/options.js';
import { asChances, brierOf, type Ranks, ranksOf } from './ranks.js';

export interface GivenChoice {
  picks: readonly number[];
  /** Brier's score of its chances, or of two draws without bias. A lone draw has none. */
  loss?: number;
  /** It stated chances, so its picks may be our draw. */
  isStated: boolean;
}

/** Undefined where the answer is missing, or names something that was not offered. */
export function choiceIn(
  question: Choice,
  { scene, truth }: Case,
  given: Prediction | undefined,
): { taken: number[]; given?: GivenChoice; ranks?(): Ranks } {
  const { key } = question;
  const ids = idsOf(question, scene);
  const read = (answer: unknown): number[] | undefined =>
    typeof answer === 'string' ? placesOf(answer, ids) : undefined;
  const [taken = [], picks, second] = [truth[key], given?.answers[key], given?.second?.[key]].map(read);
  if (!picks) return { taken };
  const stated = given?.chances?.[key];
  const chances = stated?.length === ids.length ? stated : undefined;
  const shared = (a: readonly number[], b: readonly number[]): number => sumBy(a, (place) => Number(b.includes(place)));
  const loss = chances
    ? brierOf(chances, taken)
    : second && shared(picks, second) - shared(picks, taken) - shared(second, taken) + taken.length;
  return {
    taken,
    given: { picks, loss, isStated: chances !== undefined },
    ranks: () => ranksOf(chances ?? asChances(picks, ids.length), taken),
  };
}
