import pLimit from 'p-limit';
import { Stop } from '../../base/errors.js';
import type { Call, Send } from '../call.js';
import { ServerError } from '../errors.js';
import type { Halt } from '../halt.js';

/** Slots won back by each reply. */
const RECOVERY = 0.25;
const LONGEST_SHARED_WAIT_MS = 60_000;

/** A wrapper with a state of its own, which all the roles on one server share. */
export type Limiter = <C extends Call, R>(next: Send<C, R>) => Send<C, R>;

/** Bounds the requests in flight. The bound halves when the server is overloaded, and grows back with its replies. */
export function slots(most: number, halt: Halt): Limiter {
  const limit = pLimit(most);
  let allowed = most;
  let cuts = 0;
  let quietUntil = 0;

  function resize(size: number): void {
    allowed = Math.min(most, Math.max(1, size));
    if (limit.concurrency !== Math.floor(allowed)) limit.concurrency = Math.floor(allowed);
  }

  return (next) => (call) =>
    limit(async () => {
      while (quietUntil > Date.now()) await halt.pause(quietUntil - Date.now());
      halt.check();
      const cutsBefore = cuts;
      try {
        const result = await next(call);
        resize(allowed + RECOVERY);
        return result;
      } catch (error) {
        // Before this slot is free, so that the next request does not go out to the same end.
        if (error instanceof Stop) throw halt.stop(error);
        if (error instanceof ServerError && [429, 529].includes(error.fault.status ?? 0)) {
          quietUntil = Math.max(
            quietUntil,
            Date.now() + Math.min(error.fault.retryAfterMs ?? 0, LONGEST_SHARED_WAIT_MS),
          );
          // Requests that left before the last cut say nothing of the new bound.
          if (cuts === cutsBefore) {
            cuts++;
            resize(allowed / 2);
          }
        }
        throw error;
      }
    });
}
