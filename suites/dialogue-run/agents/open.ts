import { choose, Failure, InputError } from '../../../src/base/errors.js';
import { isLanguageModel } from '../../../src/models/model-name.js';
import type { Endpoint, Message, Model } from '../../../src/models/types.js';
import type { Job } from '../../../src/runs/job.js';
import type { Tokenizer } from '../../../src/text/tokenizer.js';
import type { Finish } from '../../mcp-persona/agents/agent.js';
import { commandOf } from '../../mcp-persona/agents/choose.js';
import { modelAgent } from '../../mcp-persona/agents/model-agent.js';
import { type Access, runProgram, serving } from '../../mcp-persona/agents/program-agent.js';
import type { DialogueAgent } from './agent.js';
import { BASELINE_AGENTS } from './baselines.js';
import { billed } from './billing.js';
import { checkAddress, isAddress, poster } from './endpoint.js';
import { messageFor, type OutsideAgent, readReply } from './outside.js';

/** A model's replies, with their tool calls, in one turn. */
const ROUNDS = 20;

export function checkAgent(agent: Endpoint): void {
  if (isLanguageModel(agent)) return;
  const takes = isAddress(agent.model) ? ['model', 'keyEnv', 'extra', 'revision'] : ['model', 'revision'];
  const stray = Object.keys(agent).find((name) => !takes.includes(name));
  if (stray)
    throw new InputError(
      `--agent-${stray.replace(/[A-Z]/g, '-$&').toLowerCase()} is for a model, such as --agent openai:NAME. Leave it out.`,
    );
  if (isAddress(agent.model)) checkAddress(agent);
  else if (!commandOf(agent.model))
    choose<unknown>('--agent', agent.model, {
      ...BASELINE_AGENTS,
      'openai:NAME': 0,
      'anthropic:NAME': 0,
      'exec:COMMAND': 0,
      'http://HOST/PATH': 0,
    });
}

const errorOf = ({ ending, detail }: Finish): string | undefined =>
  ending === 'replied' ? undefined : (detail ?? 'It reached the limit of calls for one turn.');

export function modelDialogueAgent(model: Model, tokenizer: Tokenizer): DialogueAgent {
  const agent = modelAgent(model, tokenizer, ROUNDS);
  return async ({ task, repeat, system, turns, earlier, world }) => {
    // A conversation must start with the user, so a greeting that came with the task is left out.
    const history: Message[] = earlier.flatMap(({ messages = [] }) => messages);
    const known = history.length;
    const context = typeof task.context === 'string' ? task.context : JSON.stringify(task.context);
    const briefing = { system: [system, context].filter(Boolean).join('\n\n'), request: turns.at(-1)?.content ?? '' };
    const finish = await agent({
      task: { id: task.id, solution: { calls: [], answer: '' } },
      repeat,
      briefing,
      world,
      history,
    });
    return { content: finish.answer, messages: history.slice(known), error: errorOf(finish) };
  };
}

interface Limits {
  agentTimeout: number;
  retries?: number;
  /** The user's Ctrl-C. A mere stop lets a turn finish, since it is paid for. */
  signal?: AbortSignal;
}

/** A program, run once for each turn, or a chat endpoint. `hasWorked` says that it has replied in an earlier sitting. */
export async function outsideAgent(
  endpoint: Endpoint,
  { agentTimeout: seconds, retries, signal: interrupt }: Limits,
  job: Job,
  hasWorked: boolean,
): Promise<{ agent: DialogueAgent; close?(): Promise<void> }> {
  const halt = new AbortController();
  interrupt?.addEventListener('abort', () => halt.abort(job.signal.reason), { once: true });
  const { signal } = halt;
  const command = commandOf(endpoint.model);
  const far = command ? undefined : await poster(endpoint, { seconds, retries, signal });
  const send = async (message: object, access: Access): Promise<Finish> =>
    far
      ? { answer: await far.post({ ...message, ...access.fields }), ending: 'replied' }
      : runProgram(command ?? '', message, access, { seconds, signal, flag: '--agent' });
  let works = hasWorked;
  const agent: OutsideAgent = async (prompt) => {
    const finish = await serving(prompt.world, { system: prompt.system, rounds: ROUNDS }, (access) =>
      send(messageFor(prompt), access),
    );
    const error = errorOf(finish);
    // One that has never replied is broken, and is not yet being tested. Once it has, a crash stands, or reruns would flatter it.
    if (error && !works) throw new Failure(`The agent's program has not replied yet. ${error}`);
    const reply = { ...readReply(finish.answer), error };
    works = true;
    return reply;
  };
  return { agent: billed(agent, command ? 'program' : endpoint.model, job), close: far?.close };
}
