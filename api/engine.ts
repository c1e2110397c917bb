import { choose } from '../src/base/errors.js';
import type { JsonObject } from '../src/base/json.js';
import type { Engine } from '../src/runs/engine.js';
import type { Job } from '../src/runs/job.js';
import { createPieces, type Pieces } from '../src/simulators/language/pieces.js';
import { createPrompter } from '../src/simulators/language/prompt.js';
import { languageSimulator } from '../src/simulators/language/simulator.js';
import { sameScenario } from '../src/simulators/same-scenario.js';
import type { Tools } from '../src/simulators/types.js';
import { protocolOf } from '../src/tasks/resolve.js';
import { baselines, memories } from './registry.js';
import { isLanguageModel, type Setup } from './setup.js';

/** One user's timeline is read while another's is worked on. */
const FEWEST_LANES = 2;
const MOST_LANES = 32;

export function toolsOf(job: Job, setup: Setup, pieces: Pieces, options: JsonObject = {}): Tools {
  const { summarizer, embedder } = setup.endpoints;
  const { taxonomy, language, templates, tokenizer } = pieces;
  return {
    taxonomy,
    language,
    templates,
    tokenizer,
    options,
    seed: setup.settings.seed,
    dryRun: job.dryRun,
    note: job.note,
    render: (event) => pieces.of(event).text.trimEnd(),
    size: (part) => pieces.of(part).tokens,
    model: async () => summarizer && job.models.model('summarizer', summarizer, { sequential: true }),
    embedder: async () => embedder && job.models.embedder(embedder),
  };
}

/** Joins the parts that a setup names. With `promptsOnly` there is no simulator, so no key is needed. */
export async function openEngine(job: Job, setup: Setup, promptsOnly = false): Promise<Engine> {
  const { dataset, settings, endpoints, templates, tokenizer } = setup;
  const { taxonomy, language } = dataset.manifest;
  const pieces = createPieces({ taxonomy, language, templates, tokenizer });
  const stepped = Number(settings.memoryOptions?.step ?? 1) > 1;
  const prompter = createPrompter(pieces, {
    ask: settings.ask,
    budget: settings.budget,
    stepped,
    repeated: settings.repeats > 1,
  });

  const whole = await choose(
    '--memory',
    settings.memory,
    memories,
  )(toolsOf(job, setup, pieces, settings.memoryOptions));
  const memory = settings.sameScenario ? sameScenario(whole) : whole;
  const openSimulator = async (): Promise<Engine['simulator']> =>
    isLanguageModel(endpoints.simulator)
      ? languageSimulator({
          model: await job.models.model('simulator', endpoints.simulator),
          prompter,
          pieces,
          warn: job.warn,
        })
      : choose('--model', settings.simulator.model, baselines)(toolsOf(job, setup, pieces, settings.modelOptions));
  const simulator = promptsOnly ? undefined : await openSimulator();

  // Where one user's requests wait on each other, only more users can fill the slots.
  const isChained = endpoints.summarizer || endpoints.embedder || (stepped && isLanguageModel(endpoints.simulator));
  return {
    dataset,
    people: new Map((await dataset.people()).map(({ id, profile }) => [id, { id, profile }])),
    settings,
    protocol: protocolOf(dataset.manifest, settings),
    pieces,
    prompter,
    memory,
    simulator,
    lanes: isChained && !job.dryRun ? Math.min(job.concurrency, MOST_LANES) : FEWEST_LANES,
    async close() {
      await Promise.all([memory.close?.(), simulator?.close?.()]);
    },
  };
}
