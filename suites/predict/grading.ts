import type { Grading } from '../../engine/grading.js';
import { at, groupBy } from '../../src/base/collections.js';
import { choose } from '../../src/base/errors.js';
import type { EvalRun } from '../../src/runs/eval-run.js';
import type { Graded } from '../../src/scoring/grade.js';
import type { Metric } from '../../src/scoring/metric.js';
import { markColumn } from '../../src/scoring/metric.js';
import { rowMean } from '../../src/scoring/metrics.js';
import { sceneNameOf } from '../../src/tasks/new-scenes.js';
import { isNumeric, isRate } from '../../src/trace/taxonomy.js';
import { evalGrading } from '../omnibehavior/grading.js';

/** A column for each question of each scene: the chance of a yes in points, or the amount. */
function expectations({ cases }: EvalRun, predictions: EvalRun['predictions']): Graded[] {
  return [...groupBy(cases, sceneNameOf)].flatMap(([scene, own]) =>
    at(own, 0)
      .questions.filter(isNumeric)
      .map((question) => {
        const { key } = question;
        const marks = own.map(({ id, user }) => {
          const { answers, probabilities } = predictions.get(id) ?? {};
          const answer = answers?.[key];
          const mark = answer === undefined ? undefined : (probabilities?.[key] ?? Number(answer));
          return { id, cluster: user, mark: mark !== undefined && isRate(question) ? 100 * mark : mark };
        });
        return { ...markColumn(`${key} in ${scene}`, marks, false), kind: question.kind, component: key };
      }),
  );
}

/** The mean of the columns that pass a test. A forecast has no right value. */
function expected(name: string, counts: (column: Graded) => boolean): Metric {
  const of: Metric['of'] = (graded) => {
    const columns = graded.filter(counts);
    const rows = columns.flatMap((column) => [...column.rows]);
    return rowMean(rows, ({ answer }) => answer, columns.some(isRate) ? 100 : undefined);
  };
  return { name, of, better: 'neither', digits: 2 };
}

/** For each question, the mean of its columns. `what` leads each label. */
export function meansByQuestion(what: string): Grading<EvalRun>['metrics'] {
  return (graded, question) => {
    const keys = [...new Set(graded.flatMap(({ component }) => component ?? []))];
    if (question !== undefined) choose('--question', question, Object.fromEntries(keys.map((key) => [key, key])));
    return keys.map((key) => ({
      ...expected(key, ({ component }) => component === key),
      ...{ label: `${what} ${key}`, question: key, listed: true, ranks: key === question },
    }));
  };
}

export const forecastGrading: Grading<EvalRun> = {
  nouns: evalGrading.nouns,
  factsOf: (run) => ({ ...evalGrading.factsOf(run), protocol: `scenes ${run.settings.scenes}` }),
  unlike: (first, second) =>
    `${first.name} and ${second.name} were given different scenes. Run both with one --scenes file.`,
  raw: (run) => ({ graded: expectations(run, run.predictions), repeats: run.repeats }),
  calibrated: ({ calibrated, ...run }) =>
    calibrated && { graded: expectations(run, calibrated), repeats: [calibrated] },
  metrics: meansByQuestion('expected'),
  checked: (graded) => graded.flatMap(({ key, extra }) => (extra ? [] : expected(key, (column) => column.key === key))),
  describe: (runs) => ({
    subject: `new scenes for ${at(runs, 0).settings.data.name}`,
    notices: [
      'New scenes have no truth, so this shows how the forecasts differ, and not which is right. Rates are in percent.',
    ],
  }),
};
