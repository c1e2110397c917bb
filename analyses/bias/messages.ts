import type { AnswerSet } from '../../src/scoring/answer-set.js';
import { isJudged, type Question } from '../../src/trace/taxonomy.js';

/** What a user wrote, beside what the simulator wrote in their place. */
export interface MessagePair {
  readonly user: string;
  readonly weight: number;
  readonly real: string;
  readonly simulated: string;
}

/** Whatever a user wrote is a message, however it is scored, but for a search: that has no tone. */
const isMessage = (question: Question): boolean =>
  isJudged(question) || (question.kind === 'text' && !/search|quer(?:y|ies)|keyword|搜索/i.test(question.action));

export function messagesOf({ cases, predictions }: AnswerSet): MessagePair[] {
  return cases.flatMap((target) =>
    target.questions.filter(isMessage).flatMap((question) => {
      const { id, user, weight, truth } = target;
      const real = String(truth[question.key] ?? '').trim();
      const simulated = String(predictions.get(id)?.answers[question.key] ?? '').trim();
      return real && simulated ? [{ user, weight, real, simulated }] : [];
    }),
  );
}
