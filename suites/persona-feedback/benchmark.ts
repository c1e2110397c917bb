// PersonaFeedback: which of two answers suits this person?

import type { Benchmark, SubjectOf } from '../../engine/benchmark.js';
import { choose, Deferred } from '../../src/base/errors.js';
import { Unreadable } from '../../src/models/exchange.js';
import type { Job } from '../../src/runs/job.js';
import { loadTokenizer } from '../../src/text/tokenizer.js';
import type { Shown } from './choice.js';
import type { Chooser } from './choosers.js';
import { BASELINES, modelChooser } from './choosers.js';
import { CONTEXTS, DEFAULT_MEMORIES } from './context.js';
import { personaGrading } from './grading.js';
import { pairCases } from './reports/cases.js';
import { personaReport } from './reports/runs.js';
import type { PairVerdict } from './run.js';
import { orderedPairs } from './run.js';
import { openScorer, scorerChooser } from './scorer.js';
import { scorePersonaRun } from './scores.js';
import type { PersonaTypes } from './storage.js';
import { personaStorage, readPersonaRun } from './storage.js';

type Setup = PersonaTypes['setup'];

async function openChooser(
  { settings, endpoint, ownTemperature, templates, pluginOptions }: Setup,
  job: Job,
): Promise<{ chooser: Chooser; batch?: number; close?(): unknown }> {
  const { model: name } = endpoint;
  if (Object.hasOwn(BASELINES, name)) return { chooser: choose('--model', name, BASELINES)(settings.seed) };
  if (!settings.plugin) {
    const wording = { templates, tokenizer: await loadTokenizer() };
    return { chooser: modelChooser(await job.models.model('model', endpoint, { ownTemperature }), wording) };
  }
  // A scorer may spend money of its own.
  if (job.dryRun) return { chooser: () => Promise.reject(new Deferred()) };
  const scorer = await openScorer(name, pluginOptions);
  return { ...scorer, chooser: scorerChooser(scorer, job.journal) };
}

async function open(setup: Setup, job: Job): Promise<SubjectOf<PersonaTypes>> {
  const { settings, set, embedder } = setup;
  const { memories = DEFAULT_MEMORIES, seed } = settings;
  const context = Object.hasOwn(BASELINES, settings.model.model)
    ? CONTEXTS.none()
    : CONTEXTS[settings.context]({
        ...{ personas: set.personas, memories, seed, dryRun: job.dryRun },
        embedder: embedder && (await job.models.embedder(embedder)),
      });
  const { chooser, batch = 0, close } = await openChooser(setup, job);
  async function ask(shown: Shown): Promise<PairVerdict> {
    try {
      return { choice: await chooser({ ...shown, ...(await context(shown.persona, shown.question)) }) };
    } catch (error) {
      if (error instanceof Unreadable) return { choice: null, failure: error.message };
      throw error;
    }
  }
  return {
    width: 2 * Math.max(batch, job.concurrency),
    isCopyable: !settings.plugin,
    order: (personas) => personas.toSorted(),
    follow: () => (shown) => () => ask(shown),
    close: async () => void (await close?.()),
  };
}

export const personaFeedback: Benchmark<PersonaTypes> = {
  kind: 'persona',
  storage: personaStorage,
  grading: personaGrading,
  plan: async ({ set, pairs, settings }) => ({
    cases: pairs.flatMap((pair) => orderedPairs(pair, settings)),
    about: { name: set.name },
  }),
  partsOf({ pair: { persona, question, chosen, rejected }, place }) {
    const [first, second] = place === 'first' ? [chosen, rejected] : [rejected, chosen];
    return { cluster: persona, input: { persona, question, first, second }, truth: place };
  },
  open,
  read: readPersonaRun,
  score: scorePersonaRun,
  cases: pairCases,
  report: (run, scores) => personaReport(scores, run),
  summary: (scores) => personaReport(scores),
};
