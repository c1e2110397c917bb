// A table of answers has no timeline, so there an option's popularity is how often the other users took it.
import { at, remembered, sumBy } from '../../base/collections.js';
import type { Case, Prediction } from '../../tasks/target.js';
import type { Choice } from '../../trace/questions/choice.js';
import { answerOf, idsOf, picksIn } from '../../trace/questions/options.js';

export function othersPicks(question: Choice, cases: readonly Case[]): (target: Case) => number[] {
  const counts = new Map<string, { all: number; byUser: Map<string, number> }>();
  for (const { user, truth } of cases) {
    for (const id of picksIn(String(truth[question.key]))) {
      const count = remembered(counts, id, () => ({ all: 0, byUser: new Map<string, number>() }));
      count.all += 1;
      count.byUser.set(user, (count.byUser.get(user) ?? 0) + 1);
    }
  }
  return ({ user, scene }) =>
    idsOf(question, scene).map((id) => (counts.get(id)?.all ?? 0) - (counts.get(id)?.byUser.get(user) ?? 0));
}

/** Ranks each target's options by those counts. Nothing where scenes have times, since it would read later events. */
export function othersRanking(question: Choice, cases: readonly Case[]): Map<string, Prediction> | undefined {
  const { key } = question;
  const asked = cases.filter(({ truth }) => truth[key] !== undefined);
  if (asked.some(({ scene }) => scene.time !== 0 || scene.timeText)) return undefined;
  const countsOf = othersPicks(question, asked);
  return new Map(
    asked.map((target) => {
      const counts = countsOf(target);
      const total = sumBy(counts, (count) => count + 1);
      const likeliest = at(idsOf(question, target.scene), counts.indexOf(Math.max(...counts)));
      const chances = counts.map((count) => (count + 1) / total);
      return [target.id, { answers: { [key]: answerOf([likeliest]) }, chances: { [key]: chances } }];
    }),
  );
}
