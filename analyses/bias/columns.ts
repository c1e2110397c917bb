import { at, groupBy, remembered, sumBy } from '../../src/base/collections.js';
import { drawFor } from '../../src/base/hash.js';
import { grouped, type List, viewOf } from '../../src/base/lists.js';
import { numberColumns } from '../../src/base/number-column.js';
import type { AnswerSet } from '../../src/scoring/answer-set.js';
import type { Case, Prediction } from '../../src/tasks/target.js';
import type { Answer } from '../../src/trace/questions/kind.js';
import { polarityOf, type Question } from '../../src/trace/taxonomy.js';

export type Side = 'real' | 'simulated';
export const bySide = <T>(of: (side: Side) => T) => ({ real: of('real'), simulated: of('simulated') });

/** A truth beside a simulator's answer. A yes is 1 and a no is 0. */
export interface Entry {
  readonly user: string;
  readonly weight: number;
  readonly real: number;
  readonly simulated: number;
}

/** One question's answered targets. Leaving an unanswered one out of both sides keeps them on the same targets. */
export interface Column {
  readonly question: Question;
  readonly scenario: string;
  /** By user, in time order. */
  readonly users: ReadonlyMap<string, List<Entry>>;
}

/** What counts as the simulator's answer to a question. */
type Reading = (prediction: Prediction, key: string, target: Case) => Answer | undefined;

const asAnswered: Reading = ({ answers }, key) => answers[key];

/** The simulator's own yes or no, where a draw took its place. */
export const asSaid: Reading = ({ answers, own }, key) => (own ?? answers)[key];

/** The mean of endless draws from the probability, where there is one. */
export const asExpected: Reading = ({ answers, probabilities }, key) => probabilities?.[key] ?? answers[key];

export function asDrawn(seed: number): Reading {
  return ({ answers, probabilities }, key, { id }) => {
    const chance = probabilities?.[key];
    return chance === undefined ? answers[key] : drawFor('bias', seed, id, key) < chance;
  };
}

export function columnsOf(answerSet: AnswerSet, fits: (question: Question) => boolean, read = asAnswered): Column[] {
  const columns = new Map<string, Omit<Column, 'users'> & { targets: Case[] } & ReturnType<typeof sides>>();
  const sides = () => numberColumns('real', 'simulated');
  const byUser = [...groupBy(answerSet.cases, ({ user }) => user).values()];
  for (const target of byUser.flatMap((own) => own.sort((a, b) => a.index - b.index))) {
    const prediction = target.questions.some(fits) ? answerSet.predictions.get(target.id) : undefined;
    if (!prediction) continue;
    for (const question of target.questions.filter(fits)) {
      const real = Number(target.truth[question.key]);
      const simulated = Number(read(prediction, question.key, target));
      if (!Number.isFinite(real + simulated)) continue;
      const column = remembered(columns, question.key, () => ({
        question,
        scenario: target.scene.scenario,
        targets: [],
        ...sides(),
      }));
      column.targets.push(target);
      column.real.push(real);
      column.simulated.push(simulated);
    }
  }
  return answerSet.questions
    .flatMap(({ key }) => columns.get(key) ?? [])
    .map(({ targets, real, simulated, ...column }) => {
      const entries = viewOf(targets.length, (index) => {
        const { user, weight } = at(targets, index);
        return { user, weight, real: real.get(index) as number, simulated: simulated.get(index) as number };
      });
      return { ...column, users: grouped(entries, ({ user }) => user) };
    });
}

export function withPolarity(columns: readonly Column[], ...wanted: readonly ('positive' | 'negative')[]): Column[] {
  return columns.filter(({ question }) => wanted.some((one) => one === polarityOf(question)));
}

/** One entry that stands for many in any weighted mean. */
function pooled(user: string, entries: List<Entry>): Entry {
  const weight = sumBy(entries, (entry) => entry.weight);
  const mean = (side: Side): number => sumBy(entries, (entry) => entry.weight * entry[side]) / weight;
  return { user, weight, ...bySide(mean) };
}

export function pooledByUser(entries: List<Entry>): Entry[] {
  return [...groupBy(entries, ({ user }) => user)].map(([user, own]) => pooled(user, own));
}

/** Each user's answers to all of these questions, as one entry. */
export function pooledOver(columns: readonly Column[]): Entry[] {
  return pooledByUser(columns.flatMap(({ users }) => [...users].map(([user, own]) => pooled(user, own))));
}
