import { isObject } from '../base/json.js';
import { shorten } from '../base/strings.js';
import { jsonIn, objectSchema } from '../models/json-reply.js';
import type { Request } from '../models/types.js';
import type { Case, Prediction } from '../tasks/target.js';
import type { Templates } from '../text/templates.js';
import type { Tokenizer } from '../text/tokenizer.js';
import { isJudged, type Question } from '../trace/taxonomy.js';
import type { Marks } from './answer-set.js';

/** The paper's four scales, each from 1 to 10. */
export const SCALES = ['intent_fidelity', 'persona_mimicry', 'knowledge_boundary', 'semantic_alignment'] as const;

/** A runaway answer is cut here, so that it cannot run up the judge's bill. */
const LONGEST_MESSAGE = 4000;

/** A message is judged only after the user has spoken once, since before that there is no voice to match. */
export function isJudgeable(target: Case, question: Question): boolean {
  if (!isJudged(question) || !target.truth[question.key]) return false;
  const isDialogue = question.kind === 'text' && question.truth.dialogue;
  return !isDialogue || (target.scene.turns ?? []).some(({ role }) => role === 'user');
}

/** One request for each of a target's answers that needs marks. The templates are those of the group `judge`. */
export function judgeRequests(
  target: Case,
  { answers }: Prediction,
  { templates, tokenizer }: { templates: Templates; tokenizer: Tokenizer },
): { question: string; request: Request }[] {
  return target.questions.flatMap((question) => {
    const answer = answers[question.key];
    if (typeof answer !== 'string' || !isJudgeable(target, question)) return [];
    const instructions = templates.render('judge-instructions');
    const message = templates.render('judge-message', {
      context: JSON.stringify(target.scene.context),
      turns: target.scene.turns?.map(({ role, text }) => ({ isUser: role === 'user', text: JSON.stringify(text) })),
      real: quoted(String(target.truth[question.key])),
      simulated: quoted(answer),
    });
    const request: Request = {
      messages: [
        { role: 'system', content: instructions },
        { role: 'user', content: message },
      ],
      schema: { name: 'marks', schema: MARKS_SCHEMA },
      maxTokens: 300,
      inputTokens: tokenizer.count(instructions) + tokenizer.count(message),
    };
    return [{ question: question.key, request }];
  });
}

/** Quoted as JSON, a message cannot pose as another line of the prompt. */
function quoted(text: string): string {
  return JSON.stringify(shorten(text, LONGEST_MESSAGE));
}

const MARKS_SCHEMA = objectSchema({
  reason: { type: 'string' },
  // Not every provider takes `minimum` and `maximum`.
  ...Object.fromEntries(SCALES.map((scale) => [scale, { type: 'integer', enum: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10] }])),
});

/** The four marks in a judge's reply. With one missing or out of range, the message stays unjudged. */
export function readMarks(reply: string): Marks | undefined {
  return marksIn(jsonIn(reply));
}

export function marksIn(value: unknown): Marks | undefined {
  if (!isObject(value)) return undefined;
  const fields = new Map(
    Object.entries(isObject(value.scores) ? value.scores : value).map(([key, mark]) => [
      key.toLowerCase().replace(/[ -]/g, '_'),
      mark,
    ]),
  );
  const marks = SCALES.map((scale) => [scale, markIn(fields.get(scale))] as const);
  return marks.every(([, mark]) => mark >= 1 && mark <= 10) ? Object.fromEntries(marks) : undefined;
}

function markIn(value: unknown): number {
  const mark = isObject(value) ? value.score : value;
  if (typeof mark === 'string') return Number(/^\s*(\d+(?:\.\d+)?)\s*(?:\/\s*10\s*)?$/.exec(mark)?.[1]);
  return typeof mark === 'number' ? mark : Number.NaN;
}
