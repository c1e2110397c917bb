import { z } from 'zod';
import { isObject, type Json, type JsonObject, jsonOrNothing } from '../../../src/base/json.js';
import { NOW } from '../world/clock.js';
import type { Outcome } from '../world/world.js';
import { evaluate } from './sandbox.js';

/** A simulator's answer to one call, with the state that it leaves. */
type Simulated = (Outcome & { state: JsonObject }) | { fault: string };

/** The clock and the dice depend on the state alone, so that a try can be repeated. */
const FIXED_CHANCE = `(() => {
  const Real = Date, now = ${Date.parse(`${NOW}Z`)};
  globalThis.Date = class extends Real {
    constructor(...parts) { super(...(parts.length ? parts : [now])); }
    static now() { return now; }
  };
  let seed = 1;
  for (let at = 0; at < omniCall.length; at++) seed = (seed * 31 + omniCall.charCodeAt(at)) % 2147483647 || 1;
  Math.random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  globalThis.structuredClone = (value) => JSON.parse(JSON.stringify(value));
  globalThis.console = { log() {}, warn() {}, error() {} };
})();`;

const HARNESS = `(() => {
  const { state = initialState, tool, input } = JSON.parse(omniCall);
  const before = JSON.stringify(state);
  const simulate = call;
  if (tool === undefined) return JSON.stringify({ state, output: '', isError: false });
  try {
    const result = simulate(state, tool, input);
    return JSON.stringify({ state, output: typeof result === 'string' ? result : JSON.stringify(result ?? null), isError: false });
  } catch (error) {
    if (error === null || error instanceof InternalError) throw error;
    return JSON.stringify({ state: JSON.parse(before), output: String(error?.message ?? error), isError: true });
  }
})()`;

const answer = z.object({ state: z.custom<JsonObject>(isObject), output: z.string(), isError: z.boolean() });

/**
 * Makes one call of a simulator: code that defines `initialState` and `call(state, tool, args)`. With no state it
 * starts from the first, and with no tool it only gives that state.
 */
export async function simulate(
  code: string,
  step: { state?: JsonObject; tool?: string; input?: Json },
): Promise<Simulated> {
  const given = `const omniCall = ${JSON.stringify(JSON.stringify(step))};`;
  const evaluation = await evaluate(`${given}\n${FIXED_CHANCE}\n${code}\n;${HARNESS}`);
  if ('fault' in evaluation) return evaluation;
  return (
    answer.safeParse(jsonOrNothing(evaluation.value)).data ?? { fault: 'has a state that is not a plain JSON object' }
  );
}
