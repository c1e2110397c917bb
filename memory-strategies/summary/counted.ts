import { remembered } from '../../src/base/collections.js';
import type { Figure } from '../../src/simulators/figures.js';
import { createHabits } from '../../src/simulators/habits.js';
import type { Tools } from '../../src/simulators/types.js';
import { categoriesOf, isEngaged } from '../../src/trace/content.js';
import { type Question, scenarioOf } from '../../src/trace/taxonomy.js';
import type { Condenser } from './condensed.js';

const MOST_INTERESTS = 8;

/** With no model to write one, a summary is the past's rates and its leading interests. */
export function countedSummary({ taxonomy, size }: Tools, length: number): Condenser {
  const habits = createHabits(taxonomy);
  const interests = new Map<string, { count: number; engaged: number }>();
  let seen = 0;

  const ratesOf = (questions: readonly Question[]): Figure[] =>
    questions.flatMap((question) => {
      const { count = 0, sum = 0 } = habits.of(question) ?? {};
      return count > 0 ? [{ kind: 'rate', scope: 'lifetime', question: question.key, count, mean: sum / count }] : [];
    });

  return (past, target, room) => {
    habits.catchUp(past);
    for (const event of past.slice(seen)) {
      const scenario = scenarioOf(taxonomy, event.scenario);
      const engaged = Number(isEngaged(event, scenario));
      for (const term of new Set(categoriesOf(event, scenario))) {
        const tally = remembered(interests, term, () => ({ count: 0, engaged: 0 }));
        tally.count += 1;
        tally.engaged += engaged;
      }
    }
    seen = past.length;
    const leading = [...interests]
      .filter(([, { engaged }]) => engaged > 0)
      .sort(([, a], [, b]) => b.engaged - a.engaged)
      .slice(0, MOST_INTERESTS)
      .map(([term, tally]): Figure => ({ kind: 'interest', scope: 'lifetime', term, ...tally }));
    const elsewhere = taxonomy.scenarios
      .filter(({ key }) => key !== target.scene.scenario)
      .flatMap(({ questions }) => questions);
    let tokens = 0;
    const figures = [...ratesOf(target.questions), ...leading, ...ratesOf(elsewhere)].filter((figure) => {
      if (tokens + size(figure) > Math.min(length, room)) return false;
      tokens += size(figure);
      return true;
    });
    return { figures, tokens };
  };
}
