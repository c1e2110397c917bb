import { Stop } from '../../../src/base/errors.js';
import { hashOf } from '../../../src/base/hash.js';
import { CHARGE, type Charge } from '../../../src/models/usage.js';
import type { Job } from '../../../src/runs/job.js';
import { AGENT_ROLE, type DialogueAgent } from './agent.js';
import type { OutsideAgent, OwnUsage } from './outside.js';

/** A turn's cost is told only afterwards, and grows with the dialogue, so this many times the dearest so far is held. */
const HELD = 2;

/** Puts what an outside agent says that it spent on the run's one bill, beside the simulated user's requests. */
export function billed(agent: OutsideAgent, name: string, job: Job): DialogueAgent {
  const { bill } = job;
  if (!bill) throw new RangeError('An outside agent cannot be run in a worker process.');
  const who = { role: AGENT_ROLE, model: name };
  const costs = [...job.journal.all<Charge>(CHARGE).values()].flatMap(({ role, cost }) =>
    role === who.role ? (cost ?? []) : [],
  );
  let dearest = costs.reduce((most, cost) => Math.max(most, cost), 0);
  /** Under a limit, the first turn goes alone, since nothing yet says what one costs. */
  let first: Promise<unknown> | undefined = costs.length > 0 || !job.limit() ? Promise.resolve() : undefined;

  const turn: DialogueAgent = async (prompt) => {
    const id = bill.nextId(hashOf([prompt.session, prompt.turns.length]).slice(0, 32));
    const held = HELD * dearest;
    const land = await bill.reserve(id, { ...who, state: 'held', held });
    try {
      const { usage: { cost, ...usage } = {} as OwnUsage, ...reply } = await agent(prompt);
      if (cost !== undefined || usage.input !== undefined) bill.put(id, { ...who, state: 'paid', usage, cost });
      else if (held > 0 && !reply.error) bill.put(id, { ...who, state: 'free' });
      dearest = Math.max(dearest, cost ?? 0);
      const limit = job.limit();
      if (limit && dearest === 0 && cost === undefined && !reply.error) {
        if (limit.isShared)
          job.warn('The agent reports no usage.cost, so --max-cost holds only what the models spend.');
        else
          job.stop(
            new Stop(
              'The agent reports no cost, so --max-cost cannot hold it. Have it return usage: {cost}, which may be 0, or leave --max-cost out.',
            ),
          );
      }
      return reply;
    } finally {
      land();
    }
  };
  return async (prompt) => {
    if (first) {
      await first;
      job.signal.throwIfAborted();
      return turn(prompt);
    }
    const reply = turn(prompt);
    first = reply.catch(() => {});
    return reply;
  };
}
