import { mean, quantile } from 'simple-statistics';
import { groupBy, remembered, sumBy } from '../../base/collections.js';
import { type Dependence, learnDependence } from '../../simulators/action/draw.js';
import type { Example as RealEvent } from '../../simulators/action/examples.js';
import type { Case, Prediction } from '../../tasks/target.js';
import type { Tallies, Tally } from '../../trace/crowd.js';
import { logistic, toScale } from '../../trace/scale.js';
import { isAmount, isNumeric, isRate, type Question } from '../../trace/taxonomy.js';
import {
  type Correction,
  combined,
  type Decision,
  type Fitted,
  type Frame,
  predictorsOf,
  signalOf,
} from './correction.js';
import type { Donor } from './donors.js';
import type { CalibrationInputs } from './inputs.js';
import { bestThreshold, fitSlopes, matchingShift, type Row } from './regression.js';

/** An event of the history period, with the simulator's answer to it. */
interface Example {
  case: Case;
  prediction: Prediction;
  inputs: CalibrationInputs;
}

/** All of it comes from history periods. */
interface Evidence {
  training: readonly Example[];
  /** Each user's whole history. */
  histories: readonly Tallies[];
  /** Fits as if the simulator always gave one answer, so that its slopes are 0. */
  isConstant?: boolean;
}

/** How firmly a question's slopes are held to those of all the questions together, and those to 0. */
const STIFFNESS = { question: 4, all: 1 };
/** In events' worth: the doubt about a user's mean where the users cannot tell it, and about the simulator's usual answer. */
const DOUBT = { level: 5, usual: 10 };
const FEWEST_USERS_FOR_SPREAD = 5;
const ERROR_QUANTILES = 41;

const exampleOf = ({ user, scene, truth }: Case): RealEvent => ({
  user,
  context: scene.context,
  outcomes: Object.fromEntries(Object.entries(truth).map(([key, value]) => [key, Number(value)])),
});

/** The population's mean, and how far to shrink toward it: less where users truly differ (a beta-binomial, by moments). */
function priorOf(question: Question, histories: readonly Tally[]): Pick<Correction, 'population' | 'doubt'> {
  const count = sumBy(histories, (history) => history.count);
  const sum = sumBy(histories, (history) => history.sum);
  if (isAmount(question)) return { population: sum / count, doubt: DOUBT.level };
  const pooled = (sum + 0.5) / (count + 1);
  const spare = count - sumBy(histories, (history) => history.count ** 2) / count - (histories.length - 1);
  if (histories.length < FEWEST_USERS_FOR_SPREAD || spare <= 0) return { population: pooled, doubt: DOUBT.level };
  const scatter =
    sumBy(histories, (history) => history.count * (history.sum / history.count - pooled) ** 2) /
    (pooled * (1 - pooled));
  const likeness = (scatter - (histories.length - 1)) / spare;
  const doubt = 1 / Math.min(0.5, Math.max(0.002, likeness)) - 1;
  // Weighted so, the shrunk levels keep the history's total.
  const trust = (history: Tally): number => history.count / (history.count + doubt);
  const population =
    (sumBy(histories, (history) => (trust(history) * history.sum) / history.count) + pooled) /
    (sumBy(histories, trust) + 1);
  return { population, doubt };
}

interface Prepared {
  question: Question;
  frame: Frame;
  rows: (Row & Omit<Donor, 'expected'> & { weight: number })[];
}

function prepare(question: Question, { training, histories, isConstant }: Evidence): Prepared[] {
  const own = histories.flatMap((tallies) => tallies[question.key] ?? []);
  const answered = training.flatMap(({ case: each, prediction, inputs }) => {
    const { weight, truth } = each;
    const signal = signalOf(question, prediction);
    const outcome = truth[question.key];
    return signal === undefined || outcome === undefined
      ? []
      : [
          {
            ...exampleOf(each),
            weight,
            signal: isConstant ? 0 : signal,
            inputs,
            amount: Number(outcome),
            outcome: toScale(question, Number(outcome)),
          },
        ];
  });
  if (own.length === 0 || answered.length === 0) return [];
  const usual = mean(answered.map(({ signal }) => signal));
  const byUser = [...groupBy(answered, ({ user }) => user)].map(
    ([user, rows]) =>
      [user, (sumBy(rows, ({ signal }) => signal) + DOUBT.usual * usual) / (rows.length + DOUBT.usual)] as const,
  );
  const frame = { ...priorOf(question, own), usual, usualByUser: Object.fromEntries(byUser) };
  const rows = answered.map((row) => ({ ...row, ...predictorsOf(question, frame, row) }));
  return [{ question, frame, rows }];
}

function yesNoCorrection({ frame, rows }: Prepared, sharedSlopes: readonly number[]): Correction {
  const [simulatorSlope = 0, baselineSlope = 0] = fitSlopes(rows, 'logistic', sharedSlopes, STIFFNESS.question);
  const slopes = { simulatorSlope, baselineSlope };
  const logits = rows.map((row) => ({ logit: combined(row, { ...slopes, shift: 0 }), weight: row.weight }));
  // The levels rest on every history event, so they pin the rate far better than these few outcomes could.
  const shift = matchingShift(
    logits,
    sumBy(rows, ({ level, weight }) => weight * logistic(level)),
  );
  const threshold = bestThreshold(logits.map(({ logit, weight }) => ({ chance: logistic(logit + shift), weight })));
  return { answers: rows.length, ...frame, ...slopes, shift, threshold };
}

function numberCorrection({ frame, rows }: Prepared): Correction {
  const spread = Math.sqrt(mean(rows.map(({ outcome, level }) => (outcome - level) ** 2))) || 1;
  const standard = rows.map((row) => ({
    level: 0,
    signals: row.signals.map((signal) => signal / spread),
    outcome: (row.outcome - row.level) / spread,
  }));
  const [simulatorSlope = 0, baselineSlope = 0] = fitSlopes(standard, 'linear', [0, 0], STIFFNESS.question);
  const slopes = { simulatorSlope, baselineSlope, shift: 0 };
  const left = rows.map((row) => row.outcome - combined(row, slopes));
  const errors = Array.from({ length: ERROR_QUANTILES }, (_, place) => quantile(left, (place + 0.5) / ERROR_QUANTILES));
  return { answers: rows.length, ...frame, ...slopes, errors };
}

function donorsOf({ rows }: Prepared, correction: Correction): Donor[] {
  return rows.map((row) => ({ ...row, expected: combined(row, correction) })).sort((a, b) => a.expected - b.expected);
}

export function fitCalibration(questions: readonly Question[], evidence: Evidence, decision: Decision): Fitted {
  const prepared = questions.filter(isNumeric).flatMap((question) => prepare(question, evidence));
  const yesNoRows = prepared.flatMap(({ question, rows }) => (isRate(question) ? rows : []));
  const sharedSlopes = fitSlopes(yesNoRows, 'logistic', [0, 0], STIFFNESS.all);
  const donors = new Map<string, Donor[]>();
  const corrections = prepared.map((each) => {
    const { question } = each;
    const correction = isRate(question) ? yesNoCorrection(each, sharedSlopes) : numberCorrection(each);
    if (isAmount(question)) donors.set(question.key, donorsOf(each, correction));
    return [question.key, correction] as const;
  });
  const examples = evidence.training.map((each) => exampleOf(each.case));
  const learnt = new Map<string, Dependence>();
  return {
    calibration: { version: 1, decision, corrections: Object.fromEntries(corrections) },
    donors,
    dependenceOf: (told) =>
      remembered(learnt, told.map(({ key }) => key).join('\0'), () => learnDependence(told, examples)),
  };
}
