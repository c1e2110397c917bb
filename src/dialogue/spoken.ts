// The user's side of a dialogue: all that an audit reads, and small enough to hold 100,000 of.
import { cutText } from '../base/strings.js';
import type { Dialogue } from './dialogue.js';
import { agentBefore, type LapseKind, lapsesIn } from './lapses.js';
import { speechOf } from './turns.js';

export interface Spoken extends Omit<Dialogue, 'messages'> {
  readonly turns: readonly string[];
  /** By turn: the start of what the agent had just said. */
  readonly heard: readonly string[];
  /** `turn` counts from 0. One past the last is the stop itself. */
  readonly lapses: readonly { kind: LapseKind; turn: number }[];
  /** By turn, where a judge read it: -1, 0 or 1. */
  readonly sentiments?: readonly (number | null)[];
}

const HEARD_LENGTH = 120;

export function spokenOf(dialogue: Dialogue, signal?: RegExp): Spoken {
  const { id, person, simulator, system, task, success, messages } = dialogue;
  const speech = speechOf(dialogue, signal);
  const { turns, ended } = speech;
  return {
    ...{ id, person, simulator, system, task, success, ended },
    turns: turns.map(({ text }) => text),
    heard: turns.map(({ place }) => cutText(agentBefore(messages, place), HEARD_LENGTH)),
    lapses: lapsesIn(dialogue, speech).map(({ kind, place }) => ({
      kind,
      turn: turns.filter((turn) => turn.place < place).length,
    })),
  };
}

/** The dialogue as a cap on turns would have left it. */
export function cappedAt(spoken: Spoken, cap: number): Spoken {
  if (spoken.turns.length < cap) return spoken;
  return {
    ...spoken,
    ended: 'cap',
    turns: spoken.turns.slice(0, cap),
    lapses: spoken.lapses.filter(({ turn }) => turn < cap),
    sentiments: spoken.sentiments?.slice(0, cap),
  };
}

/** The dialogue less the user's first turn. */
export function afterOpening({ turns, heard, lapses, ...about }: Spoken): Spoken {
  const later = lapses.flatMap(({ kind, turn }) => (turn > 0 ? [{ kind, turn: turn - 1 }] : []));
  return { ...about, turns: turns.slice(1), heard: heard.slice(1), lapses: later };
}
