import { at } from '../base/collections.js';
import type { Prediction } from '../tasks/target.js';
import type { AnswerSet } from './answer-set.js';
import { gradeFloors } from './grade.js';
import { corrected, type Finding, type Interval } from './inference.js';
import { contrast, type Measure, settled } from './measure.js';
import { headlineMeasures } from './metrics.js';
import { rounded, roundedInterval } from './rounding.js';

/** By simple baseline: its answers, by target id. */
export type FloorAnswers = Readonly<Record<string, ReadonlyMap<string, Prediction>>>;

/** The best simple baseline on one score, and how the simulator stands against it. */
export interface Floor {
  baseline: string;
  score: number;
  /** The simulator's score less the baseline's, with its paired interval. */
  difference: number;
  interval: Interval | null;
  adjustedP: number | null;
  outcome: Finding['outcome'];
}

export function floorScores(
  answerSet: AnswerSet,
  measures: ReadonlyMap<string, Measure | null>,
  answers: FloorAnswers,
  judged: readonly string[],
): { floors: Record<string, Floor>; baselines: Record<string, Record<string, number | null>> } {
  const baselines = gradeFloors(answerSet, answers).map(([baseline, graded]) => ({
    baseline,
    measures: new Map([...headlineMeasures(graded)].map(([name, measure]) => [name, settled(measure)])),
  }));
  const contests = [...measures].flatMap(([name, own]) => {
    const rivals = baselines.flatMap(({ baseline, measures: theirs }) => {
      const measure = theirs.get(name);
      return measure ? [{ baseline, measure }] : [];
    });
    // A baseline is never judged, so such a score of its own would be the mean of fewer questions.
    const needsJudge = name === 'overall' ? judged.length > 0 : judged.includes(name);
    if (!own || rivals.length === 0 || needsJudge) return [];
    const { baseline, measure } = rivals.reduce((best, next) =>
      next.measure.value > best.measure.value ? next : best,
    );
    return [{ name, baseline, score: measure.value, ...contrast(own, measure) }];
  });
  // Each mean is a single test named beforehand. The components are a family, and are corrected together.
  const isMean = ({ name }: { name: string }): boolean => name === 'behavior' || name === 'overall';
  const findings = [
    ...corrected(contests.filter((contest) => !isMean(contest))),
    ...contests.filter(isMean).map((contest) => at(corrected([contest]), 0)),
  ];
  const floors = findings.map(({ name, baseline, score, value, interval, adjustedP, outcome }) => [
    name,
    {
      baseline,
      score: rounded(score),
      difference: rounded(value ?? 0),
      interval: roundedInterval(interval),
      adjustedP: rounded(adjustedP, 6),
      outcome,
    } satisfies Floor,
  ]);
  const scores = baselines.map(({ baseline, measures: theirs }) => [
    baseline,
    Object.fromEntries([...theirs].map(([name, measure]) => [name, rounded(measure?.value)])),
  ]);
  return { floors: Object.fromEntries(floors), baselines: Object.fromEntries(scores) };
}
