import { once, sumBy } from '../base/collections.js';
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
import { restsOnDraws } from './verdict/skill.js';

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
  readonly rows: readonly Row[];
  readonly unanswered: readonly Asked[];
  /** What the checks and skill read: every target that was asked, answered or not. Most readers never need it. */
  readonly series?: () => Series | undefined;
}

/** None for a sample that can show no bias, or for a benchmark that has no checks. */
export function seriesOf(graded: readonly Graded[]): Series[] {
  return graded.flatMap(({ series }) => series?.() ?? []);
}

const SILENT: Prediction = { answers: {} };

/**
 * Every question of the protocol, in its order, with its rows in the order of their ids. Given a baseline's answers, it
 * grades those, on just the questions that the set answered. Where a baseline is silent, it expects nothing to happen.
 */
export function grade(answerSet: AnswerSet, floor?: ReadonlyMap<string, Prediction>): Graded[] {
  const { questions, cases, predictions } = answerSet;
  const series = once(() => [...seriesIn(answerSet), ...choiceSeriesIn(answerSet)]);
  const byKey = new Map(
    questions.map((question) => [question.key, { question, rows: [] as Row[], unanswered: [] as Asked[] }]),
  );
  for (const target of cases.toSorted((a, b) => (a.id < b.id ? -1 : 1))) {
    const own = predictions.get(target.id) ?? SILENT;
    const graded = floor ? (floor.get(target.id) ?? SILENT) : own;
    for (const { key } of target.questions) {
      const entry = byKey.get(key);
      const truth = target.truth[key] ?? '';
      if (!entry || truth === '') continue;
      const { question } = entry;
      const given = own.answers[key];
      const answer =
        floor && given !== undefined ? (graded.answers[key] ?? kindOf(question).fallback(question)) : given;
      const row = rowOf(target, question, truth, answer, graded);
      if (row) entry.rows.push(row);
      else entry.unanswered.push({ id: target.id, user: target.user });
    }
  }
  return [...byKey.values()].map(({ question, rows, unanswered }) => ({
    key: question.key,
    kind: question.kind,
    component: question.component,
    needsJudge: isJudged(question),
    rows,
    unanswered,
    series: floor || answerSet.pickedByOutcome ? undefined : () => series().find(({ key }) => key === question.key),
  }));
}

function rowOf(target: Case, question: Question, truth: Answer, answer: unknown, given: Marked): Row | undefined {
  const kind = kindOf(question);
  if (!kind.is(answer)) return undefined;
  const { id, user, weight, scene } = target;
  const marks = isJudgeable(target, question) ? given.marks?.[question.key] : undefined;
  const judged = marks && (10 * sumBy(SCALES, (scale) => marks[scale] ?? Number.NaN)) / SCALES.length;
  const probability = isRate(question) ? given.probabilities?.[question.key] : undefined;
  const pair = kind.grade(question, { truth, answer, scene, judged });
  if (isChoice(question)) {
    const { ranks } = choiceIn(question, target, { ...given, answers: { [question.key]: answer } });
    return ranks && { id, user, weight, ...pair, ranks: once(ranks) };
  }
  return { id, user, weight, truth: pair.truth, answer: pair.answer, probability, credit: pair.credit };
}

/**
 * Each set of columns cut to the answers that all of them gave, so that skipping a hard question never helps. Where they sampled
 * at different rates, a shared target stands for as many events as it does in the sparsest.
 */
export function inCommon(sets: readonly (readonly Graded[])[]): Graded[][] {
  const lookups = sets.map(
    (columns) => new Map(columns.map(({ key, rows }) => [key, new Map(rows.map((row) => [row.id, row]))])),
  );
  const shared = (key: string, row: Row): Row[] => {
    const twins = lookups.map((lookup) => lookup.get(key)?.get(row.id)).filter((twin) => twin !== undefined);
    if (twins.length < sets.length) return [];
    const credit = twins.every((twin) => twin.credit !== undefined) ? row.credit : undefined;
    const weight = Math.max(...twins.map((twin) => twin.weight));
    return [credit === row.credit && weight === row.weight ? row : { ...row, credit, weight }];
  };
  return sets.map((columns) =>
    columns.map((question) => ({
      ...question,
      rows: question.rows.flatMap((row) => shared(question.key, row)),
      series: question.series && once(() => askedOfAll(question, sets)),
    })),
  );
}

/** A series on the targets that every set was asked. One that was skipped stays, and so still has its cost. */
function askedOfAll({ key, series }: Graded, sets: readonly (readonly Graded[])[]): Series | undefined {
  const own = series?.();
  const twins = sets.map((columns) => columns.find((each) => each.key === key));
  const weights = twins.map((column) => {
    const asked = column?.series?.()?.pairs ?? [...(column?.rows ?? []), ...(column?.unanswered ?? [])];
    return new Map(asked.map((each) => [each.id, 'weight' in each ? Number(each.weight) : 0]));
  });
  const pairs = own?.pairs
    .filter(({ id }) => weights.every((known) => known.has(id)))
    .map((pair) => ({ ...pair, weight: Math.max(...weights.map((known) => known.get(pair.id) ?? 0)) }));
  const isByDraws = twins.flatMap((column) => column?.series?.() ?? []).some(restsOnDraws);
  return own && pairs && { ...own, pairs, isByDraws };
}

/** Whether sets that were cut to their common answers tell of the same outcomes. */
export function haveSameTruths([first = [], ...others]: readonly (readonly Graded[])[]): boolean {
  const truthsOf = (columns: readonly Graded[]): Map<string, number> =>
    new Map(columns.flatMap(({ key, rows }) => rows.map(({ id, truth }) => [`${key} ${id}`, truth] as const)));
  const truths = truthsOf(first);
  return others.every((columns) => [...truthsOf(columns)].every(([place, truth]) => truths.get(place) === truth));
}

/** Columns without their judge's marks, which compare only with those of the same judge. */
export function unjudged(columns: readonly Graded[]): Graded[] {
  return columns.map((each) =>
    each.needsJudge ? { ...each, rows: each.rows.map((row) => ({ ...row, credit: undefined })) } : each,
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
