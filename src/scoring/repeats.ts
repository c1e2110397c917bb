import { mean, sampleStandardDeviation } from 'simple-statistics';
import { joined } from '../base/lists.js';
import { isRate } from '../trace/taxonomy.js';
import type { AnswerSet, Marked } from './answer-set.js';
import { grade } from './grade.js';
import { inCommon } from './in-common.js';
import { headlineMeasures } from './metrics.js';
import { rounded } from './rounding.js';

/** The spread that comes from a simulator's own sampling, on the questions that every repeat answered. */
export interface Repeats {
  count: number;
  /** The share of yes-or-no questions on which all repeats agree, from 0 to 1. */
  agreement: number | null;
  /** By component, and for `behavior` and `overall`, where every repeat has it. */
  scores: Record<string, { values: number[]; mean: number; standardDeviation: number }>;
}

export function repeatScores(answerSet: AnswerSet, repeats: readonly ReadonlyMap<string, Marked>[]): Repeats {
  const sets = inCommon(repeats.map((predictions) => grade({ ...answerSet, predictions })));
  const measures = sets.map(headlineMeasures);
  const scores: Repeats['scores'] = {};
  for (const name of measures[0]?.keys() ?? []) {
    const values = measures.flatMap((each) => each.get(name)?.value ?? []);
    if (values.length < repeats.length) continue;
    scores[name] = {
      values: values.map((value) => rounded(value)),
      mean: rounded(mean(values)),
      standardDeviation: rounded(sampleStandardDeviation(values)),
    };
  }
  const [first = [], ...others] = sets.map((each) => joined(each.filter(isRate).map(({ rows }) => rows)));
  const agreed = first.filter(({ answer }, index) => others.every((rows) => rows.at(index)?.answer === answer));
  return { count: repeats.length, agreement: first.length ? rounded(agreed.length / first.length, 4) : null, scores };
}
