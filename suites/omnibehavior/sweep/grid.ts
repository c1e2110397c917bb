import { basename } from 'node:path';
import { z } from 'zod';
import type { Varied } from '../../../analyses/tradeoff.js';
import { DEFAULT_MEMORY, partsOf, pluginsIn } from '../../../memory-strategies/index.js';
import { keyFor } from '../../../memory-strategies/parts.js';
import { settingName } from '../../../reports/comparison/setting-names.js';
import { formatBudget } from '../../../reports/format.js';
import { InputError } from '../../../src/base/errors.js';
import { canonicalJson, type Json, type JsonObject } from '../../../src/base/json.js';
import { Count, Fields, listOf, optional, Texts } from '../../../src/base/options.js';
import { kebabCase } from '../../../src/base/strings.js';
import { isLanguageModel } from '../../../src/models/model-name.js';
import type { Endpoint } from '../../../src/models/types.js';
import { endpointFrom, NamedModel } from '../../../src/runs/endpoint.js';
import { defaultFolder } from '../../../src/runs/folder.js';
import { baselines } from '../../../src/simulators/baselines/index.js';
import { DEFAULT_BUDGET } from '../setup.js';
import { checkVaried, isOfModel, withVariedModel } from './varied.js';

const DEFAULT_BUDGETS = [16_000, 32_000, 48_000, 64_000, 96_000, 128_000];
const MOST_SETTINGS = 200;

/** The values to try for each option. `NAME.KEY` gives an option to one memory or model alone. */
export type OptionLists = Readonly<Record<string, readonly Json[]>>;
const OptionLists = z.custom<OptionLists>(
  (lists) => Fields.safeParse(lists).success && Object.values(lists as OptionLists).every(Array.isArray),
  'Use a list of values for each key, such as {top: [10, 50]}',
);

export const Grid = optional({
  models: listOf(NamedModel),
  memories: Texts,
  budgets: listOf(Count),
  modelOptions: OptionLists,
  memoryOptions: OptionLists,
  /** Any other option of the simulator, such as `temperature` or `prompts`. Null stands for leaving it out. */
  vary: OptionLists,
});
export type Grid = z.infer<typeof Grid>;

export interface GridPoint extends Varied {
  endpoint: Endpoint;
  name: string;
  /** Inside the sweep's. It does not depend on the rest of the grid, so a grid can grow. */
  folder: string;
}

function unique<T>(items: readonly T[]): T[] {
  return [...new Map(items.map((item) => [canonicalJson(item), item])).values()];
}

function refusePastLimit(count: number): void {
  if (count > MOST_SETTINGS) throw new InputError(`This grid has over ${MOST_SETTINGS} settings. Sweep fewer values.`);
}

/** Every combination of the options for one of `names`. An option with no name goes to the plug-ins, or else to all. */
function combinations(
  lists: OptionLists,
  name: string,
  names: readonly string[],
  plugins: readonly string[],
): JsonObject[] {
  let all: JsonObject[] = [{}];
  for (const [given, values] of Object.entries(lists)) {
    if (values.length === 0) throw new InputError(`The option ${given} has no value to try. Give it at least one.`);
    const owner = names.find((candidate) => given.startsWith(`${candidate}.`));
    if (owner ? owner !== name : plugins.length > 0 && !plugins.includes(name)) continue;
    const key = owner ? given.slice(owner.length + 1) : given;
    all = all.flatMap((options) => unique(values).map((value) => ({ ...options, [key]: value })));
    refusePastLimit(all.length);
  }
  return all;
}

/** An option that names a part of a join goes to each memory that has that part, and to no other. */
function listsFor(memory: string, lists: OptionLists, names: readonly string[]): OptionLists {
  const joins = names.filter((name) => partsOf(name).length > 1);
  const has = (name: string, given: string): boolean => partsOf(name).some((part) => keyFor(part, given));
  return Object.fromEntries(
    Object.entries(lists).flatMap(([given, values]) => {
      if (!joins.some((name) => has(name, given))) return [[given, values]];
      const key = joins.includes(memory) ? given : keyFor(memory, given);
      // By itself a memory has the whole budget.
      return has(memory, given) && key !== 'budget' ? [[`${memory}.${key}`, values]] : [];
    }),
  );
}

/** Every combination of `vary` that this simulator and memory could tell apart. */
function variations(lists: OptionLists, callsModels: boolean): (JsonObject | undefined)[] {
  const all = combinations(lists, '', [], []).map((values) =>
    Object.entries(values).filter(([key, value]) => value !== null && (callsModels || !isOfModel(key))),
  );
  return unique(all).map((entries) => (entries.length > 0 ? Object.fromEntries(entries) : undefined));
}

/** The smallest budgets come first, so that a fault in any model or memory shows before much is spent. */
export function gridPoints(grid: Grid): GridPoint[] {
  const endpoints = unique((grid.models ?? ['baseline:adaptive']).map((model) => endpointFrom(model)));
  const models = endpoints.map(({ model }) => model);
  const memoryNames = unique(grid.memories ?? [DEFAULT_MEMORY]);
  const { vary = {} } = grid;
  for (const [key, values] of Object.entries(vary)) checkVaried(key, values);
  const budgets = unique(grid.budgets ?? (Object.keys(vary).length > 0 ? [DEFAULT_BUDGET] : DEFAULT_BUDGETS)).sort(
    (a, b) => a - b,
  );
  const modelPlugins = models.filter((model) => !isLanguageModel({ model }) && !Object.hasOwn(baselines, model));
  const memoryPlugins = memoryNames.filter((memory) => pluginsIn(memory).length > 0);
  if (unique(models).length < models.length) {
    throw new InputError(
      'A model stands twice in the grid, with other settings. Evaluate those apart, and compare them.',
    );
  }
  const simulators = endpoints.flatMap((endpoint) =>
    combinations(grid.modelOptions ?? {}, endpoint.model, models, modelPlugins).map((modelOptions) => ({
      endpoint,
      modelOptions,
    })),
  );
  const recalls = memoryNames.flatMap((memory) =>
    combinations(listsFor(memory, grid.memoryOptions ?? {}, memoryNames), memory, memoryNames, memoryPlugins).map(
      (memoryOptions) => ({
        memory,
        memoryOptions,
      }),
    ),
  );
  const count = budgets.length * simulators.length * recalls.length;
  if (count === 0) throw new InputError('The grid is empty. Give at least one model, memory and budget.');
  refusePastLimit(count);
  const callsModels = (model: string, memory: string): boolean =>
    !Object.hasOwn(baselines, model) || memoryPlugins.includes(memory);
  const idle = Object.keys(vary).find(isOfModel);
  if (idle && !models.some((model) => memoryNames.some((memory) => callsModels(model, memory))))
    throw new InputError(`A baseline calls no model, so --vary ${kebabCase(idle)} would change nothing. Add --model.`);
  const points = budgets.flatMap((budget) =>
    simulators.flatMap((simulator) =>
      recalls.flatMap((recall) => {
        const { model } = simulator.endpoint;
        return variations(vary, callsModels(model, recall.memory)).map((varied) => ({
          model,
          ...simulator,
          ...recall,
          budget,
          ...(varied && { varied }),
        }));
      }),
    ),
  );
  refusePastLimit(points.length);
  return points.map(({ endpoint, ...point }) => {
    const { model, memory, budget } = point;
    const size = formatBudget(budget);
    const folder = basename(defaultFolder([model.replace(/^\w+:/, ''), memory, size], point));
    return {
      ...point,
      endpoint: withVariedModel(endpoint, point.varied),
      folder,
      name: settingName(point, points) || `${memory} at ${size}`,
    };
  });
}
