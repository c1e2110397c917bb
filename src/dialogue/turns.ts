// What the user said, apart from the tool calls and stop signals that share their role.
import { wordsOf } from '../base/words.js';
import type { Dialogue, DialogueEnding } from './dialogue.js';

export interface Turn {
  /** Its place among the dialogue's messages. */
  readonly place: number;
  /** Without any signal. Empty where the user sent nothing. */
  readonly text: string;
}

export interface Speech {
  readonly turns: readonly Turn[];
  /** The place of the user's last message, if it holds a stop signal. */
  readonly signalAt?: number;
  /** As recorded, or else as the signal tells. */
  readonly ended?: DialogueEnding;
}

/** The markers of tau-bench, UserSimCRS and UserLM, and the usual bracketed ones. Models often put them in quotes. */
const MARKER = String.raw`###\s?(?:STOP|TRANSFER|OUT-OF-SCOPE|END|DONE)\s?###|\\(?:end|giveup)\b(?!\{)|<\|endconversation\|>|\[(?:END|STOP|DONE)(?:[ _](?:OF[ _])?(?:CONVERSATION|CHAT|DIALOGUE))?\]|<(?:END|STOP|DONE)>`;
/** What follows a leading command, such as `\giveup`, is a note to the harness. */
const SIGNAL = new RegExp(String.raw`^\s*\\(?:end|giveup)\b(?!\{)[^]*|['"\x60*]{0,2}(?:${MARKER})['"\x60*]{0,2}`, 'g');

/** `signal` is a global pattern, for a harness with markers of its own. */
export function speechOf({ messages, ended }: Pick<Dialogue, 'messages' | 'ended'>, signal = SIGNAL): Speech {
  const turns: Turn[] = [];
  let last: { place: number; signal?: string } | undefined;
  for (const [place, { role, content, toolCalls }] of messages.entries()) {
    if (role !== 'user') continue;
    last = { place, signal: content.match(signal)?.find(Boolean) };
    const text = (last.signal ? content.replace(signal, ' ') : content).trim();
    if (text || !(last.signal || toolCalls?.length)) turns.push({ place, text });
  }
  if (!last?.signal) return { turns, ended };
  return { turns, signalAt: last.place, ended: ended ?? (/give.?up/i.test(last.signal) ? 'gave-up' : 'stopped') };
}

const UNSPACED = /\p{Script=Han}/u;

/** Words lie between spaces, as the field counts them. Chinese has none, so it is segmented. */
export function wordCount(text: string, words?: readonly string[]): number {
  return UNSPACED.test(text) ? (words ?? wordsOf(text)).length : (text.match(/\S+/g)?.length ?? 0);
}
