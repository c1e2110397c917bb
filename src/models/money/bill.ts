import { Deferred, Stop } from '../../base/errors.js';
import { costText } from '../../base/strings.js';
import { type Halt, latch } from '../halt.js';
import type { GatewayOptions } from '../types.js';
import { CHARGE, type Charge } from '../usage.js';
import { askAgainMs, CRUMB, type Limit, openLimit } from './limit.js';

/** A run's money, over all its sittings. A charge's id is its request's key, a slash and a mark of the try. */
export interface Bill {
  limit: Limit;
  put(id: string, charge: Charge): void;
  /** An id for the next try of a request. */
  nextId(key: string): string;
  /** This run paid for a reply to the request. */
  paidFor(key: string): boolean;
  /** Waits until an amount fits under the limit, and records it. The function given back ends its flight. */
  reserve(id: string, charge: Charge): Promise<() => void>;
  /** Sets an amount aside for a batch not yet submitted, if it fits. A negative amount gives it back. */
  setAside(amount: number): boolean;
  /** Notes that a request must wait for batches to settle, since its cost does not fit yet. */
  holdBack(): Deferred;
  /** Why requests were held back since the last call, if any were. */
  takeHeldBack(): Stop | undefined;
  spent(): number | null;
}

const keyOf = (id: string): string => id.slice(0, id.indexOf('/'));

export function openBill({ log, maxCost, others }: GatewayOptions, halt: Halt): Bill {
  const limit = openLimit(maxCost, others);
  const paid = new Set<string>();
  const totals = { cost: 0, held: 0, unknown: 0, batches: 0 };
  let aside = 0;
  let inFlight = 0;
  let heldBack = false;
  let landing = latch();

  function count(id: string, charge: Charge | undefined, sign: 1 | -1): void {
    if (!charge || charge.state === 'cached') return;
    totals.cost += sign * (charge.cost ?? 0);
    totals.held += sign * (charge.held ?? 0);
    limit.add(sign * ((charge.cost ?? 0) + (charge.held ?? 0)));
    if (charge.state === 'held' && charge.batch) totals.batches += sign;
    if (charge.state === 'paid' && charge.cost === undefined) totals.unknown += sign;
    if (charge.state === 'paid') paid.add(keyOf(id));
  }
  for (const [id, charge] of log.all<Charge>(CHARGE)) count(id, charge, 1);

  function put(id: string, charge: Charge): void {
    const earlier = log.get<Charge>(CHARGE, id);
    log.put(CHARGE, id, charge);
    count(id, earlier, -1);
    count(id, charge, 1);
  }
  function limitReached(): Stop {
    const unsure =
      totals.held > CRUMB ? `, and up to ${costText(totals.held)} more on requests with no known bill` : '';
    return new Stop(
      `The next request could pass the spending limit of ${costText(limit.dollars)}: ${costText(Math.max(0, limit.settled() - totals.held - aside))} is spent${unsure}. Raise --max-cost to go on.`,
    );
  }

  function holdBack(): Deferred {
    heldBack = true;
    return new Deferred();
  }

  return {
    limit,
    put,
    holdBack,
    takeHeldBack() {
      const reason = heldBack ? limitReached() : undefined;
      heldBack = false;
      return reason;
    },
    paidFor: (key) => paid.has(key),
    spent: () => (totals.unknown > 0 ? null : totals.cost),
    nextId(key) {
      let attempt = 0;
      while ((log.get<Charge>(CHARGE, `${key}/${attempt}`)?.state ?? 'free') !== 'free') attempt++;
      return `${key}/${attempt}`;
    },
    async reserve(id, charge) {
      const held = charge.held ?? 0;
      // Most requests cost less than was held for them, so room may open as they land.
      while (!limit.fits(held)) {
        if (inFlight > 0) await halt.until(landing.opened);
        else if (aside > CRUMB || totals.batches > 0) throw holdBack();
        else if (limit.isWorthWaiting('models', held)) await halt.pause(askAgainMs());
        else throw halt.stop(limitReached());
      }
      halt.check();
      if (held) put(id, charge);
      limit.fly('models', held);
      inFlight++;
      return () => {
        limit.fly('models', -held);
        inFlight--;
        landing.open();
        landing = latch();
      };
    },
    setAside(amount) {
      if (!limit.fits(amount)) return false;
      limit.add(amount);
      aside += amount;
      return true;
    },
  };
}
