// One dialogue from a record of JSON, as chat APIs, tau-bench and ShareGPT write them.
import { InputError } from '../base/errors.js';
import { isObject } from '../base/json.js';
import { oneLine, shorten } from '../base/strings.js';
import { type Dialogue, type DialogueEnding, type DialogueMessage, ENDINGS } from './dialogue.js';

type Fields = Readonly<Record<string, unknown>>;
type Role = DialogueMessage['role'];

/** By what a field holds: its usual names, the likeliest first. */
export const USUAL_NAMES = {
  messages: ['messages', 'traj', 'trajectory', 'conversation', 'conversations', 'turns', 'dialogue'],
  id: ['dialogue_id', 'dialog_id', 'conversation_id', 'session_id', 'chat_id', 'id'],
  role: ['role', 'from', 'speaker', 'participant', 'sender', 'author'],
  text: ['content', 'text', 'value', 'utterance', 'message', 'parts'],
  person: ['person', 'person_id', 'user', 'user_id', 'customer_id'],
  simulator: ['simulator'],
  system: ['system', 'agent'],
  task: ['task', 'task_id'],
  success: ['success', 'reward', 'reward_info.reward'],
  ended: ['ended', 'termination_reason'],
} as const;

/** A user's own names for some of those fields. */
export type FieldNames = Partial<Record<keyof typeof USUAL_NAMES, string>>;

const wordsFor = <Name extends string>(lists: Record<Name, string>): Map<string, Name> =>
  new Map(Object.entries<string>(lists).flatMap(([name, words]) => words.split(' ').map((w) => [w, name as Name])));

const ROLES = wordsFor<Role>({
  user: 'user human customer client usr seeker caller visitor 用户 顾客 客户',
  assistant: 'assistant agent gpt bot chatbot ai model operator recommender support sys 助手 客服',
  tool: 'tool function observation function_call function_response ipython',
  system: 'system developer',
});

const ENDS = wordsFor<DialogueEnding>({
  done: 'done',
  'gave-up': 'gave-up gave_up',
  stopped: 'stopped user user_stop',
  agent: 'agent agent_stop',
  cap: 'cap max_steps max_turns timeout',
  error: 'error too_many_errors agent_error user_error infrastructure_error unexpected_error context_window_exceeded',
});

const OUTCOMES = wordsFor({ yes: 'true yes y success pass passed 是', no: 'false no n failure fail failed 否' });

const shown = (value: unknown): string => shorten(oneLine(JSON.stringify(value) ?? 'nothing'), 60);

/** A dot in a name reaches inside an object. */
function valueAt(fields: Fields, name: string): unknown {
  if (Object.hasOwn(fields, name)) return fields[name] ?? undefined;
  const dot = name.indexOf('.');
  const inner = dot > 0 ? fields[name.slice(0, dot)] : undefined;
  return isObject(inner) ? valueAt(inner, name.slice(dot + 1)) : undefined;
}

/** A name may be `FIELD=VALUE,VALUE`. */
export const fieldIn = (name: string): string => name.replace(/=.*/, '');
const valuesIn = (name = ''): string[] | undefined => /=(.*)/.exec(name)?.[1]?.toLowerCase().split(',');

function fieldOf(fields: Fields, what: keyof FieldNames, names: FieldNames): unknown {
  const own = names[what];
  if (own !== undefined) return valueAt(fields, fieldIn(own));
  for (const name of USUAL_NAMES[what]) {
    const value = valueAt(fields, name);
    if (value !== undefined) return value;
  }
  return undefined;
}

export const holdsMessages = (record: Fields, names: FieldNames): boolean =>
  Array.isArray(fieldOf(record, 'messages', names));

/** It is one turn, as a row of a table is. */
export const isMessage = (record: unknown, names: FieldNames): boolean =>
  isObject(record) && !holdsMessages(record, names) && fieldOf(record, 'role', names) !== undefined;

/** Where `names` says which value is the user, any other that is not known is the agent. */
export function roleOf(given: unknown, place: string, names: FieldNames): Role {
  const word = String(given ?? '')
    .normalize('NFKC')
    .trim()
    .toLowerCase();
  const [role, users] = [ROLES.get(word), valuesIn(names.role)];
  if (users && word) return users.includes(word) ? 'user' : role === 'tool' || role === 'system' ? role : 'assistant';
  if (role) return role;
  throw new InputError(
    `${place}: the role is ${shown(given)}. Use user, assistant, tool or system, or say who the user is with --role FIELD=VALUE.`,
  );
}

function callOf(call: unknown): { name: string; arguments: string } {
  const {
    name = '',
    input,
    arguments: given = input,
  } = isObject(call) ? { ...call, ...(call.function as Fields) } : ({} as Fields);
  return { name: String(name), arguments: typeof given === 'string' ? given : JSON.stringify(given ?? {}) };
}

/** `[value].flat()` is several times slower, and an audit reads millions of messages. */
const listOf = (value: unknown): readonly unknown[] => (Array.isArray(value) ? value : value == null ? [] : [value]);

function messageOf(given: unknown, place: string, names: FieldNames): DialogueMessage {
  if (!isObject(given)) throw new InputError(`${place} is ${shown(given)}. Use an object with a role and content.`);
  const role = roleOf(fieldOf(given, 'role', names), place, names);
  const content = fieldOf(given, 'text', names);
  const calls = [...listOf(given.tool_calls ?? given.toolCalls ?? given.function_call)];
  const hasText = (): boolean => [names.text ?? USUAL_NAMES.text].flat().some((name) => name in given);
  if (content === undefined && role === 'user' && calls.length === 0 && !hasText())
    throw new InputError(`${place} has no content. Put the user's words there, or name their field with --text.`);
  const texts: string[] = [];
  let isResult = false;
  for (const part of listOf(content)) {
    if (!isObject(part)) texts.push(String(part ?? ''));
    else if (part.type === 'tool_use' || part.functionCall) calls.push(part.functionCall ?? part);
    else if (part.type === 'tool_result' || part.functionResponse) isResult = true;
    else if (typeof part.text === 'string') texts.push(part.text);
    // A picture or a sound has no words, and is no empty turn either.
    else if (role === 'user') isResult = true;
  }
  const text = texts.join('\n');
  if (calls.length > 0) return { role, content: text, toolCalls: calls.map(callOf) };
  // Anthropic and Google send a tool's result in the user's name.
  return { role: isResult && !text ? 'tool' : role, content: text };
}

/** Older corpora call the agent `system`. */
function withAgent(messages: DialogueMessage[]): DialogueMessage[] {
  if (messages.some(({ role }) => role === 'assistant')) return messages;
  if (messages.findLastIndex(({ role }) => role === 'system') < 1) return messages;
  return messages.map((message) => (message.role === 'system' ? { ...message, role: 'assistant' } : message));
}

function successOf(given: unknown, place: string): boolean | undefined {
  if (given === undefined || typeof given === 'boolean') return given;
  const word = String(given).trim().toLowerCase();
  if (/^(?:|n\/?a|nan|null|none|-)$/.test(word)) return undefined;
  if (OUTCOMES.has(word)) return OUTCOMES.get(word) === 'yes';
  // As in tau-bench, a part of the reward is no success.
  if (Number(word) >= 0 && Number(word) <= 1 + 1e-6) return Number(word) >= 1 - 1e-6;
  throw new InputError(
    `${place}: the outcome is ${shown(given)}. Use true or false, or a reward from 0 to 1, or say what counts with --success FIELD=VALUE.`,
  );
}

function outcomeOf(record: Fields, place: string, names: FieldNames): boolean | undefined {
  const [given, wanted] = [fieldOf(record, 'success', names), valuesIn(names.success)];
  if (!wanted) return successOf(given, place);
  const word = String(given ?? '')
    .trim()
    .toLowerCase();
  return word ? wanted.includes(word) : undefined;
}

function endingOf(given: unknown, place: string): DialogueEnding | undefined {
  // Logs also use the name for a time or a flag.
  if (typeof given !== 'string' || !/^\s*\p{L}/u.test(given)) return undefined;
  const ended = ENDS.get(given.trim().toLowerCase());
  if (ended) return ended;
  throw new InputError(`${place}: it ended with ${shown(given)}. Use one of: ${ENDINGS.join(', ')}.`);
}

/** `place` starts a message, and `unnamed` is the id of a record that has none. */
export function dialogueOf(record: unknown, place: string, unnamed: string, names: FieldNames = {}): Dialogue {
  const fields = Array.isArray(record) ? { messages: record } : record;
  const given = isObject(fields) ? fieldOf(fields, 'messages', names) : undefined;
  if (!isObject(fields) || !Array.isArray(given))
    throw new InputError(`${place} has no list of messages. Write it as {"messages": [{"role": …, "content": …}]}.`);
  const nameOf = (what: keyof FieldNames): string | undefined => {
    const value = fieldOf(fields, what, names);
    return (typeof value === 'object' ? JSON.stringify(value) : String(value ?? '')).trim() || undefined;
  };
  const system = nameOf('system');
  return {
    id: nameOf('id') ?? unnamed,
    messages: withAgent(given.map((message, at) => messageOf(message, `${place}, message ${at + 1}`, names))),
    person: nameOf('person'),
    simulator: nameOf('simulator'),
    // In Anthropic's form, this field holds the system prompt.
    system: names.system || !/(?:\S+\s+){4}/.test(system?.slice(0, 200) ?? '') ? system : undefined,
    task: nameOf('task'),
    success: outcomeOf(fields, place, names),
    ended: endingOf(fieldOf(fields, 'ended', names), place),
  };
}
