import { z } from 'zod';
import { DEFAULT_MEMORY, MEMORIES, type ModelRole, pluginsIn, traitsOf } from '../../memory-strategies/index.js';
import { memoryParts } from '../../memory-strategies/parts.js';
import { InputError } from '../../src/base/errors.js';
import type { JsonObject } from '../../src/base/json.js';
import { Count, CountOrAll, Fields, Flag, optional, Text, Texts } from '../../src/base/options.js';
import { isLanguageModel } from '../../src/models/model-name.js';
import type { Endpoint } from '../../src/models/types.js';
import { endpointFrom, NamedModel, recordable } from '../../src/runs/endpoint.js';
import type { RunSettings } from '../../src/runs/eval-run.js';
import { DataOptions } from '../../src/runs/with-dataset.js';
import { baselines } from '../../src/simulators/baselines/index.js';
import { isPlugin, namedFilesHash, pluginHash } from '../../src/simulators/plugins/files.js';
import type { Dataset } from '../../src/store/types.js';
import { resolveSelection, SelectionOptions } from '../../src/tasks/resolve.js';
import { RENDERINGS } from '../../src/text/render.js';
import { loadTemplates, type Templates } from '../../src/text/templates.js';
import { DEFAULT_TOKENIZER, loadTokenizer, type Tokenizer } from '../../src/text/tokenizer.js';
import { SAYING, sayingOf } from './run/saying.js';

export const DEFAULT_BUDGET = 32_000;
const DEFAULT_TRAINING = 30;
const PAPER = { protocol: 'official', ask: 'each', rendering: 'full', temperature: 0.1 } as const;

/** What is asked, of whom, and with what memory. Each option is the flag of the same name. */
export const SimulationOptions = optional({
  ...DataOptions.shape,
  ...SelectionOptions.shape,
  model: NamedModel,
  modelOptions: Fields,
  memory: Text,
  memoryOptions: Fields,
  windowStep: Count,
  sameScenario: Flag,
  budget: Count,
  ask: z.enum(['joint', 'each']),
  rendering: z.enum(RENDERINGS),
  ...SAYING,
  repeats: Count,
  tokenizer: Text,
  prompts: Text,
  summarizer: NamedModel,
  embedder: NamedModel,
  paper: Flag,
  calibrate: Flag,
  calibrateTargets: CountOrAll,
  decision: z.enum(['f1', 'rates']),
  /** More files or folders that a plug-in's answers rest on, such as its weights. */
  pluginFiles: Texts,
});
export type SimulationOptions = z.infer<typeof SimulationOptions>;

/** Options with their defaults filled in, and their files read. */
export interface Setup {
  dataset: Dataset;
  settings: RunSettings;
  /** As in the settings, with what a request needs and a run may not store. */
  endpoints: { simulator: Endpoint; summarizer?: Endpoint; embedder?: Endpoint };
  templates: Templates;
  tokenizer: Tokenizer;
}

export async function setUp(dataset: Dataset, given: SimulationOptions): Promise<Setup> {
  const options = given.paper ? asInThePaper(given) : given;
  const { name, hash, language, synthetic } = dataset.manifest;
  const { memory = DEFAULT_MEMORY, budget = DEFAULT_BUDGET, ask = 'joint', repeats = 1, windowStep } = options;
  const simulator = endpointFrom(options.model ?? 'baseline:adaptive');
  checkNames(simulator, memory, options);
  const { maxTokens: _, ...ownSummarizer } = simulator;
  const inherited =
    traitsOf(memory).uses?.includes('summarizer') && isLanguageModel(simulator) ? ownSummarizer : undefined;
  const summarizer = endpointFrom(options.summarizer) ?? inherited;
  const embedder = endpointFrom(options.embedder);
  const templates = loadTemplates('simulator', language, options.prompts);
  const tokenizer = await loadTokenizer(options.tokenizer ?? DEFAULT_TOKENIZER);
  const memoryOptions = { ...options.memoryOptions, ...(windowStep !== undefined && { step: windowStep }) };
  const unlessEmpty = (object: JsonObject = {}): JsonObject | undefined =>
    Object.keys(object).length > 0 ? object : undefined;
  const { model, revision } = simulator;
  const hashOf = (plugins: string[]): string | undefined =>
    plugins.map((plugin) => pluginHash(plugin, options.pluginFiles)).join('+') || undefined;
  const parts = memoryParts(memory, memoryOptions);
  const plugins = { model: hashOf([model].filter(isPlugin)), memory: hashOf(pluginsIn(memory)) };
  const selection = resolveSelection(dataset.manifest, options);
  const settings: RunSettings = {
    data: { name, hash, language, synthetic },
    ...selection,
    // A baseline ignores the model flags, but a plug-in memory may call a model with them.
    simulator: Object.hasOwn(baselines, model) && !plugins.memory ? { model, revision } : recordable(simulator),
    modelOptions: unlessEmpty(options.modelOptions),
    memory,
    memoryOptions: unlessEmpty(memoryOptions),
    sameScenario: options.sameScenario || undefined,
    budget,
    ask,
    rendering: options.rendering === 'full' ? undefined : 'compact',
    ...sayingOf(options, { isModel: isLanguageModel(simulator), isOfficial: selection.protocol === 'official' }),
    repeats,
    tokenizer: tokenizer.name,
    prompts: templates.hash,
    plugins: plugins.model || plugins.memory ? plugins : undefined,
    namedFiles: namedFilesHash([
      [model, options.modelOptions],
      ...parts.map((part) => [part.name, part.options] as const),
    ]),
    summarizer: summarizer && recordable(summarizer),
    embedder: embedder && recordable(embedder),
    paper: options.paper || undefined,
    calibrate: calibrationOf(options),
  };
  return { dataset, settings, endpoints: { simulator, summarizer, embedder }, templates, tokenizer };
}

function calibrationOf({ calibrate, calibrateTargets, decision }: SimulationOptions): RunSettings['calibrate'] {
  if (calibrate) return { targets: calibrateTargets ?? DEFAULT_TRAINING, decision: decision ?? 'rates' };
  if (calibrateTargets === undefined && decision === undefined) return undefined;
  throw new InputError('--decision and --calibrate-targets go with --calibrate. Add it, or leave them out.');
}

/** Whether a summarizer or an embedder would be of any use. A plug-in may ask for either. */
export function canUse(role: ModelRole, memory: string, model: string): boolean {
  return traitsOf(memory).uses?.includes(role) || pluginsIn(memory).length > 0 || isPlugin(model);
}

function checkNames(simulator: Endpoint, memory: string, options: SimulationOptions): void {
  if (!isLanguageModel(simulator) && !isPlugin(simulator.model) && !Object.hasOwn(baselines, simulator.model)) {
    const names = [...Object.keys(baselines), 'openai:NAME', 'anthropic:NAME', 'exec:COMMAND'];
    throw new InputError(`--model ${simulator.model} is unknown. Use ${names.join(', ')}, or a module's path.`);
  }
  memoryParts(memory);
  for (const role of ['summarizer', 'embedder'] as const) {
    if (!options[role] || canUse(role, memory, simulator.model)) continue;
    const user = Object.keys(MEMORIES).find((name) => traitsOf(name).uses?.includes(role));
    throw new InputError(
      `--${role} is for --memory ${user}, and the memory is ${memory}. Add --memory ${user}, or leave it out.`,
    );
  }
  if (isLanguageModel(simulator) && Object.keys(options.modelOptions ?? {}).length > 0) {
    throw new InputError(
      `--model-option is for plug-ins. To add fields to the requests of ${simulator.model}, use --extra.`,
    );
  }
}

function asInThePaper(options: SimulationOptions): SimulationOptions {
  const model = endpointFrom(options.model ?? 'baseline:adaptive');
  const given = {
    protocol: options.protocol,
    ask: options.ask,
    rendering: options.rendering,
    temperature: model.temperature,
  };
  for (const key of ['protocol', 'ask', 'rendering', 'temperature'] as const) {
    if ((given[key] ?? PAPER[key]) === PAPER[key]) continue;
    throw new InputError(
      `--paper sets --${key} ${PAPER[key]}, so it cannot go with --${key} ${given[key]}. Leave one out.`,
    );
  }
  const departure = options.windowStep !== undefined || Object.keys(options.memoryOptions ?? {}).length > 0;
  if (departure)
    throw new InputError(
      "--paper sets the memories' sizes, so it cannot go with --memory-option or --window-step. Leave one out.",
    );
  return {
    ...options,
    protocol: PAPER.protocol,
    ask: PAPER.ask,
    rendering: PAPER.rendering,
    model: { ...model, temperature: PAPER.temperature },
  };
}
