import { knownSum, sumBy } from '../base/collections.js';
import type { Log, RoleUsage } from '../models/types.js';
import { CHARGE, type Charge, usageOf } from '../models/usage.js';
import type { Response } from '../simulators/types.js';
import type { RunUsage } from './benchmark-run.js';

/** What a plug-in said that it spent by itself. */
export function pluginUsage(responses: Iterable<Pick<Response, 'usage'>>, model: string): RoleUsage | undefined {
  const usages: NonNullable<Response['usage']>[] = [];
  for (const { usage } of responses) if (usage) usages.push(usage);
  if (usages.length === 0) return undefined;
  const [input, output] = [knownSum(usages.map((usage) => usage.input)), knownSum(usages.map((usage) => usage.output))];
  const cost = knownSum(usages.map((usage) => usage.cost));
  return { model, requests: usages.length, cached: 0, input: input ?? undefined, output: output ?? undefined, cost };
}

/** What any job used, in all and by role. */
export function runUsage(journal: Pick<Log, 'all'>, plugin?: RoleUsage): RunUsage {
  const roles = { ...usageOf(journal), ...(plugin && { plugin }) };
  const all = Object.values(roles);
  return {
    requests: sumBy(all, (role) => role.requests),
    cached: sumBy(all, (role) => role.cached),
    inputTokens: knownSum(all.map((role) => role.input)),
    outputTokens: knownSum(all.map((role) => role.output)),
    cost: knownSum(all.map((role) => role.cost)),
    roles,
  };
}

/** The log's type of record that names a type whose records hold what a plug-in spent, where that is not its answers. */
export const COSTS_IN = 'costs-in';

/** US dollars that a job's plug-in said that it spent by itself. */
export function pluginCost(journal: Log): number {
  const named = [...journal.all(COSTS_IN).keys()];
  return sumBy(named.length > 0 ? named : ['answer'], (type) =>
    sumBy(journal.all<Pick<Response, 'usage'>>(type).values(), ({ usage }) => usage?.cost ?? 0),
  );
}

/** US dollars that a job has spent, or may yet be billed. */
export function committedIn(journal: Log): number {
  const charges = journal.all<Charge>(CHARGE).values();
  return (
    pluginCost(journal) + sumBy(charges, ({ state, cost = 0, held = 0 }) => (state === 'cached' ? 0 : cost + held))
  );
}
