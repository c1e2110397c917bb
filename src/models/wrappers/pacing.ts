import type { Halt } from '../halt.js';
import type { Spending } from '../types.js';
import type { Limiter } from './slots.js';

/** Spaces requests evenly, since providers also enforce a minute's limit over its seconds. */
export function pacing({ rpm = Infinity, tpm = Infinity }: Spending, halt: Halt): Limiter {
  let nextTurn = 0;
  return (next) => async (call) => {
    const now = performance.now();
    const turn = Math.max(now, nextTurn);
    // Providers count the output cap against the limit, used or not.
    nextTurn = turn + 60_000 * Math.max(1 / rpm, (call.inputTokens + call.outputCap) / tpm);
    if (turn > now) await halt.pause(turn - now);
    return next(call);
  };
}
