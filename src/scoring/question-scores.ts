import { isAmount, isNumeric } from '../trace/taxonomy.js';
import type { ChoiceScores } from './choices/scores.js';
import type { Graded, Row } from './grade.js';
import { calibrationError, credited, METRICS, rowMean } from './metrics.js';
import { averagePrecision } from './ranking.js';
import { rounded } from './rounding.js';

/** F1, precision, recall, accuracy and `score` run from 0 to 100. A figure is null where it is undefined. */
export interface QuestionScores extends Partial<Omit<ChoiceScores, 'brier'>> {
  /** The answers scored. */
  n: number;
  unanswered: number;
  f1?: number | null;
  precision?: number | null;
  recall?: number | null;
  accuracy?: number | null;
  auc?: number | null;
  userAuc?: number | null;
  averagePrecision?: number | null;
  logLoss?: number | null;
  brier?: number | null;
  ece?: number | null;
  /** How many answers came with a probability. The others count as a probability of 0 or 1. */
  probabilities?: number;
  mae?: number | null;
  rmse?: number | null;
  score?: number | null;
  /** The rate of a yes, or the mean of a number. */
  real?: number | null;
  simulated?: number | null;
}

/** Nothing for a question with no scored answer. */
export function questionScores(question: Graded): QuestionScores | undefined {
  const { rows, unanswered } = question;
  const counts = { n: (isNumeric(question) ? rows : credited(rows)).length, unanswered: unanswered.length };
  if (counts.n === 0) return undefined;
  const metric = (name: keyof typeof METRICS): number | null =>
    rounded(METRICS[name].of(rows)?.value, METRICS[name].digits);
  if (!isNumeric(question)) return { ...counts, score: metric('score') };
  const mean = (value: (row: Row) => number): number => rowMean(rows, value)?.value ?? Number.NaN;
  const [real, simulated] = [mean((row) => row.truth), mean((row) => row.answer)];
  const means = { real: rounded(real, 4), simulated: rounded(simulated, 4) };
  if (isAmount(question)) {
    const rmse = rounded(Math.sqrt(mean(({ truth, answer }) => (answer - truth) ** 2)));
    return { ...counts, mae: metric('mae'), rmse, score: metric('score'), ...means };
  }
  return {
    ...counts,
    f1: metric('f1'),
    precision: metric('precision'),
    recall: metric('recall'),
    accuracy: metric('accuracy'),
    auc: metric('auc'),
    userAuc: metric('userAuc'),
    averagePrecision: rounded(averagePrecision(rows), 4),
    logLoss: metric('logLoss'),
    brier: metric('brier'),
    ece: rounded(calibrationError(rows), 4),
    probabilities: rows.filter(({ probability }) => probability !== undefined).length,
    ...means,
  };
}
