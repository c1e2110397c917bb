import { sumBy } from '../src/base/collections.js';
import { Stop } from '../src/base/errors.js';
import { costText } from '../src/base/strings.js';
import { latch } from '../src/models/halt.js';
import type { Job } from '../src/runs/job.js';
import { OUTPUT } from './records.js';
import type { Output } from './types.js';

/** Holds a subject that spends by itself to the job's limit. It tells a cost only afterwards, so each ask reserves one. */
export interface Purse {
  /** Waits until one more ask fits. Call what it gives once that ask has ended. */
  reserve(): Promise<() => void>;
  count(output: Output, earlier: Output | undefined): void;
}

export function reportedCost(outputs: Iterable<Output>): number {
  return sumBy(outputs, ({ usage }) => usage?.cost ?? 0);
}

/** `type` names the records that each hold one ask's cost. */
export function openPurse(job: Job, type = OUTPUT): Purse {
  const known = { total: 0, dearest: 0, outputs: 0, priced: 0, unpriced: 0 };
  let inFlight = 0;
  let landing = latch();

  function count({ usage, failure }: Output, earlier?: Output): void {
    const cost = (usage?.cost ?? 0) - (earlier?.usage?.cost ?? 0);
    known.total += cost;
    known.dearest = Math.max(known.dearest, cost);
    if (usage?.cost !== undefined) known.priced += 1;
    else if (usage?.input || usage?.output) known.unpriced += 1;
    if (usage || failure === undefined) known.outputs += 1;
  }
  for (const output of job.journal.all<Output>(type).values()) count(output);

  /** Whether one more ask fits beside those in flight. */
  function hasRoom({ maxCost, spent, isShared }: NonNullable<ReturnType<Job['limit']>>): boolean {
    if (known.outputs === 0) return inFlight === 0;
    // One that reports nothing is taken to be free only where the limit has something else to hold.
    if (known.unpriced > 0 || (known.priced === 0 && !isShared)) {
      throw new Stop(
        'The plug-in reports no cost, so --max-cost cannot hold it. Have it return usage: {cost}, which may be 0, or leave --max-cost out.',
      );
    }
    const used = spent + known.total;
    if (known.dearest === 0 || used + (inFlight + 1) * known.dearest <= maxCost + 1e-9) return true;
    if (inFlight > 0) return false;
    throw new Stop(
      `The plug-in's next answer could pass the spending limit of ${costText(maxCost)}: ${costText(used)} is spent. Raise --max-cost to go on.`,
    );
  }

  return {
    count,
    async reserve() {
      for (let limit = job.limit(); limit && !job.dryRun && !hasRoom(limit); limit = job.limit()) await landing.opened;
      inFlight += 1;
      return () => {
        inFlight -= 1;
        landing.open();
        landing = latch();
      };
    },
  };
}
