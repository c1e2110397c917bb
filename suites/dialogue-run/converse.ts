// One dialogue, on the session loop. Each move is journaled as it is made, so a resume pays for none twice.

import { counted } from '../../src/base/strings.js';
import { speechOf } from '../../src/dialogue/turns.js';
import { type Parties, playSession } from '../../src/runs/session.js';
import type { AgentReply, DialogueAgent } from './agents/agent.js';
import type { Place } from './stage.js';
import type { Played, Scene, Turn } from './types.js';
import type { Decision, User } from './users/user.js';

export interface Players {
  user: User;
  agent: DialogueAgent;
  /** The most messages that the user sends. */
  cap: number;
}

export interface Sitting {
  repeat: number;
  session: string;
  place: Place;
  /** The move of this name from an earlier sitting, or else a new one, which it keeps. */
  move<T>(name: string, make: () => Promise<T>): Promise<T>;
}

export const agentMove = (turn: number): string => `agent/${turn}`;

type Ending = Pick<Played, 'ended' | 'reason'>;

export async function converse(
  scene: Scene,
  { user, agent, cap }: Players,
  { repeat, session, place, move }: Sitting,
): Promise<Played> {
  const { id, context, role, opening } = scene;
  const { world, system } = place;
  const turns: Turn[] = [...opening];
  const replies: AgentReply[] = [];
  let ending: Ending | undefined;

  async function reply(): Promise<AgentReply> {
    const before = world.calls.length;
    const given = await agent({ task: { id, context }, repeat, session, system, turns, earlier: replies, world });
    return { ...given, calls: world.calls.slice(before) };
  }

  async function speak(): Promise<Ending | undefined> {
    const written = await move(`says/${replies.length}`, () => user.speak(role, turns, repeat));
    // A model may add a stop signal that it knows from elsewhere. Its words still reach the agent.
    const [said] = speechOf({ messages: [{ role: 'user', content: written }] }).turns;
    if (!said) return { ended: 'stopped', reason: 'The user wrote a stop signal in place of a message.' };
    turns.push({ role: 'user', content: said.text });
    return said.text ? undefined : { ended: 'stopped', reason: 'The user wrote nothing.' };
  }

  // The first step shows nothing, and the last lets the user stop but not speak: so every message gets its reply.
  const parties: Parties<AgentReply | null, Ending | undefined> = {
    async show(steps) {
      if (steps.length === 0) return null;
      const made = await move(agentMove(replies.length), reply);
      const calls = [...(made.calls ?? []), ...(made.ownCalls ?? [])];
      replies.push(made);
      turns.push({ role: 'assistant', content: made.content, ...(calls.length > 0 && { calls }) });
      if (made.error) ending = { ended: 'error', reason: made.error };
      else if (made.done) ending = { ended: 'agent', reason: 'The agent ended the dialogue.' };
      return ending ? undefined : made;
    },
    async act(shown, steps) {
      if (shown === null) return turns.at(-1)?.role === 'user' ? undefined : speak();
      const { ended, reason }: Decision = await move(`decides/${replies.length}`, () =>
        user.decide(role, turns, repeat),
      );
      if (ended) return { ended, reason };
      return steps.length < cap ? speak() : undefined;
    },
    leaves: (did) => did !== undefined,
  };
  const { steps } = await playSession(parties, cap + 1);
  return {
    turns,
    ...(ending ??
      steps.at(-1)?.did ?? { ended: 'cap', reason: `The user would have gone on, after ${counted(cap, 'message')}.` }),
    reported: replies.findLast(({ success }) => success !== undefined)?.success,
    changes: place.changes?.(),
  };
}
