import { setImmediate as nextTurn } from 'node:timers/promises';

/** Work that never waits for anything must still let signals, timers and replies in. */
const LONGEST_TURN_MS = 10;

export interface Pool {
  /** Waits for a free place, then starts the task. `done` never rejects: an error goes to the pool's `onError`. */
  start(task: () => Promise<void>): Promise<{ done: Promise<void> }>;
}

/** Runs at most `width` tasks at once, first come first served. Unlike a queue, it makes the producer wait. */
export function createPool(width: number, onError: (error: unknown) => void): Pool {
  let free = width;
  let turnStart = performance.now();
  const waiting: (() => void)[] = [];
  const release = (): void => {
    const next = waiting.shift();
    if (next) next();
    else free += 1;
  };
  return {
    async start(task) {
      if (free > 0) free -= 1;
      else await new Promise<void>((resolve) => waiting.push(resolve));
      if (performance.now() - turnStart > LONGEST_TURN_MS) {
        await nextTurn();
        turnStart = performance.now();
      }
      return { done: task().catch(onError).finally(release) };
    },
  };
}
