import { sumBy } from '../base/collections.js';
import { joined } from '../base/lists.js';
import { isChoice } from '../trace/questions/choice.js';
import { isRate } from '../trace/taxonomy.js';
import type { AnswerSet } from './answer-set.js';
import { choiceScores } from './choices/scores.js';
import { type Floor, type FloorAnswers, floorScores } from './floors.js';
import { grade, seriesOf } from './grade.js';
import { type Headline, headlineOf, wholeMeasures } from './headline.js';
import { isJudgeable, SCALES } from './judge.js';
import { judgedComponents, METRICS, metricMean } from './metrics.js';
import { type QuestionScores, questionScores } from './question-scores.js';
import { rounded } from './rounding.js';
import { type Slices, slicesOf } from './slices.js';
import { type VerdictScores, verdictScores, withheldScores } from './verdict/scores.js';

interface Judging {
  /** The components that rest on a judge. */
  components: string[];
  /** The answered messages that can be judged, and those that were. */
  due: number;
  judged: number;
  /** The mean mark on each scale, from 1 to 10. */
  marks: Record<string, number | null>;
}

/** What one set of answers scores. */
export interface AnswerScores extends Headline, Omit<VerdictScores, 'skillInterval'> {
  users: number;
  targets: number;
  questions: Record<string, QuestionScores>;
  /** Over all yes-or-no answers pooled, and the mean over their questions. */
  microF1: number | null;
  macroF1: number | null;
  judging: Judging;
  /** By component, and for `behavior`: the best simple baseline on the same questions. */
  floors: Record<string, Floor>;
  /** By simple baseline: all its scores. */
  baselines: Record<string, Record<string, number | null>>;
  slices: Slices;
}

export function answerScores(answerSet: AnswerSet, floors: FloorAnswers = {}): AnswerScores {
  const graded = grade(answerSet);
  const measures = wholeMeasures(graded);
  const binary = graded.filter(isRate);
  const questions = graded.flatMap((question) => {
    const scores = questionScores(question);
    const ranks = scores && isChoice(question) && choiceScores(question, answerSet, floors);
    return scores ? [[question.key, { ...scores, ...ranks }] as const] : [];
  });
  const judged = judgedComponents(graded);
  const { verdict, skill, skillInterval, skills } = answerSet.pickedByOutcome
    ? withheldScores()
    : verdictScores(seriesOf(graded), { nameLevels: answerSet.namesLevels });
  const headline = headlineOf(graded, measures);
  return {
    ...{ verdict, skill, skills },
    users: new Set(answerSet.cases.map(({ user }) => user)).size,
    targets: answerSet.cases.length,
    ...headline,
    intervals: { ...(skillInterval && { skill: skillInterval }), ...headline.intervals },
    questions: Object.fromEntries(questions),
    microF1: rounded(METRICS.f1.of(joined(binary.map(({ rows }) => rows)))?.value),
    macroF1: rounded(metricMean(graded, METRICS.f1)?.value),
    judging: {
      components: judged,
      ...marksOf(answerSet),
    },
    ...floorScores(answerSet, measures, floors, judged),
    slices: slicesOf(answerSet.cases, graded),
  };
}

function marksOf({ cases, predictions }: AnswerSet): Omit<Judging, 'components'> {
  const due = cases.flatMap((target) => {
    const judgeable = target.questions.filter((question) => isJudgeable(target, question));
    const prediction = judgeable.length > 0 ? predictions.get(target.id) : undefined;
    return judgeable
      .filter((question) => prediction?.answers[question.key] !== undefined)
      .map(({ key }) => ({ weight: target.weight, marks: prediction?.marks?.[key] }));
  });
  const judged = due.filter(({ marks }) => marks);
  const total = sumBy(judged, ({ weight }) => weight);
  const meanMark = (scale: string): number | null =>
    total ? rounded(sumBy(judged, ({ weight, marks }) => weight * (marks?.[scale] ?? Number.NaN)) / total) : null;
  return {
    due: due.length,
    judged: judged.length,
    marks: Object.fromEntries(SCALES.map((scale) => [scale, meanMark(scale)])),
  };
}
