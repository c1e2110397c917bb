// A dry run has no replies to build the next request on, so stand-ins take their place.

import { Deferred } from '../../src/base/errors.js';
import type { Model } from '../../src/models/types.js';
import type { DialogueAgent } from './agents/agent.js';
import type { User } from './users/user.js';

/** The CLI's words on a dry run give these figures. */
const TURNS = 5;
const WORDS = { user: 25, agent: 60 };

let made = 0;

/** Each is a text of its own, or the requests that follow from them would count as one. */
const filler = (words: number): string => `${++made}${' word'.repeat(words)}`;

function otherwise<T>(work: Promise<T>, standIn: () => T): Promise<T> {
  return work.catch((error: unknown) => {
    if (error instanceof Deferred) return standIn();
    throw error;
  });
}

export function rehearsedUser(user: User): User {
  return {
    decide: (role, turns, repeat) =>
      otherwise(user.decide(role, turns, repeat), () => ({
        ended: turns.filter((turn) => turn.role === 'user').length < TURNS ? undefined : 'done',
        reason: '',
      })),
    speak: (...given) => otherwise(user.speak(...given), () => filler(WORDS.user)),
  };
}

export function rehearsedModel(model: Model): Model {
  return { send: (request) => otherwise(model.send(request), () => ({ text: filler(WORDS.agent), usage: {} })) };
}

/** In place of an agent that may spend money of its own. */
export const standInAgent: DialogueAgent = async () => ({ content: `${filler(WORDS.agent)}?` });
