// The options that a sweep varies besides its models, memories and budgets.

import type { z } from 'zod';
import { InputError } from '../../../src/base/errors.js';
import { canonicalJson, type Json, type JsonObject } from '../../../src/base/json.js';
import { kebabCase } from '../../../src/base/strings.js';
import { isLanguageModel, providerOf } from '../../../src/models/model-name.js';
import { Endpoint } from '../../../src/models/types.js';
import { endpointFrom } from '../../../src/runs/endpoint.js';
import { DataOptions } from '../../../src/runs/with-dataset.js';
import { SelectionOptions } from '../../../src/tasks/resolve.js';
import type { EvaluateOptions } from '../evaluate.js';
import { SimulationOptions } from '../setup.js';

/** These choose the targets, on which settings are paired. */
const SHARED = [...Object.keys(DataOptions.shape), ...Object.keys(SelectionOptions.shape), 'paper'];
const LISTED = ['model', 'memory', 'budget', 'modelOptions', 'memoryOptions'];
const SCHEMAS: Readonly<Record<string, z.ZodType>> = { ...SimulationOptions.shape, ...Endpoint.shape };
const ROLES = ['summarizer', 'embedder'] as const;

export function isOfModel(key: string): boolean {
  return Object.hasOwn(Endpoint.shape, key);
}

/** Refuses an option that cannot be varied, or a value that it does not take. Null leaves the option out. */
export function checkVaried(key: string, values: readonly Json[]): void {
  const flag = kebabCase(key);
  if (SHARED.includes(key))
    throw new InputError(`--vary cannot take ${flag}: all settings must meet the same targets. Give --${flag} once.`);
  if (LISTED.includes(key)) throw new InputError(`--vary is not needed for ${flag}. Give its own flag a list.`);
  const schema = Object.hasOwn(SCHEMAS, key) ? SCHEMAS[key] : undefined;
  if (!schema) {
    const known = Object.keys(SCHEMAS).filter((name) => ![...SHARED, ...LISTED].includes(name));
    throw new InputError(`--vary ${flag} is unknown. Use one of: ${known.map(kebabCase).sort().join(', ')}.`);
  }
  for (const value of values) {
    const fault = value === null ? undefined : schema.safeParse(value).error?.issues[0];
    if (fault) throw new InputError(`--vary ${flag} cannot be ${canonicalJson(value)}. ${fault.message}.`);
  }
}

export function withVariedModel(endpoint: Endpoint, varied: JsonObject = {}): Endpoint {
  return { ...endpoint, ...Object.fromEntries(Object.entries(varied).filter(([key]) => isOfModel(key))) };
}

/** One setting's options: those that all share, with its own values in their place. */
export function withVaried(shared: EvaluateOptions, simulator: Endpoint, varied: JsonObject = {}): EvaluateOptions {
  const own: EvaluateOptions = Object.fromEntries(Object.entries(varied).filter(([key]) => !isOfModel(key)));
  for (const role of ROLES) {
    const model = own[role];
    if (typeof model !== 'string') continue;
    // A bare name must not send to its provider the histories that were meant for a server of the user's own.
    const sharesServer = !isLanguageModel(simulator) || providerOf(model) === providerOf(simulator.model);
    const server = sharesServer && { baseUrl: simulator.baseUrl, keyEnv: simulator.keyEnv };
    own[role] = { ...server, ...endpointFrom(shared[role]), model };
  }
  const raw = own.calibrate === false && { calibrateTargets: undefined, decision: undefined };
  return { ...shared, ...own, ...raw };
}
