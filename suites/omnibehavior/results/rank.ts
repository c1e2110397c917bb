import type { z } from 'zod';
import { agreementOf, type Ranking, withFaults } from '../../../analyses/rank.js';
import { InputError } from '../../../src/base/errors.js';
import { Feedback } from '../../../src/base/feedback.js';
import { Count, Flag, optional, Text } from '../../../src/base/options.js';
import { type Graded, grade, gradeFloors, type Row } from '../../../src/scoring/grade.js';
import { coverageOf } from '../../../src/scoring/headline.js';
import { leakWarningsOf } from '../../../src/store/shown-leaks.js';
import { isRate } from '../../../src/trace/taxonomy.js';
import { loadAnswers } from '../../answers.js';
import { groupsOf, measurable } from './groups.js';

export const RankOptions = optional({
  ...Feedback.shape,
  /** `item` (the default), `scenario`, or a column. */
  by: Text,
  question: Text,
  /** A group needs this many users; 5 unless given. */
  minUsers: Count,
  /** The run's dataset, for a column that was hidden from the simulator. */
  data: Text,
  /** Uses the raw answers of a calibrated run. */
  raw: Flag,
});
export type RankOptions = z.infer<typeof RankOptions>;

/** How well a run's order of items, or of any column's values, agrees with the real order. */
export async function rank(folder: string, options: RankOptions = {}): Promise<Ranking> {
  const { by = 'item', minUsers = 5 } = options;
  const run = loadAnswers(folder);
  const chosen = measurable(run.questions, options.question);
  const groupOf = await groupsOf(run, by, options);
  const calibrated = options.raw ? undefined : run.calibrated;
  const answerSet = { questions: chosen, cases: run.cases, predictions: calibrated ?? run.predictions };
  const baselines = gradeFloors(answerSet, run.floors);
  const rowsOf = (all: readonly Graded[], key: string): Row[] => [
    ...(all.find((question) => question.key === key)?.rows ?? []),
  ];
  const graded = grade(answerSet);
  const questions = graded.flatMap(({ key, kind, rows }) => {
    const floors = Object.fromEntries(baselines.map(([name, theirs]) => [name, rowsOf(theirs, key)]));
    return agreementOf(key, [...rows], { groupOf, minUsers, isRate: isRate({ kind }), floors }) ?? [];
  });
  if (questions.length === 0) {
    throw new InputError(
      `No question has two values of ${by} with answers from ${minUsers} users each. Lower --min-users, rank by another column, or run with --targets all.`,
    );
  }
  const coverage = coverageOf(graded.filter(({ key }) => questions.some(({ question }) => question === key)));
  return {
    run: run.name,
    by,
    synthetic: run.settings.data.synthetic,
    notices: leakWarningsOf(run),
    calibrated: !!calibrated,
    minUsers,
    coverage,
    questions: withFaults(questions),
  };
}
