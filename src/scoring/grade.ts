import { at, once, sumBy } from '../base/collections.js';
import { changed, type List, listOf } from '../base/lists.js';
import { numberColumns } from '../base/number-column.js';
import type { Case, Prediction, Quantiles } from '../tasks/target.js';
import { isChoice } from '../trace/questions/choice.js';
import type { Answer, Grade } from '../trace/questions/kind.js';
import { isJudged, isRate, kindOf, type Question } from '../trace/taxonomy.js';
import type { AnswerSet, Marked } from './answer-set.js';
import { choiceIn, type GivenChoice } from './choices/given.js';
import type { Ranks } from './choices/ranks.js';
import { isJudgeable, SCALES } from './judge.js';
import { seriesIn } from './verdict/answer-series.js';
import { choiceSeriesIn } from './verdict/choice-series.js';
import type { Series } from './verdict/series.js';

export interface Asked {
  /** The target's id. */
  readonly id: string;
  readonly user: string;
}

/** One answer beside its truth, as numbers alone. Yes is 1 and no is 0; for a text, both are 0. */
export interface Row extends Asked, Grade {
  readonly weight: number;
  readonly probability?: number;
  /** In a reference: an amount's quantiles, and a second draw. */
  readonly quantiles?: Quantiles;
  readonly second?: number;
  /** For a choice, whose truth and answer are how many options were taken. A reference keeps only `given`. */
  readonly ranks?: () => Ranks;
  readonly given?: GivenChoice;
}

/** All that was asked and answered of one question. */
export interface Graded {
  readonly key: string;
  readonly kind: Question['kind'];
  readonly component?: string;
  readonly needsJudge: boolean;
  /** It is no question, but another reading of the same answers. Coverage leaves it out. */
  readonly extra?: boolean;
  readonly rows: List<Row>;
  readonly unanswered: List<Asked>;
  /** What the checks and skill read: every target that was asked, answered or not. Most readers never need it. */
  readonly series?: () => Series | undefined;
}

/** None for a sample that can show no bias, or for a benchmark that has no checks. */
export function seriesOf(graded: readonly Graded[]): Series[] {
  return graded.flatMap(({ series }) => series?.() ?? []);
}

interface Rows {
  /** `place` is that of its target, among all in the order of their ids. */
  add(place: number, row: Row): void;
  all(): List<Row>;
}

function plainRows(): Rows {
  const rows: Row[] = [];
  return { add: (_, row) => rows.push(row), all: () => rows };
}

function packedRows(targets: readonly Case[]): Rows {
  const columns = numberColumns('places', 'truths', 'answers', 'probabilities', 'credits');
  const { places, truths, answers, probabilities, credits } = columns;
  let size = 0;
  return {
    add(place, row) {
      size += 1;
      places.push(place);
      truths.push(row.truth);
      answers.push(row.answer);
      probabilities.push(row.probability);
      credits.push(row.credit);
    },
    all: () =>
      listOf(size, (index) => {
        const { id, user, weight } = targets[places.get(index) as number] as Case;
        const [truth, answer] = [truths.get(index) as number, answers.get(index) as number];
        return { id, user, weight, truth, answer, probability: probabilities.get(index), credit: credits.get(index) };
      }),
  };
}

const SILENT: Prediction = { answers: {} };

/**
 * Every question of the protocol, in its order, with its rows in the order of their ids. Given a baseline's answers, it
 * grades those, on just the questions that the set answered. Where a baseline is silent, it expects nothing to happen.
 */
export function grade(answerSet: AnswerSet, floor?: ReadonlyMap<string, Prediction>): Graded[] {
  return at(gradeEach(answerSet, [floor]), 0);
}

/** As `grade` for each of several baselines, but a large run's records are read once. */
function gradeEach(answerSet: AnswerSet, floors: readonly (ReadonlyMap<string, Prediction> | undefined)[]): Graded[][] {
  const { questions, cases, predictions } = answerSet;
  const targets = cases.toSorted((a, b) => (a.id < b.id ? -1 : 1));
  const series = once(() => [...seriesIn(answerSet), ...choiceSeriesIn(answerSet)]);
  const sets = floors.map((floor) => ({
    floor,
    byKey: new Map(
      questions.map((question) => [
        question.key,
        { question, rows: isChoice(question) ? plainRows() : packedRows(targets), unanswered: [] as Asked[] },
      ]),
    ),
  }));
  for (const [place, target] of targets.entries()) {
    const own = predictions.get(target.id) ?? SILENT;
    const truths = target.truth;
    for (const { floor, byKey } of sets) {
      const graded = floor ? (floor.get(target.id) ?? SILENT) : own;
      for (const { key } of target.questions) {
        const entry = byKey.get(key);
        const truth = truths[key] ?? '';
        if (!entry || truth === '') continue;
        const { question } = entry;
        const given = own.answers[key];
        const answer =
          floor && given !== undefined ? (graded.answers[key] ?? kindOf(question).fallback(question)) : given;
        const row = rowOf(target, question, truth, answer, graded);
        if (row) entry.rows.add(place, row);
        else entry.unanswered.push(target);
      }
    }
  }
  return sets.map(({ floor, byKey }) =>
    [...byKey.values()].map(({ question, rows, unanswered }) => ({
      key: question.key,
      kind: question.kind,
      component: question.component,
      needsJudge: isJudged(question),
      rows: rows.all(),
      unanswered: changed(unanswered, ({ id, user }) => ({ id, user })),
      series: floor || answerSet.pickedByOutcome ? undefined : () => series().find(({ key }) => key === question.key),
    })),
  );
}

/** By the name of each baseline. */
export function gradeFloors(
  answerSet: AnswerSet,
  floors: Readonly<Record<string, ReadonlyMap<string, Prediction>>>,
): [name: string, graded: Graded[]][] {
  const names = Object.keys(floors);
  return names.length > 0
    ? gradeEach(answerSet, Object.values(floors)).map((graded, place) => [at(names, place), graded])
    : [];
}

function rowOf(target: Case, question: Question, truth: Answer, answer: unknown, given: Marked): Row | undefined {
  const kind = kindOf(question);
  if (!kind.is(answer)) return undefined;
  const { id, user, weight } = target;
  const marks = isJudgeable(target, question) ? given.marks?.[question.key] : undefined;
  const judged = marks && (10 * sumBy(SCALES, (scale) => marks[scale] ?? Number.NaN)) / SCALES.length;
  const probability = isRate(question) ? given.probabilities?.[question.key] : undefined;
  const pair = kind.grade(question, { truth, answer, target, judged });
  if (isChoice(question)) {
    const { ranks } = choiceIn(question, target, { ...given, answers: { [question.key]: answer } });
    return ranks && { id, user, weight, ...pair, ranks: once(ranks) };
  }
  return { id, user, weight, truth: pair.truth, answer: pair.answer, probability, credit: pair.credit };
}

/** Columns without their judge's marks, which compare only with those of the same judge. */
export function unjudged(columns: readonly Graded[]): Graded[] {
  return columns.map((each) =>
    each.needsJudge ? { ...each, rows: changed(each.rows, (row) => ({ ...row, credit: undefined })) } : each,
  );
}

/** The rows whose targets pass a test. */
export function keeping(columns: readonly Graded[], test: (asked: Asked) => boolean): Graded[] {
  const cut = (series?: Series): Series | undefined => series && { ...series, pairs: series.pairs.filter(test) };
  return columns.map(({ series, ...each }) => ({
    ...each,
    rows: each.rows.filter(test),
    unanswered: each.unanswered.filter(test),
    series: series && once(() => cut(series())),
  }));
}
