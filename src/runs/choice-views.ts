import { choiceIn } from '../scoring/choices/given.js';
import type { Database } from '../store/database.js';
import { createTable } from '../store/views.js';
import { isChoice } from '../trace/questions/choice.js';
import { idsOf } from '../trace/questions/options.js';
import type { EvalRun } from './eval-run.js';

const CHOICES = {
  ...{ target_id: 'VARCHAR', user_id: 'VARCHAR', question: 'VARCHAR', weight: 'DOUBLE' },
  ...{ options: 'VARCHAR[]', taken: 'VARCHAR[]', picked: 'VARCHAR[]', chances: 'DOUBLE[]' },
  ...{ top1: 'DOUBLE', mrr: 'DOUBLE', ndcg: 'DOUBLE', brier: 'DOUBLE' },
};

function* choiceRows({ cases, predictions }: EvalRun): Iterable<object> {
  for (const target of cases) {
    const { id, user, weight, scene, questions, truth } = target;
    for (const question of questions.filter(isChoice)) {
      const { key } = question;
      const [options, prediction] = [idsOf(question, scene), predictions.get(id)];
      const { taken, given, ranks } = choiceIn(question, target, prediction);
      const named = (places: readonly number[]): unknown[] => places.map((place) => options[place]);
      const isKnown = truth[key] !== undefined;
      yield {
        ...{ target_id: id, user_id: user, question: key, weight, options, chances: prediction?.chances?.[key] },
        picked: given && named(given.picks),
        ...(isKnown && { taken: named(taken), ...ranks?.() }),
      };
    }
  }
}

/** Makes a row for each choice of a run's first repeat, and one for each of its options. Gives their names. */
export async function createChoiceViews(db: Database, run: EvalRun): Promise<string[]> {
  if (!run.questions.some(isChoice)) return [];
  await createTable(db, 'choices', CHOICES, choiceRows(run));
  await db.run(`
    CREATE VIEW options AS
    SELECT target_id, user_id, question, weight, position, options[position] AS option,
      list_contains(taken, option) AS taken, list_contains(picked, option) AS picked, chances[position] AS chance
    FROM (SELECT *, unnest(range(1, len(options) + 1)) AS position FROM choices)`);
  return ['choices', 'options'];
}
