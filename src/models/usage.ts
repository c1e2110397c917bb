import { groupBy, sumBy } from '../base/collections.js';
import type { Log, RoleUsage, Usage } from './types.js';

/** The log's type of record for money. */
export const CHARGE = 'charge';

/**
 * `held`: sent, with no reply yet or ever, so it may cost up to `held`. `paid`: the server replied.
 * `free`: the server refused it. `cached`: another run paid for it.
 */
export interface Charge {
  role: string;
  model: string;
  state: 'held' | 'paid' | 'free' | 'cached';
  usage?: Usage;
  /** US dollars; absent where the price or the usage is unknown. */
  cost?: number;
  /** The most that it can cost, kept for as long as `cost` is unknown. */
  held?: number;
}

function roleUsage(charges: readonly Charge[]): RoleUsage {
  const paid = charges.filter((charge) => charge.state === 'paid');
  const total = (field: keyof Usage): number => sumBy(paid, (charge) => charge.usage?.[field] ?? 0);
  const usage: RoleUsage = {
    model: charges.at(-1)?.model ?? '',
    requests: paid.length,
    cached: charges.filter((charge) => charge.state === 'cached').length,
    cost: paid.every((charge) => charge.cost !== undefined) ? sumBy(paid, (charge) => charge.cost ?? 0) : null,
  };
  for (const field of ['input', 'output'] as const) {
    if (paid.every((charge) => charge.usage?.[field] !== undefined)) usage[field] = total(field);
  }
  // Some servers leave these out of a reply that used no prefix cache.
  for (const field of ['cacheRead', 'cacheWrite'] as const) {
    if (paid.some((charge) => charge.usage?.[field] !== undefined)) usage[field] = total(field);
  }
  const unsettled = sumBy(charges, (charge) => charge.held ?? 0);
  return unsettled > 0 ? { ...usage, unsettled } : usage;
}

/** What each role used, over all of a run's sittings. */
export function usageOf(log: Pick<Log, 'all'>): Record<string, RoleUsage> {
  const byRole = groupBy(log.all<Charge>(CHARGE).values(), (charge) => charge.role);
  return Object.fromEntries([...byRole].map(([role, charges]) => [role, roleUsage(charges)]));
}
