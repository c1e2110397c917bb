import { groupBy } from '../../../src/base/collections.js';
import { canonicalJson, isObject, type Json, type JsonObject } from '../../../src/base/json.js';
import { rounded } from '../../../src/scoring/rounding.js';
import { simulate } from '../simulators/simulate.js';
import type { Outcome } from '../world/world.js';
import { type Probe, parsedOutput } from './probe.js';

export interface Replayed {
  probe: Probe;
  simulated: Outcome | { fault: string };
  /** Both succeeded, or both failed. */
  sameOutcome: boolean;
  /** And where both succeeded, with equal results. Errors' words are not compared. */
  sameOutput: boolean;
}

/** A simulator that keeps hanging is not given its full time on every call. */
const MAX_FAULTS = 3;

/** Puts a transcript's calls to a simulator in order, from its first state. */
export async function replay(code: string, transcript: readonly Probe[]): Promise<Replayed[]> {
  const ids = new Map<Json, Json>();
  const faults: { fault: string }[] = [];
  const replayed: Replayed[] = [];
  let state: JsonObject | undefined;
  for (const probe of transcript) {
    const result =
      faults[MAX_FAULTS - 1] ?? (await simulate(code, { state, tool: probe.tool, input: withIds(probe.input, ids) }));
    if ('fault' in result) {
      faults.push(result);
      replayed.push({ probe, simulated: result, sameOutcome: false, sameOutput: false });
      continue;
    }
    const { state: next, ...simulated } = result;
    state = next;
    const [real, made] = [parsedOutput(probe.output), parsedOutput(simulated.output)];
    const sameOutcome = simulated.isError === probe.isError;
    if (sameOutcome) pairIds(real, made, ids);
    const sameOutput = sameOutcome && (probe.isError || canonicalJson(withIds(real, ids)) === canonicalJson(made));
    replayed.push({ probe, simulated, sameOutcome, sameOutput });
  }
  return replayed;
}

const ID_FIELD = /^id$|_id$|[a-z]Id$/;

/** No simulator can guess the ids that a server invents. So the first of its own in the same place stands for each. */
function pairIds(real: Json | undefined, made: Json | undefined, ids: Map<Json, Json>): void {
  if (typeof real !== 'object' || typeof made !== 'object' || !real || !made) return;
  for (const [key, value] of Object.entries(real)) {
    const twin = (made as JsonObject)[key];
    const isId = ID_FIELD.test(key) && typeof value === 'string' && typeof twin === 'string';
    if (isId && !ids.has(value) && ![...ids.values()].includes(twin)) ids.set(value, twin);
    else pairIds(value, twin, ids);
  }
}

function withIds(value: Json, ids: ReadonlyMap<Json, Json>): Json {
  if (Array.isArray(value)) return value.map((part: Json) => withIds(part, ids));
  if (!isObject(value)) return ids.get(value) ?? value;
  return Object.fromEntries(Object.entries(value).map(([key, part = null]) => [key, withIds(part, ids)]));
}

/** From 0 to 100. */
export interface Fidelity {
  /** The paper's measure: it succeeds and fails where the server does. */
  outcome: number | null;
  /** Among the calls that the server accepted, an equal result. */
  output: number | null;
  outcomeByKind: Record<string, number | null>;
}

/** The held-out calls that are new: one that the writer saw, with the same result, would only test its memory. */
export function testCalls(transcript: readonly Probe[]): Probe[] {
  const identity = ({ tool, input, output }: Probe): string => canonicalJson([tool, input, output]);
  const shown = new Set(transcript.filter(({ heldOut }) => !heldOut).map(identity));
  return transcript.filter((probe) => probe.heldOut && !shown.has(identity(probe)));
}

export function percentOf<T>(items: readonly T[], holds: (item: T) => boolean): number | null {
  return items.length === 0 ? null : rounded((100 * items.filter(holds).length) / items.length);
}

export async function measureFidelity(code: string, transcript: readonly Probe[]): Promise<Fidelity> {
  const tests = new Set(testCalls(transcript));
  const results = (await replay(code, transcript)).filter(({ probe }) => tests.has(probe));
  const outcomeOf = (some: readonly Replayed[]): number | null => percentOf(some, ({ sameOutcome }) => sameOutcome);
  const accepted = results.filter(({ probe }) => !probe.isError);
  const byKind = [...groupBy(results, ({ probe }) => probe.kind)];
  return {
    outcome: outcomeOf(results),
    output: percentOf(accepted, ({ sameOutput }) => sameOutput),
    outcomeByKind: Object.fromEntries(byKind.map(([kind, some]) => [kind, outcomeOf(some)])),
  };
}
