// The simple baselines' choices: a guess, the crowd's favourites, and the user's own.
import { sumBy } from '../../base/collections.js';
import { type Evidence, evidenceOf, expectedPicks } from '../../scoring/choices/evidence.js';
import type { Target } from '../../tasks/target.js';
import type { Crowd } from '../../trace/crowd.js';
import type { Event } from '../../trace/event.js';
import { popularityOf } from '../../trace/popularity.js';
import { allowed, chancesFrom } from '../../trace/questions/chances.js';
import { ownChoices } from '../../trace/questions/choice.js';

function popularShares({ crowd }: Evidence): number[] {
  const weights = Array.from(crowd.taken, (taken) => taken + 0.5);
  const total = sumBy(weights, Number);
  return weights.map((weight) => weight / total);
}

const evenly = ({ question, options }: Evidence, picks: number): number[] =>
  chancesFrom(
    options.map(() => 1),
    allowed(question, picks),
  );

export const CHOICE_RULES = {
  never: (evidence) => evenly(evidence, 0),
  always: (evidence) => evenly(evidence, evidence.options.length),
  population: (evidence) => chancesFrom(popularShares(evidence), expectedPicks({ ...evidence, own: [] })),
  // The crowd counts as one choice more, and so orders what the user has never taken.
  'user-rate': (evidence) =>
    chancesFrom(
      popularShares(evidence).map((share, place) => share + (evidence.counts[place] ?? 0)),
      expectedPicks(evidence),
    ),
  'repeat-last'(evidence) {
    const newest = evidence.ages.reduce((a, b) => Math.min(a, b), Infinity);
    return chancesFrom(
      evidence.ages.map((age) => Number(age === newest)),
      expectedPicks(evidence),
    );
  },
} as const satisfies Record<string, (evidence: Evidence) => number[]>;

export async function choiceEvidence(
  target: Target,
  past: readonly Event[],
  crowd: Crowd,
  recent = false,
): Promise<Evidence[]> {
  const all: Evidence[] = [];
  for (const question of ownChoices(target))
    all.push(evidenceOf(question, target.scene, past, await popularityOf(question, target.scene, crowd, recent)));
  return all;
}
