import type { CheckResult, Fault } from '../../src/scoring/verdict/verdict.js';
import type { Lead } from './types.js';

export type Way = Omit<Lead, 'id' | 'text'>;

/** `place` counts a check's faults from 0. */
export const leadId = (check: string, place: number): string => `${check}-${place + 1}`;

/** A lead for each fault of a verdict. `wayTo` knows which of its benchmark's cases are behind one. */
export function leadsOf(
  verdict: { checks: Readonly<Record<string, CheckResult>> } | undefined,
  wayTo: (fault: Fault, check: string) => Way,
): Lead[] {
  return Object.entries(verdict?.checks ?? {}).flatMap(([check, { faults }]) =>
    faults.map((fault, place) => ({ id: leadId(check, place), text: `It ${fault.text}.`, ...wayTo(fault, check) })),
  );
}

export const signOf = ({ real, simulated }: Fault): number => (simulated > real ? 1 : -1);
