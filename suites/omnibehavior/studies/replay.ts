import type { z } from 'zod';
import type { Replay } from '../../../analyses/data/recall.js';
import { MEMORIES, traitsOf } from '../../../memory-strategies/index.js';
import { InputError } from '../../../src/base/errors.js';
import { Count, optional, Texts } from '../../../src/base/options.js';
import { NamedModel } from '../../../src/runs/endpoint.js';
import type { Job } from '../../../src/runs/job.js';
import type { Recall } from '../../../src/simulators/types.js';
import type { Dataset } from '../../../src/store/types.js';
import { caseOf } from '../../../src/tasks/case.js';
import type { Event } from '../../../src/trace/event.js';
import { scenarioOf } from '../../../src/trace/taxonomy.js';
import { openParts } from '../run/open-parts.js';
import { checkBudget, type Parts, replay } from '../run/replay.js';
import { setUp } from '../setup.js';

export const ReplayOptions = optional({
  /** As `omni eval --memory` names them. By default, every built-in one that reads the user's own past. */
  memories: Texts,
  /** For the whole prompt, as in an evaluation. */
  budget: Count,
  summarizer: NamedModel,
  embedder: NamedModel,
});
export type ReplayOptions = z.infer<typeof ReplayOptions>;

/** Under `strict` with a share, and not dates, all that is surely earlier is in the past. The share itself is unused. */
const WHOLE_PAST = { protocol: 'strict', historyShare: 0.5 } as const;

async function recallsOf(
  job: Job,
  parts: Parts,
  user: string,
  events: readonly Event[],
): Promise<(Recall | undefined)[]> {
  const { dataset, protocol, renderCache } = parts;
  const cases = events.map((event) => {
    const scenario = scenarioOf(dataset.manifest.taxonomy, event.scenario);
    const rules = { scenario, questions: scenario.questions, protocol, tokenizer: renderCache.tokenizer };
    return caseOf(event, { user, weight: 1, pastSize: event.index }, rules);
  });
  checkBudget(parts, cases, job.warn);
  const walk = replay(parts, user, await dataset.timeline(user));
  const recalls: (Recall | undefined)[] = [];
  for (const each of cases)
    recalls.push(await job.attempt(() => job.about({ target: each.id }, () => walk.recall(walk.cue(each)))));
  return recalls;
}

/** Opens each memory as an evaluation would, for as long as `use` runs. */
export async function withReplay(
  job: Job,
  dataset: Dataset,
  options: ReplayOptions & { seed: number; prompts?: string },
  use: (replay: Replay) => Promise<void>,
): Promise<void> {
  const {
    memories = Object.keys(MEMORIES).filter((name) => !traitsOf(name).isControl && !traitsOf(name).isSupplement),
  } = options;
  const { budget, seed, prompts, summarizer, embedder } = options;
  const control = memories.find((name) => traitsOf(name).isControl);
  if (control)
    throw new InputError(`--memory ${control} holds none of the user's events, so it recalls no chain. Leave it out.`);
  const opened = new Map<string, Parts>();
  try {
    for (const memory of new Set(memories)) {
      const setup = await setUp(dataset, { ...WHOLE_PAST, memory, budget, seed, prompts, summarizer, embedder });
      opened.set(memory, await openParts(job, setup, { promptsOnly: true }));
    }
    await use(async (user, indexes) => {
      const events = opened.size > 0 ? await dataset.timeline(user, indexes) : [];
      const recalls = new Map<string, (Recall | undefined)[]>();
      for (const [memory, parts] of opened) recalls.set(memory, await recallsOf(job, parts, user, events));
      return recalls;
    });
  } finally {
    await Promise.all([...opened.values()].map((parts) => parts.close()));
  }
}
