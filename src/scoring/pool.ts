// Several repeats of one target, as one prediction.
import { mean, median } from 'simple-statistics';
import { at, groupBy } from '../base/collections.js';
import { type Answer, type Quantiles, quantilesBy } from '../trace/questions/kind.js';
import { amountOf, toScale } from '../trace/scale.js';
import { isAmount, isRate, type Question } from '../trace/taxonomy.js';
import type { Marked, Marks } from './answer-set.js';

export const POOLS = ['vote', 'share'] as const;
export type Pool = (typeof POOLS)[number];

/** The commonest answer. A tie goes to the earliest, so a funnel that each repeat keeps is kept. */
function commonest(answers: readonly Answer[]): Answer {
  const groups = [...groupBy(answers, (answer) => answer).values()];
  return at(
    groups.reduce((most, next) => (next.length > most.length ? next : most)),
    0,
  );
}

/** The kth of n draws lies on average at the level k / (n + 1). */
function quantilesAmong(draws: readonly number[]): Quantiles {
  const sorted = draws.toSorted((a, b) => a - b);
  return quantilesBy((level) => {
    const place = Math.min(sorted.length - 1, Math.max(0, level * (sorted.length + 1) - 1));
    const [below, above] = [at(sorted, Math.floor(place)), at(sorted, Math.ceil(place))];
    return below + (place % 1) * (above - below);
  });
}

const ownAnswer = ({ own, answers }: Marked, key: string): Answer | undefined => own?.[key] ?? answers[key];

function pooledChance(key: string, repeats: readonly Marked[], pool: Pool): number | undefined {
  const chances = repeats.flatMap(
    (each) => each.probabilities?.[key] ?? (pool === 'share' ? Number(ownAnswer(each, key)) : []),
  );
  return chances.length > 0 ? Number(mean(chances).toPrecision(6)) : undefined;
}

function pooledQuantiles(question: Question, repeats: readonly Marked[], pool: Pool): Quantiles | undefined {
  const stated = repeats.map(({ quantiles }) => quantiles?.[question.key]).filter((each) => each !== undefined);
  if (stated.length > 0)
    return quantilesBy((_, place) =>
      amountOf(question, mean(stated.map((each) => toScale(question, at(each, place))))),
    );
  if (pool === 'vote') return undefined;
  const among = quantilesAmong(repeats.map((each) => toScale(question, Number(ownAnswer(each, question.key)))));
  return quantilesBy((_, place) => amountOf(question, at(among, place)));
}

/**
 * Stated chances and quantiles are averaged. Under `vote`, the action is the commonest own answer, or the median. Under
 * `share`, bare answers give a chance or quantiles too, and the action is the first repeat's, which is a draw from them.
 */
export function pooled(questions: readonly Question[], all: readonly Marked[], pool: Pool): Marked {
  const answers: Record<string, Answer> = {};
  const own: Record<string, Answer> = {};
  const probabilities: Record<string, number> = {};
  const quantiles: Record<string, Quantiles> = {};
  const chances: Record<string, number[]> = {};
  const marks: Record<string, Marks> = {};
  for (const question of questions) {
    const { key } = question;
    const repeats = all.filter((each) => each.answers[key] !== undefined);
    const [first] = repeats;
    if (!first) continue;
    const votes = repeats.flatMap((each) => ownAnswer(each, key) ?? []);
    const voted = isAmount(question) ? median(votes.map(Number)) : commonest(votes);
    answers[key] = pool === 'vote' ? voted : (first.answers[key] as Answer);
    if (pool === 'share' && first.own?.[key] !== undefined) own[key] = first.own[key];

    const chance = isRate(question) ? pooledChance(key, repeats, pool) : undefined;
    if (chance !== undefined) probabilities[key] = chance;
    const spread = isAmount(question) ? pooledQuantiles(question, repeats, pool) : undefined;
    if (spread) quantiles[key] = spread;
    const lists = repeats.map((each) => each.chances?.[key]).filter((list) => list !== undefined);
    if (lists[0]) chances[key] = lists[0].map((_, option) => mean(lists.map((list) => at(list, option))));
    const given = repeats.find((each) => each.answers[key] === answers[key])?.marks?.[key];
    if (given) marks[key] = given;
  }
  const parts = Object.entries({ probabilities, quantiles, chances, own, marks }).filter(
    ([, part]) => Object.keys(part).length > 0,
  );
  return { answers, ...Object.fromEntries(parts) };
}
