import type { Plan } from '../../engine/types.js';
import { at, groupBy } from '../../src/base/collections.js';
import { drawFor } from '../../src/base/hash.js';
import type { Marked } from '../../src/scoring/answer-set.js';
import { inKeyOrder } from '../../src/scoring/inference.js';
import { withChoicesSettled } from '../../src/tasks/choices.js';
import type { Case } from '../../src/tasks/target.js';
import { fitted } from '../../src/trace/questions/chances.js';
import { isChoice } from '../../src/trace/questions/choice.js';
import type { Answer } from '../../src/trace/questions/kind.js';
import { type Question, Taxonomy } from '../../src/trace/taxonomy.js';
import type { PlanAbout } from '../omnibehavior/run/read.js';
import { SLATE } from './choices.js';
import { answerOf, givesChances, questionOf, truthOf } from './questions.js';
import type { AnswerRow } from './read.js';

const SCENARIO = 'table';
export const ARM_FIELD = { key: 'arm', label: 'arm', role: 'category' } as const;

export interface AuditPlan extends Plan<Case> {
  given: Map<string, Marked>;
  /** Simulated answers that are there, and are not of their question's kind. */
  unread: AnswerRow[];
}

interface Cell {
  row: AnswerRow;
  question: Question;
  isChance: boolean;
}

/**
 * One user's answers to different questions are one occasion where they share an item and an arm. If a question comes
 * again, its second answer goes with the others' second. An id rests on nothing else, so two simulators' tables pair.
 */
function occasionsOf(all: readonly Cell[]): [string, Cell[]][] {
  const turns = new Map<string, number>();
  const occasions = groupBy(all, ({ row: { user, item, arm, slate }, question }) => {
    const place = `${user}:${[slate === undefined ? item : `${slate} ${question.key}`, arm].map((part) => encodeURIComponent(part ?? '')).join('/')}`;
    const turn = (turns.get(`${place} ${question.key}`) ?? 0) + 1;
    turns.set(`${place} ${question.key}`, turn);
    return `${place}/${turn}`;
  });
  return [...occasions].sort(([a], [b]) => (a < b ? -1 : 1));
}

function predictionOf(id: string, asked: readonly Cell[], unread: AnswerRow[]): Marked {
  const answers: Record<string, Answer> = {};
  const probabilities: Record<string, number> = {};
  const chances: Record<string, number[]> = {};
  for (const { row, question, isChance } of asked) {
    const { key } = question;
    if (row.chances && isChoice(question)) chances[key] = fitted(question, row.chances);
    const answer = answerOf(question, row);
    if (answer === undefined && row.simulated !== undefined) unread.push(row);
    if (answer === undefined) continue;
    if (isChance) probabilities[key] = Number(row.simulated);
    // Always taking the likelier answer would itself be a bias.
    answers[key] = isChance ? drawFor('audit', id, key) < Number(row.simulated) : answer;
  }
  if (Object.keys(chances).length > 0) return { answers, chances };
  return Object.keys(probabilities).length > 0 ? { answers, probabilities } : { answers };
}

export function planAudit(rows: readonly AnswerRow[]): AuditPlan {
  const byQuestion = inKeyOrder(groupBy(rows, ({ question }) => question)).map(([name, own]) => {
    const question = questionOf(name, own);
    return { question, own, isChance: givesChances(question, own) };
  });
  const questions = byQuestion.map(({ question }) => question);
  const plan = { cases: [] as Case[], given: new Map<string, Marked>(), unread: [] as AnswerRow[] };
  const counts = new Map<string, number>();
  for (const [id, asked] of occasionsOf(
    byQuestion.flatMap(({ own, ...rest }) => own.map((row) => ({ row, ...rest }))),
  )) {
    const { user, item, arm, options } = at(asked, 0).row;
    const index = counts.get(user) ?? 0;
    counts.set(user, index + 1);
    plan.cases.push({
      ...{ id, user, index, weight: 1, pastSize: 0 },
      scene: {
        scenario: SCENARIO,
        time: 0,
        timeText: '',
        precision: 'second',
        item,
        context: { ...(arm !== undefined && { arm }), ...(options && { [SLATE]: options }) },
      },
      questions: asked.map(({ question }) => question),
      truth: Object.fromEntries(asked.map(({ question, row }) => [question.key, truthOf(question, row)])),
    });
    plan.given.set(
      id,
      withChoicesSettled(at(plan.cases, plan.cases.length - 1), predictionOf(id, asked, plan.unread), 'audit'),
    );
  }
  const drawnApart = byQuestion.flatMap(({ question, isChance }) => (isChance ? question.key : []));
  const fields = [ARM_FIELD, ...(rows.some(({ options }) => options) ? [{ key: SLATE }] : [])];
  const taxonomy = Taxonomy.parse({
    name: SCENARIO,
    scenarios: [{ key: SCENARIO, label: SCENARIO, fields, questions }],
  });
  return { ...plan, about: { taxonomy, questions, drawnApart } satisfies PlanAbout };
}
