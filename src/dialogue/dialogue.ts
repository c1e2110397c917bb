// A whole conversation between a user and an agent, and its form as a line of JSON.

export interface DialogueMessage {
  readonly role: 'system' | 'user' | 'assistant' | 'tool';
  /** As it was sent, with any stop signal. Empty where the message only calls tools. */
  readonly content: string;
  /** `arguments` is JSON text. */
  readonly toolCalls?: readonly { readonly name: string; readonly arguments: string }[];
}

/**
 * Why a dialogue ended. The first three are the user's doing: their goal was met, they gave up, or they stopped and
 * gave no reason. At the `cap` on turns, or after an `error`, the user would have gone on.
 */
export const ENDINGS = ['done', 'gave-up', 'stopped', 'agent', 'cap', 'error'] as const;
export type DialogueEnding = (typeof ENDINGS)[number];

export interface Dialogue {
  readonly id: string;
  readonly messages: readonly DialogueMessage[];
  /** The real person, or the persona that was played. One person's dialogues are resampled together. */
  readonly person?: string;
  /** What played the user. */
  readonly simulator?: string;
  /** The agent that the user talked to. */
  readonly system?: string;
  /** Dialogues of one task are tries of it. */
  readonly task?: string;
  /** Whether the agent met the user's goal. Absent where nobody judged it. */
  readonly success?: boolean;
  readonly ended?: DialogueEnding;
}

export const isUsersEnding = (ended: DialogueEnding | undefined): boolean =>
  ended === 'done' || ended === 'gave-up' || ended === 'stopped';

/** One line of JSON Lines, without its line end. Messages are in OpenAI's chat form, and other fields are kept. */
export function dialogueLine<Whole extends Dialogue>({ messages, ...about }: Whole): string {
  const chat = messages.map(({ role, content, toolCalls }) => ({
    role,
    content,
    tool_calls: toolCalls?.length ? toolCalls.map((call) => ({ type: 'function', function: call })) : undefined,
  }));
  return JSON.stringify({ ...about, messages: chat });
}
