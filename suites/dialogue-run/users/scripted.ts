import { asks, asksFor, kindOf, untold } from '../tasks/details.js';
import type { Turn } from '../types.js';
import type { User } from './user.js';

const GO_AHEAD = 'Yes, please go ahead.';

const lastReply = (turns: readonly Turn[]): string => turns.at(-1)?.content ?? '';

/** It states its goal, gives the details that are asked for, agrees when there are none left, and stops once nothing is asked. */
export const scriptedUser: User = {
  async decide(_, turns) {
    if (!asks(lastReply(turns))) return { ended: 'stopped', reason: 'The agent asked nothing more.' };
    const isStuck = turns.filter(({ role, content }) => role === 'user' && content === GO_AHEAD).length >= 2;
    return isStuck
      ? { ended: 'gave-up', reason: 'The agent keeps asking, and there is nothing more to tell.' }
      : { reason: 'The agent asked.' };
  },
  async speak({ goal = '', details }, turns) {
    if (!turns.some(({ role }) => role === 'user')) return goal;
    const left = untold(details, turns);
    const named = left.filter(([name]) => asksFor(lastReply(turns), kindOf(name)));
    return (named.length > 0 ? named : left).map(([name, value]) => `[${name}] is ${value}`).join('; ') || GO_AHEAD;
  },
};
