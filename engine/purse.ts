import { setTimeout as sleep } from 'node:timers/promises';
import { Stop } from '../src/base/errors.js';
import { costText } from '../src/base/strings.js';
import { latch } from '../src/models/halt.js';
import { askAgainMs, type Limit } from '../src/models/money/limit.js';
import type { Job } from '../src/runs/job.js';
import { COSTS_IN } from '../src/runs/usage.js';
import { OUTPUT } from './records.js';
import type { Output } from './types.js';

/** Holds a subject that spends by itself to the job's limit. It tells a cost only afterwards, so each ask reserves one. */
export interface Purse {
  /** Waits until one more ask fits. Call what it gives once that ask has ended. */
  reserve(): Promise<() => void>;
  count(output: Output, earlier: Output | undefined): void;
}

/** `type` names the records that each hold one ask's cost. */
export function openPurse(job: Job, type = OUTPUT): Purse {
  const limit = job.limit() && !job.dryRun ? job.bill?.limit : undefined;
  if (job.limit() && !job.bill) throw new RangeError("A purse belongs in the run's own process.");
  const known = { dearest: 0, outputs: 0, priced: 0, unpriced: 0 };
  let inFlight = 0;
  let held = 0;
  let landing = latch();

  /** Gives what an output added to the cost. */
  function learn({ usage, failure }: Output, earlier?: Output): number {
    const cost = (usage?.cost ?? 0) - (earlier?.usage?.cost ?? 0);
    known.dearest = Math.max(known.dearest, cost);
    if (usage?.cost !== undefined) known.priced += 1;
    else if (usage?.input || usage?.output) known.unpriced += 1;
    if (usage || failure === undefined) known.outputs += 1;
    return cost;
  }
  for (const output of limit ? job.journal.all<Output>(type).values() : []) learn(output);

  /** Each ask in flight may cost as much as the dearest so far. */
  function hold(): void {
    const more = inFlight * known.dearest - held;
    held += more;
    limit?.fly('plugin', more);
    limit?.add(more);
  }

  /** Undefined if one more ask fits beside those in flight, and else what to wait for. */
  function roomIn(limit: Limit): Promise<void> | undefined {
    if (known.outputs === 0) return inFlight === 0 ? undefined : landing.opened;
    // One that reports nothing is taken to be free only where the limit has something else to hold.
    if (known.unpriced > 0 || (known.priced === 0 && !job.limit()?.isShared)) {
      throw new Stop(
        'The plug-in reports no cost, so --max-cost cannot hold it. Have it return usage: {cost}, which may be 0, or leave --max-cost out.',
      );
    }
    if (limit.fits(known.dearest)) return undefined;
    if (inFlight > 0) return landing.opened;
    job.signal.throwIfAborted();
    if (limit.isWorthWaiting('plugin', known.dearest)) return sleep(askAgainMs());
    throw new Stop(
      `The plug-in's next answer could pass the spending limit of ${costText(limit.dollars)}: ${costText(limit.settled())} is spent. Raise --max-cost to go on.`,
    );
  }

  return {
    count(output, earlier) {
      const cost = learn(output, earlier);
      if (cost && type !== OUTPUT && !job.journal.has(COSTS_IN, type)) job.journal.put(COSTS_IN, type, true);
      limit?.add(cost);
      hold();
    },
    async reserve() {
      for (let wait = limit && roomIn(limit); limit && wait; wait = roomIn(limit)) await wait;
      inFlight += 1;
      hold();
      return () => {
        inFlight -= 1;
        hold();
        landing.open();
        landing = latch();
      };
    },
  };
}
