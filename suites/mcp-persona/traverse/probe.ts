import type { Tool } from '@modelcontextprotocol/sdk/types.js';
import { InputError } from '../../../src/base/errors.js';
import { canonicalJson, type Json, type JsonObject, jsonOrNothing } from '../../../src/base/json.js';
import { seeded } from '../../../src/base/random.js';
import { BAD_CALLS } from '../world/tool-error.js';
import type { Outcome } from '../world/world.js';
import { type BadCall, spoil } from './bad-calls.js';
import { plainSchema } from './schema.js';
import { MARK, ownParts, targetsFor } from './targets.js';
import { makeValue, objectsIn, type Seen } from './values.js';

export interface SeedCall {
  tool: string;
  input: JsonObject;
}

/** One line of a transcript. */
export interface Probe extends SeedCall, Outcome {
  /** `valid` refers to what exists, `fresh` to nothing that does, and `repeat` makes the valid call again. */
  kind: 'seed' | 'valid' | 'repeat' | 'fresh' | BadCall;
  /** The last pass is held out from whoever writes a simulator. */
  heldOut: boolean;
}

const isReadOnly = (tool: Tool): boolean => tool.annotations?.readOnlyHint === true;

/**
 * The tools that may be called: those marked read-only, and those allowed by name. What makes things comes first and
 * what may destroy them last, so that each finds something to work on.
 */
export function permittedTools(
  tools: readonly Tool[],
  { allow, skip, seeds }: Record<'allow' | 'skip', readonly string[]> & { seeds: readonly SeedCall[] },
): Tool[] {
  const names = tools.map(({ name }) => name);
  const unknown = [...allow, ...skip, ...seeds.map(({ tool }) => tool)].find((name) => !names.includes(name));
  if (unknown !== undefined) throw new InputError(`The server has no tool ${unknown}. It has: ${names.join(', ')}.`);
  // A call names only the tool, so a name that is listed twice is read-only only if both listings are.
  const writers = new Set(tools.filter((tool) => !isReadOnly(tool)).map(({ name }) => name));
  const permitted = tools.filter(({ name }) => !writers.has(name) || allow.includes(name));
  const forbidden = seeds.find(({ tool }) => !permitted.some(({ name }) => name === tool));
  if (forbidden) {
    throw new InputError(
      `A seed calls ${forbidden.tool}, which is not marked read-only. Name it in --allow, or drop that seed.`,
    );
  }
  if (permitted.length === 0) {
    throw new InputError(
      `No tool is marked read-only. Name those that may be called in --allow, from: ${names.join(', ')}.`,
    );
  }
  const turn = (tool: Tool): number => (isReadOnly(tool) ? 1 : tool.annotations?.destructiveHint === true ? 2 : 0);
  return permitted.filter(({ name }) => !skip.includes(name)).sort((a, b) => turn(a) - turn(b));
}

interface ProbePlan {
  tools: readonly Tool[];
  seeds: readonly SeedCall[];
  passes: number;
  seed: number;
  /** Makes the call with this place in the transcript. */
  ask(probe: Omit<Probe, keyof Outcome>, index: number): Promise<Outcome>;
  onTool?(): void;
}

export function parsedOutput(output: string): Json {
  const value = jsonOrNothing(output);
  return value === undefined ? output.trim() : value;
}

/** Tool-Traverse. Given the same answers it makes the same calls, so a transcript that was cut short can go on. */
export async function probeServer({ tools, seeds, passes, seed, ask, onTool }: ProbePlan): Promise<Probe[]> {
  const random = seeded('traverse', seed);
  const transcript: Probe[] = [];
  // A write is aimed only at what the probing itself made or the user's seeds name, never at what a read turned up.
  const made: Seen = [];
  const read: Seen = [];
  let count = 0;
  const fresh = (): string => `${MARK}${seed}-${++count}`;

  async function probe(tool: Tool, kind: Probe['kind'], input: JsonObject, heldOut: boolean): Promise<void> {
    const head = { tool: tool.name, kind, input, heldOut };
    const outcome = await ask(head, transcript.length);
    transcript.push({ ...head, ...outcome });
    if (outcome.isError || !['seed', 'valid', 'fresh'].includes(kind)) return;
    const given = objectsIn(tool.name, parsedOutput(outcome.output));
    if (isReadOnly(tool)) read.push(...given, ...(kind === 'seed' ? objectsIn('', input) : []));
    else made.push(...objectsIn(tool.name, input), ...ownParts(given));
  }

  for (const call of seeds) {
    for (const tool of tools.filter(({ name }) => name === call.tool)) await probe(tool, 'seed', call.input, false);
  }
  for (let pass = 0; pass < passes; pass++) {
    const heldOut = pass === passes - 1;
    for (const tool of tools) {
      const schema = plainSchema(tool.inputSchema);
      const make = (seen: Seen, optional: number): JsonObject =>
        makeValue({ ...schema, type: 'object' }, { tool: tool.name, random, seen, fresh, optional }) as JsonObject;
      const known = (): Seen => (isReadOnly(tool) ? [...made, ...read] : targetsFor(tool.name, made));
      // A write with its optional fields left out may mean "everything", so writes always name their target.
      const optional = isReadOnly(tool) ? Math.min(pass, 1) * 0.4 : 1;
      const valid = make(known(), optional);
      await probe(tool, 'valid', valid, heldOut);
      if (!isReadOnly(tool)) await probe(tool, 'repeat', valid, heldOut);
      const unknown = make([], optional);
      if (canonicalJson(unknown) !== canonicalJson(valid)) await probe(tool, 'fresh', unknown, heldOut);
      for (const kind of BAD_CALLS) {
        const seeded = seeds.find((call) => call.tool === tool.name && isReadOnly(tool))?.input;
        const base = kind === 'contradictory' ? make(known(), 1) : (seeded ?? make(known(), optional));
        const bad = spoil(kind, base, schema, random) ?? spoil(kind, make(known(), 1), schema, random);
        if (bad) await probe(tool, kind, bad, heldOut);
      }
      onTool?.();
    }
  }
  return transcript;
}
