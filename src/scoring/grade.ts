import { sumBy } from '../base/collections.js';
import type { Answer, Case, Prediction } from '../tasks/target.js';
import { wordsOf } from '../text/words.js';
import { numberIn } from '../trace/content.js';
import type { Question } from '../trace/taxonomy.js';
import { isJudgeable, SCALES } from './judge.js';
import type { Marked, Marks, Sheet } from './sheet.js';

export interface Asked {
  /** The target's id. */
  readonly id: string;
  readonly user: string;
}

/** One answer beside its truth, as numbers alone. Yes is 1 and no is 0; for a text, both are 0. */
export interface Row extends Asked {
  readonly weight: number;
  readonly truth: number;
  readonly answer: number;
  readonly probability?: number;
  /** From 0 to 100, for a number that has a scale and a text that was scored. */
  readonly credit?: number;
}

/** All that was asked and answered of one question. */
export interface Graded {
  readonly key: string;
  readonly kind: Question['kind'];
  readonly component?: string;
  readonly needsJudge: boolean;
  readonly rows: readonly Row[];
  readonly unanswered: readonly Asked[];
}

const NOTHING = { binary: false, number: 0, text: '' } as const satisfies Record<Question['kind'], Answer>;
const SILENT: Prediction = { answers: {} };

/**
 * Every question of the protocol, in its order, with its rows in the order of their ids. Given a baseline's answers, it
 * grades those, on just the questions that the sheet answered. Where a baseline is silent, it expects nothing to happen.
 */
export function grade({ questions, cases, predictions }: Sheet, floor?: ReadonlyMap<string, Prediction>): Graded[] {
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
      const answer = floor && given !== undefined ? (graded.answers[key] ?? NOTHING[question.kind]) : given;
      const row = rowOf(target, question, truth, answer, graded);
      if (row) entry.rows.push(row);
      else entry.unanswered.push({ id: target.id, user: target.user });
    }
  }
  return [...byKey.values()].map(({ question, rows, unanswered }) => ({
    key: question.key,
    kind: question.kind,
    component: question.component,
    needsJudge: question.kind === 'text' && question.scoring === 'judge',
    rows,
    unanswered,
  }));
}

function rowOf(
  target: Case,
  question: Question,
  truth: Answer,
  answer: Answer | undefined,
  { probabilities, marks }: Marked,
): Row | undefined {
  const { id, user, weight } = target;
  if (question.kind === 'binary') {
    if (typeof answer !== 'boolean') return undefined;
    const probability = probabilities?.[question.key];
    return { id, user, weight, truth: Number(truth), answer: answer ? 1 : 0, probability };
  }
  if (question.kind === 'number') {
    if (typeof answer !== 'number' || !Number.isFinite(answer)) return undefined;
    const scale = typeof question.scale === 'string' ? numberIn(target.scene.context[question.scale]) : question.scale;
    const error = Math.abs(answer - Number(truth));
    const credit = scale !== undefined && scale > 0 ? 100 * (1 - Math.min(error, scale) / scale) : undefined;
    return { id, user, weight, truth: Number(truth), answer, credit };
  }
  if (typeof answer !== 'string') return undefined;
  return { id, user, weight, truth: 0, answer: 0, credit: textCredit(target, question, answer, marks?.[question.key]) };
}

function textCredit(
  target: Case,
  question: Question & { kind: 'text' },
  answer: string,
  marks: Marks | undefined,
): number | undefined {
  if (question.official === 'unscored' && !question.component) return undefined;
  if (question.scoring === 'overlap') return 100 * overlap(String(target.truth[question.key]), answer);
  if (!marks || !isJudgeable(target, question)) return undefined;
  return (10 * sumBy(SCALES, (scale) => marks[scale] ?? Number.NaN)) / SCALES.length;
}

/** The F1 of two texts' distinct words. */
function overlap(real: string, simulated: string): number {
  if (real.trim() === simulated.trim()) return 1;
  const [wanted, given] = [new Set(wordsOf(real)), new Set(wordsOf(simulated))];
  return (2 * sumBy(given, (word) => Number(wanted.has(word)))) / (wanted.size + given.size || 1);
}

/**
 * Each sheet cut to the answers that all of them gave, so that skipping a hard question never helps. Where they sampled
 * at different rates, a shared target stands for as many events as it does in the sparsest.
 */
export function inCommon(sheets: readonly (readonly Graded[])[]): Graded[][] {
  const lookups = sheets.map(
    (sheet) => new Map(sheet.map(({ key, rows }) => [key, new Map(rows.map((row) => [row.id, row]))])),
  );
  const shared = (key: string, row: Row): Row[] => {
    const twins = lookups.map((lookup) => lookup.get(key)?.get(row.id)).filter((twin) => twin !== undefined);
    if (twins.length < sheets.length) return [];
    const credit = twins.every((twin) => twin.credit !== undefined) ? row.credit : undefined;
    const weight = Math.max(...twins.map((twin) => twin.weight));
    return [credit === row.credit && weight === row.weight ? row : { ...row, credit, weight }];
  };
  return sheets.map((sheet) =>
    sheet.map((question) => ({ ...question, rows: question.rows.flatMap((row) => shared(question.key, row)) })),
  );
}

/** Whether sheets that were cut to their common answers tell of the same outcomes. */
export function haveSameTruths([first = [], ...others]: readonly (readonly Graded[])[]): boolean {
  const truthsOf = (sheet: readonly Graded[]): Map<string, number> =>
    new Map(sheet.flatMap(({ key, rows }) => rows.map(({ id, truth }) => [`${key} ${id}`, truth] as const)));
  const truths = truthsOf(first);
  return others.every((sheet) => [...truthsOf(sheet)].every(([place, truth]) => truths.get(place) === truth));
}

/** A sheet without its judge's marks, which compare only with those of the same judge. */
export function unjudged(sheet: readonly Graded[]): Graded[] {
  return sheet.map((each) =>
    each.needsJudge ? { ...each, rows: each.rows.map((row) => ({ ...row, credit: undefined })) } : each,
  );
}

/** The part of a sheet whose targets pass a test. */
export function keeping(sheet: readonly Graded[], test: (asked: Asked) => boolean): Graded[] {
  return sheet.map((each) => ({ ...each, rows: each.rows.filter(test), unanswered: each.unanswered.filter(test) }));
}
