import { randomUUID } from 'node:crypto';
import { pluginsIn, traitsOf } from '../../../memory-strategies/index.js';
import { openMemory } from '../../../memory-strategies/join.js';
import { memoryParts } from '../../../memory-strategies/parts.js';
import { remembered } from '../../../src/base/collections.js';
import { choose, InputError } from '../../../src/base/errors.js';
import { isLanguageModel } from '../../../src/models/model-name.js';
import type { Model } from '../../../src/models/types.js';
import type { Job } from '../../../src/runs/job.js';
import { acting } from '../../../src/simulators/action/acting.js';
import { adaptive, adaptiveForF1 } from '../../../src/simulators/baselines/adaptive.js';
import { baselines } from '../../../src/simulators/baselines/index.js';
import { createPrompter, type Prompter } from '../../../src/simulators/language/prompt.js';
import { createRenderCache, type RenderCache } from '../../../src/simulators/language/render-cache.js';
import { languageSimulator } from '../../../src/simulators/language/simulator.js';
import type { PluginOptions } from '../../../src/simulators/plugins/channel.js';
import { isPlugin, pluginFiles } from '../../../src/simulators/plugins/files.js';
import type { PluginTools } from '../../../src/simulators/plugins/tools.js';
import { sameScenario } from '../../../src/simulators/same-scenario.js';
import type { Memory, Simulator, Tools } from '../../../src/simulators/types.js';
import type { Dataset } from '../../../src/store/types.js';
import { protocolOf } from '../../../src/tasks/resolve.js';
import type { Setup } from '../setup.js';
import { actingOf } from './action.js';
import { picksByOutcome } from './floors.js';
import { withBuiltIns } from './plugin-tools.js';
import type { Parts } from './replay.js';
import { toolsOf } from './tools.js';

const MOST_LANES = 64;

/** Runs on one dataset, as in a sweep, render and count each event once between them. */
const renderCaches = new WeakMap<Dataset, Map<string, RenderCache>>();

interface Lent {
  job: Job;
  setup: Setup;
  renderCache: RenderCache;
  prompter: Prompter;
  options: PluginOptions;
}

function simulatorOn(model: Model, { job, prompter, renderCache }: Lent): Simulator {
  return languageSimulator({ model, prompter, renderCache, warn: job.warn });
}

function pluginTools(parts: Lent, tools: Tools): PluginTools {
  const memoryTools = toolsOf(parts, 'memory');
  return withBuiltIns(tools, { ...parts, memoryTools, simulatorOn: (model) => simulatorOn(model, parts) });
}

async function memoryOf(parts: Lent): Promise<Memory> {
  const { settings } = parts.setup;
  const memory = await openMemory(settings.memory, toolsOf(parts, 'memory'), async (name, { options }) => {
    const { pluginMemory } = await import('../../../src/simulators/plugins/memory.js');
    return pluginMemory(name, pluginTools(parts, { ...toolsOf(parts, 'memory'), options }), parts.options);
  });
  return settings.sameScenario ? sameScenario(memory) : memory;
}

async function openSimulator(parts: Lent): Promise<Simulator | undefined> {
  const { job, setup } = parts;
  const endpoint = setup.endpoints.simulator;
  if (isLanguageModel(endpoint)) {
    return simulatorOn(await job.models.model('simulator', endpoint, { ownTemperature: setup.settings.paper }), parts);
  }
  if (!isPlugin(endpoint.model)) {
    const named = choose('--model', endpoint.model, baselines);
    return (named === adaptive && picksByOutcome(setup.settings) ? adaptiveForF1 : named)(toolsOf(parts, 'simulator'));
  }

  let usesOurModels = false;
  const tools = toolsOf(parts, 'simulator', () => {
    usesOurModels = true;
  });
  const { pluginSimulator } = await import('../../../src/simulators/plugins/simulator.js');
  const simulator = await pluginSimulator(endpoint.model, pluginTools(parts, tools), {
    ...parts.options,
    concurrency: job.concurrency,
  });
  if (simulator.wholePast) job.note('The simulator asked for each whole past, so no memory and no budget applied.');
  if (simulator.wholePast && (setup.settings.sameScenario || traitsOf(setup.settings.memory).isControl)) {
    await simulator.close?.();
    throw new InputError(
      `${endpoint.model} takes each whole past, so no memory can be a control for it. Leave out --memory and --same-scenario, or turn wholePast off.`,
    );
  }
  if (!job.dryRun || usesOurModels) return simulator;
  job.warn('A dry run asks nothing of a plug-in that may spend by itself, so what it would spend is not counted.');
  await simulator.close?.();
  return undefined;
}

/** Joins the parts that a setup names. With `promptsOnly` there is no simulator, so no key is needed. */
export async function openParts(
  job: Job,
  setup: Setup,
  options: PluginOptions & { promptsOnly?: boolean; pluginFiles?: readonly string[] },
): Promise<Parts> {
  const { dataset, settings, endpoints, templates, tokenizer } = setup;
  const { taxonomy, language } = dataset.manifest;
  const wordings = remembered(renderCaches, dataset, () => new Map<string, RenderCache>());
  const renderCache = remembered(wordings, `${templates.hash} ${tokenizer.name} ${settings.rendering}`, () =>
    createRenderCache({ taxonomy, language, templates, tokenizer, rendering: settings.rendering }),
  );
  const stepped = memoryParts(settings.memory, settings.memoryOptions).some((part) => Number(part.options.step) > 1);
  const prompter = createPrompter(renderCache, {
    ask: settings.ask,
    reply: settings.reply,
    reasonFirst: settings.reasonFirst,
    budget: settings.budget,
    stepped,
    repeated: settings.repeats > 1,
  });
  const people = new Map((await dataset.people()).map(({ id, profile }) => [id, { id, profile }]));
  const parts = { job, setup, renderCache, prompter, options: { ...options, version: randomUUID() } };

  const memory = await memoryOf(parts);
  const speaker = await (options.promptsOnly ? Promise.resolve(undefined) : openSimulator(parts)).catch(
    async (error: unknown) => {
      await memory.close?.();
      throw error;
    },
  );
  const simulator = speaker && acting(speaker, actingOf(settings));
  const memoryPlugins = pluginsIn(settings.memory);
  for (const name of [endpoints.simulator.model, ...memoryPlugins]) {
    if (!isPlugin(name) || pluginFiles(name).length > 0 || options.pluginFiles?.length) continue;
    job.warn(
      `No source file of "${name}" was found, so an edit to it would go unnoticed. Name its files with --plugin-file.`,
    );
  }

  // Where one user's requests wait on each other, only more users can fill the slots or a batch.
  const isChained = endpoints.summarizer || endpoints.embedder || (stepped && isLanguageModel(endpoints.simulator));
  // A plug-in's recall may wait on a model or a service of its own.
  const mayWait = isChained || memoryPlugins.length > 0;
  const arePlugins = memoryPlugins.length > 0 && isPlugin(endpoints.simulator.model);
  const wanted = Math.max(mayWait && !job.dryRun ? job.concurrency : 1, simulator?.batch ?? 0);
  return {
    dataset,
    people,
    settings,
    protocol: protocolOf(dataset.manifest, settings),
    renderCache,
    prompter,
    memory,
    simulator,
    order: (users) => (traitsOf(settings.memory).readsStrangers ? dataset.strangerOrder(users, settings.seed) : users),
    lanes: memory.crossesUsers || (arePlugins && simulator?.crossesUsers) ? 1 : Math.min(wanted, MOST_LANES),
    inTime: Boolean(memory.crossesUsers || simulator?.crossesUsers),
    // Two plug-ins can share a store, and a later recall holds an earlier target's truth.
    inTurn: simulator?.inTurn || arePlugins,
    async close() {
      await Promise.all([memory.close?.(), simulator?.close?.()]);
    },
  };
}
