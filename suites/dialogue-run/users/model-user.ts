import { z } from 'zod';
import { askUntilRead } from '../../../src/models/asking.js';
import { EmptyReply } from '../../../src/models/errors.js';
import { jsonIn, objectSchema } from '../../../src/models/json-reply.js';
import type { Log, Model, Request } from '../../../src/models/types.js';
import type { Templates } from '../../../src/text/templates.js';
import type { Tokenizer } from '../../../src/text/tokenizer.js';
import { asText } from '../../mcp-persona/authors/judge.js';
import type { Role, Turn } from '../types.js';
import type { User } from './user.js';

const MESSAGE_TOKENS = 400;
const DECISION_TOKENS = 200;
/** Each try of a task has this many draws of a request to itself, so that two tries never share a cached decision. */
const DRAWS_FOR_A_TRY = 1000;

const CHOICES = ['continue', 'done', 'give-up'] as const;
const SCHEMA = {
  name: 'decision',
  schema: objectSchema({ reason: { type: 'string' }, decision: { type: 'string', enum: CHOICES } }),
};
const decision = z.object({
  reason: z.string().catch(''),
  decision: z
    .string()
    .trim()
    .toLowerCase()
    .transform((word) => word.replace(/[ _]/, '-'))
    .pipe(z.enum(CHOICES)),
});
const ENDED = { continue: undefined, done: 'done', 'give-up': 'gave-up' } as const;

/** A model may hand its message back in the transcript's own tags, or in quotes. */
const unwrapped = (text: string): string =>
  text
    .trim()
    .replace(/^<you>([^<]*)(?:<\/you>)?$/, '$1')
    .replace(/^["“]([^"“”]+)["”]$/, '$1')
    .trim();

export function modelUser(
  model: Model,
  { templates, tokenizer, log }: { templates: Templates; tokenizer: Tokenizer; log: Log },
): User {
  function prompt(
    name: string,
    { goal, persona, details, examples }: Role,
    turns: readonly Turn[],
  ): Pick<Request, 'messages' | 'inputTokens'> {
    const hasSpoken = turns.some(({ role }) => role === 'user');
    const system = templates.render('user-system', {
      goal: asText(goal),
      persona: asText(persona),
      examples: examples.map(asText),
      hasDetails: Object.keys(details).length > 0,
      // No model can be trusted to keep what it has been shown out of its opening.
      details: hasSpoken ? Object.entries(details).map(([name, value]) => ({ name, value: asText(value) })) : [],
    });
    const transcript = templates.render('user-transcript', {
      turns: turns.map(({ role, content }) => ({ isYours: role === 'user', text: asText(content) })),
    });
    // The question comes last, so that a decision and the message after it share their prefix.
    const content = `${transcript}\n\n${templates.render(name, { hasSpoken })}`.trim();
    return {
      messages: [
        { role: 'system', content: [{ text: system, cache: true }] },
        { role: 'user', content },
      ],
      inputTokens: tokenizer.count(system) + tokenizer.count(content),
    };
  }
  return {
    async decide(role, turns, repeat) {
      const request = { ...prompt('user-decide', role, turns), schema: SCHEMA, maxTokens: DECISION_TOKENS, repeat };
      const ownDraws: Model = {
        send: (each) => model.send({ ...each, repeat: repeat * DRAWS_FOR_A_TRY + (each.repeat ?? 0) }),
      };
      const given = await askUntilRead(ownDraws, request, {
        log,
        read: (text) => decision.safeParse(jsonIn(text)).data,
        fault: 'The simulated user did not say whether to go on. Use a stronger --model.',
      });
      return { ended: ENDED[given.decision], reason: given.reason };
    },
    async speak(role, turns, repeat) {
      try {
        // A user who rambles on to the cap has still spoken, and the audit should see it.
        return unwrapped(
          (await model.send({ ...prompt('user-speak', role, turns), maxTokens: MESSAGE_TOKENS, partial: true, repeat }))
            .text,
        );
      } catch (error) {
        // One that was not even billed is a fault of the server's.
        if (error instanceof EmptyReply && error.usage.input) return '';
        throw error;
      }
    },
  };
}
