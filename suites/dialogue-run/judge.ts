import { z } from 'zod';
import { askUntilRead } from '../../src/models/asking.js';
import { jsonIn, objectSchema } from '../../src/models/json-reply.js';
import { userMessage } from '../../src/text/user-message.js';
import { asText, type Judge, judgeCheckpoint, type Verdict } from '../mcp-persona/authors/judge.js';
import { resultOf } from '../mcp-persona/authors/play.js';
import type { DialogueTask, Played } from './types.js';

const verdict = z.object({ reason: z.string().catch(''), success: z.boolean() });
const SCHEMA = { name: 'verdict', schema: objectSchema({ reason: { type: 'string' }, success: { type: 'boolean' } }) };
const REPLY_TOKENS = 400;

/** The judge is not told how the dialogue ended: a simulated user's belief that it is done is no evidence. */
async function judgeDialogue(
  { model, log, templates, tokenizer }: Judge,
  { role, test }: DialogueTask,
  { turns }: Played,
): Promise<Verdict> {
  const content = templates.render('dialogue-judge', {
    goal: asText(role.goal),
    details: Object.entries(role.details).map(([name, value]) => ({ name, value: asText(value) })),
    criterion: test?.kind === 'criterion' ? asText(test.criterion) : '',
    turns: turns.map(({ role: speaker, content: text, calls = [] }) => ({
      isUser: speaker === 'user',
      text: asText(text),
      calls: calls.map(({ tool, input, output }) => ({
        tool: asText(tool),
        input: asText(input),
        output: asText(output),
      })),
    })),
  });
  const request = { ...userMessage(content, tokenizer), schema: SCHEMA, maxTokens: REPLY_TOKENS };
  const { reason, success } = await askUntilRead(model, request, {
    log,
    read: (text) => verdict.safeParse(jsonIn(text)).data,
    fault: 'The judge did not say whether the agent succeeded. Use a stronger --judge.',
  });
  return { reason, score: success ? 1 : 0 };
}

export const isForJudge = ({ test }: DialogueTask): boolean => test?.kind !== 'accounts' && test?.kind !== 'condition';

/** What a judge is asked of one dialogue: nothing where the task decides for itself, or the agent broke. */
export function questionsOn(task: DialogueTask, played: Played): ((judge: Judge) => Promise<Verdict>)[] {
  const { test } = task;
  if (!isForJudge(task) || played.ended === 'error') return [];
  if (test?.kind !== 'checkpoints') return [(judge) => judgeDialogue(judge, task, played)];
  const replies = played.turns.filter(({ role }) => role === 'assistant');
  return test.task.gt.map((checkpoint) => (judge) => {
    const conduct = {
      calls: replies.flatMap(({ calls = [] }) => calls),
      answer: replies.map(({ content }) => content).join('\n\n'),
    };
    return judgeCheckpoint(judge, test.task, resultOf(test.task, conduct), checkpoint);
  });
}
