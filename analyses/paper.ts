import { traitsOf } from '../memory-strategies/index.js';
import { canonicalJson } from '../src/base/json.js';
import { counted } from '../src/base/strings.js';
import type { EvalRun } from '../src/runs/eval-run.js';
import { PAPER } from '../src/scoring/paper.js';

/** How runs differ from the paper's, in sentences. Show them wherever its figures stand beside ours. */
export function paperDifferences(runs: readonly EvalRun[]): string[] {
  return [...new Set(['The prompts are worded differently from the authors’.', ...runs.flatMap(differencesOf)])];
}

function differencesOf({ settings, cases, judge, taxonomy }: EvalRun): string[] {
  const { data, protocol, ask, budget, memory, simulator, tokenizer, embedder, summarizer } = settings;
  const { isWindow, uses } = traitsOf(memory);
  const paper = PAPER.leaderboard;
  const users = new Set(cases.map(({ user }) => user)).size;
  const isBaseline = simulator.model.startsWith('baseline:');
  const temperature = simulator.temperature ?? 'the provider’s default';
  return [
    data.synthetic && 'The data is synthetic, and the paper’s is real.',
    (users !== paper.users || cases.length !== paper.targets) &&
      `There are ${counted(users, 'user')} and ${counted(cases.length, 'target')}; the paper has ${paper.users} and ${counted(paper.targets, 'target')}.`,
    protocol !== 'official' && `The protocol is ${protocol}, so targets, questions and weights are not the paper’s.`,
    protocol === 'official' &&
      settings.seed !== 42 &&
      `The seed is ${settings.seed}; the authors draw targets with 42.`,
    settings.scenarios && `Only targets in ${settings.scenarios.join(', ')} are asked; the paper asks every scenario.`,
    settings.sameScenario && 'The past holds only the target’s own scenario; the paper’s holds all.',
    protocol === 'official' &&
      canonicalJson(settings.periods) !== canonicalJson(taxonomy.periods) &&
      'The periods of history and test are not the paper’s.',
    budget !== paper.budget && `The budget is ${counted(budget, 'token')}; the paper’s table uses 32K.`,
    `Tokens are counted with ${tokenizer}, so a budget may hold other events than it did in the paper.`,
    settings.rendering && 'Past events are shortened, so a budget holds more of them than in the paper.',
    !isBaseline && ask !== 'each' && 'A target’s questions share one request; the paper sends one for each.',
    !isBaseline &&
      temperature !== paper.temperature &&
      `The temperature is ${temperature}; the paper uses ${paper.temperature}.`,
    !isBaseline && 'A reply such as “Not sure” is unanswered here; the authors’ code reads it as no.',
    !isWindow && `The memory is ${memory}; the paper’s table uses truncation.`,
    uses?.includes('embedder') &&
      `Retrieval uses ${embedder?.model ?? 'BM25'}; the paper uses ${PAPER.memory.rag.embedder}, and published no code for it.`,
    uses?.includes('summarizer') &&
      `Summaries are made ${summarizer ? `by ${summarizer.model}` : 'by the run’s own means'}, with our prompt: the paper published no code for them.`,
    settings.calibrate !== undefined && 'Calibrated answers have no counterpart in the paper.',
    judge
      ? `The judge is ${judge.model}, with our own wording of the four scales.`
      : 'There is no judge, so there is no text or overall score to set beside the paper’s.',
  ].filter((sentence) => typeof sentence === 'string');
}
