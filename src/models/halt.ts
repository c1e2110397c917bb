import { setMaxListeners } from 'node:events';
import { interruption, type Stop } from '../base/errors.js';

/** How long replies in flight have to arrive after Ctrl-C. They are already paid for. */
const GRACE_MS = 3000;

/** Ends a gateway's sending: nothing new goes out, and all that waits is woken with the reason. */
export interface Halt {
  /** Gives back the first reason, to be thrown. */
  stop(reason: Stop): Stop;
  check(): void;
  until<T>(promise: Promise<T>): Promise<T>;
  pause(milliseconds: number): Promise<void>;
  /** Fires when replies in flight are given up. */
  readonly abandoned: AbortSignal;
  dispose(): void;
}

export function haltOn(signal: AbortSignal): Halt {
  const abandon = new AbortController();
  setMaxListeners(0, abandon.signal);
  const waiters = new Set<(reason: Stop) => void>();
  let reason: Stop | undefined;

  function stop(given: Stop): Stop {
    reason ??= given;
    for (const wake of waiters) wake(reason);
    waiters.clear();
    return reason;
  }
  function interrupt(): void {
    const first = stop(interruption());
    setTimeout(() => abandon.abort(first), GRACE_MS).unref();
  }
  function until<T>(promise: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      if (reason) reject(reason);
      else waiters.add(reject);
      promise.then(resolve, reject).finally(() => waiters.delete(reject));
    });
  }
  if (signal.aborted) interrupt();
  else signal.addEventListener('abort', interrupt, { once: true });

  return {
    stop,
    until,
    abandoned: abandon.signal,
    check() {
      if (reason) throw reason;
    },
    async pause(milliseconds) {
      let timer: NodeJS.Timeout | undefined;
      await until(new Promise((done) => (timer = setTimeout(done, milliseconds)))).finally(() => clearTimeout(timer));
    },
    dispose: () => signal.removeEventListener('abort', interrupt),
  };
}

/** A promise with the function that fulfils it. */
export function latch(): { opened: Promise<void>; open: () => void } {
  let open = (): void => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { opened, open };
}
