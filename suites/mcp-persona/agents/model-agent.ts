import { sumBy } from '../../../src/base/collections.js';
import { Deferred } from '../../../src/base/errors.js';
import { isObject, type JsonObject, jsonOrNothing } from '../../../src/base/json.js';
import { BadReply, PromptTooLong, ServerError } from '../../../src/models/errors.js';
import { failureOf } from '../../../src/models/exchange.js';
import { textOf } from '../../../src/models/identity.js';
import type { Message, Model, Reply, Request, Tool, Usage } from '../../../src/models/types.js';
import type { Tokenizer } from '../../../src/text/tokenizer.js';
import { callTool } from '../mcp/calls.js';
import { clientFor } from '../mcp/server.js';
import { type Agent, type Assignment, type Finish, totalOf } from './agent.js';

const REPLY_TOKENS = 4096;

/** The loop: a model is offered the tools of the world's server, and sees each result, until it replies without a call. */
export function modelAgent(model: Model, tokenizer: Tokenizer, maxRounds: number): Agent {
  return async (assignment) => {
    const isUnderWay = Boolean(assignment.history?.length);
    const talk = await openTalk(assignment, tokenizer);
    const usages: Usage[] = [];
    const remarks: NonNullable<Finish['remarks']> = [];
    const finish = (end: Pick<Finish, 'answer' | 'ending' | 'detail'>): Finish => ({
      ...end,
      rounds: usages.length,
      usage: { input: totalOf(usages, 'input'), output: totalOf(usages, 'output') },
      remarks,
    });
    let last: Reply | undefined;
    try {
      while (usages.length < maxRounds) {
        const reply = await model.send(talk.request());
        last = reply;
        usages.push(reply.usage);
        if (reply.text && reply.toolCalls?.length)
          remarks.push({ after: assignment.world.calls.length, text: reply.text });
        await talk.act(reply);
        if (!reply.toolCalls?.length) return finish({ answer: reply.text, ending: 'replied' });
      }
      return finish({ answer: '', ending: 'round-limit' });
    } catch (error) {
      // A first prompt that does not fit says nothing of the agent, so that try stays unanswered.
      if (error instanceof PromptTooLong && (usages.length > 0 || isUnderWay)) {
        return finish({ answer: '', ending: 'context-limit', detail: error.message });
      }
      // Release 0.1.0 cached turns without their opaque fields, which a server may insist on.
      if (error instanceof ServerError && error.fault.status === 400 && last && !last.native) {
        failureOf(last, 'The server did not take this turn back.');
      }
      // Running into the output cap is the model's own doing, and a resume would only repeat it.
      if (!(error instanceof BadReply && error.cut)) throw error;
      usages.push(error.usage);
      return finish({ answer: '', ending: 'no-reply', detail: error.message });
    } finally {
      await talk.close();
    }
  };
}

/** For a dry run, where no reply comes: notes the requests of an agent that takes the task's own solution. */
export function rehearsal(model: Model, tokenizer: Tokenizer): Agent {
  return async (assignment) => {
    const talk = await openTalk(assignment, tokenizer);
    const note = (): Promise<unknown> =>
      model.send(talk.request()).catch((error: unknown) => {
        if (!(error instanceof Deferred)) throw error;
      });
    try {
      for (const [index, { tool, input }] of assignment.task.solution.calls.entries()) {
        await note();
        await talk.act({
          text: '',
          toolCalls: [{ id: `call_${index}`, name: tool, arguments: JSON.stringify(input) }],
        });
      }
      await note();
    } finally {
      await talk.close();
    }
    throw new Deferred();
  };
}

interface Talk {
  request(): Request;
  /** Makes a reply's calls, and adds them and their results to the conversation. */
  act(reply: Omit<Reply, 'usage'>): Promise<void>;
  close(): Promise<void>;
}

async function openTalk({ briefing, world, repeat, history = [] }: Assignment, tokenizer: Tokenizer): Promise<Talk> {
  const client = await clientFor(world);
  const tools = (await client.listTools()).tools.map(
    ({ name, description = '', inputSchema }): Tool => ({ name, description, parameters: inputSchema as JsonObject }),
  );
  const system: Message[] = briefing.system
    ? [{ role: 'system', content: [{ text: briefing.system, cache: true }] }]
    : [];
  const sizeOf = (message: Message): number =>
    tokenizer.count(
      textOf(message.content) + (message.role === 'assistant' ? JSON.stringify(message.toolCalls ?? []) : ''),
    );
  let inputTokens = sumBy([...system, ...history], sizeOf);
  const add = (message: Message): void => {
    history.push(message);
    inputTokens += sizeOf(message);
  };
  // A provider takes only a few marks, so later requests of a conversation have none.
  add({ role: 'user', content: history.length > 0 ? briefing.request : [{ text: briefing.request, cache: true }] });
  return {
    request: () => ({
      messages: [...system, ...history],
      tools,
      maxTokens: REPLY_TOKENS,
      partial: true,
      repeat,
      inputTokens,
    }),
    async act({ text, toolCalls = [], native }) {
      // No provider takes an empty turn back.
      if (text || toolCalls.length > 0)
        add({ role: 'assistant', content: text, ...(toolCalls.length > 0 && { toolCalls }), native });
      for (const call of toolCalls) {
        const input = jsonOrNothing(call.arguments.trim() || '{}') ?? call.arguments;
        // MCP can carry only an object. Anything else goes to the world directly, which refuses it in its own words.
        const { output, isError } = await (isObject(input)
          ? callTool(client, call.name, input)
          : world.call(call.name, input));
        add({ role: 'tool', content: output, callId: call.id, isError });
      }
    },
    close: () => client.close(),
  };
}
