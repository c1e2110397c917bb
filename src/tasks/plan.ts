import { at } from '../base/collections.js';
import { InputError } from '../base/errors.js';
import type { Feedback } from '../base/feedback.js';
import type { Dataset } from '../store/types.js';
import { createRenderer } from '../text/render.js';
import { loadTemplates } from '../text/templates.js';
import { loadTokenizer } from '../text/tokenizer.js';
import type { Outline } from '../trace/event.js';
import { type Question, scenarioOf } from '../trace/taxonomy.js';
import { caseOf } from './case.js';
import { type Pick, type Protocol, pastWalker } from './protocol.js';
import { protocolOf } from './resolve.js';
import type { Selection } from './selection.js';
import { stratifiedSample } from './stratified.js';
import { canBeTarget } from './strict.js';
import type { Case } from './target.js';

export interface Plan {
  /** Every question of the protocol. */
  questions: Question[];
  /** By user, in id order, and then in time order. */
  cases: Case[];
  /** Events of the same users' history periods, for calibration and for training. */
  practice: Case[];
}

type Placed = Pick & { pastSize: number };

/** Chooses the users and their targets. `practice` asks for that many events of each user's history period too. */
export async function planCases(
  dataset: Dataset,
  selection: Selection,
  options: Feedback & { practice?: number | 'all' } = {},
): Promise<Plan> {
  const { manifest } = dataset;
  const { taxonomy } = manifest;
  const protocol = protocolOf(manifest, selection);
  const tokenizer = await loadTokenizer();
  const everyone = (await dataset.people()).map(({ id }) => id);
  const picked = new Map<string, { targets: Placed[]; practice: Placed[] }>();

  const chosen = new Set(
    await protocol.choose(everyone, async (user) => {
      options.signal?.throwIfAborted();
      const outline = await dataset.outline(user);
      const picks = protocol.pick(user, outline);
      if (!picks) return false;
      const targets = place(picks, outline, protocol, selection);
      if (!(await hasLongHistory(dataset, user, picks, protocol, selection))) return false;
      const candidates = options.practice ? practiceCandidates(outline, picks, protocol, dataset) : [];
      const drawn = stratifiedSample(candidates, options.practice ?? 0, ['practice', selection.seed, user]);
      picked.set(user, { targets, practice: place(drawn, outline, protocol, selection) });
      return true;
    }),
  );
  if (chosen.size === 0) throw new InputError(nobodyQualifies(manifest.name, everyone.length, protocol, selection));

  const byScenario = new Map(
    taxonomy.scenarios.map(({ key, questions }) => [key, questions.flatMap((each) => protocol.adapt(each) ?? [])]),
  );
  const plan: Plan = { questions: [...byScenario.values()].flat(), cases: [], practice: [] };
  const { shard = { index: 1, count: 1 } } = selection;
  const users = everyone
    .filter((user) => chosen.has(user))
    .filter((_, order) => order % shard.count === shard.index - 1);
  for (const user of users) {
    options.signal?.throwIfAborted();
    const { targets = [], practice = [] } = picked.get(user) ?? {};
    const events = await dataset.timeline(
      user,
      [...practice, ...targets].map(({ index }) => index),
    );
    const byIndex = new Map(events.map((event) => [event.index, event]));
    for (const [picks, cases] of [
      [targets, plan.cases],
      [practice, plan.practice],
    ] as const) {
      for (const { index, weight, pastSize } of picks) {
        const event = byIndex.get(index);
        if (!event) throw new RangeError(`The dataset lacks the event ${user}:${index}.`);
        const scenario = scenarioOf(taxonomy, event.scenario);
        const questions = byScenario.get(scenario.key) ?? [];
        cases.push(caseOf(event, { user, weight, pastSize }, { scenario, questions, protocol, tokenizer }));
      }
    }
  }
  if (plan.cases.length === 0 && !selection.shard) {
    throw new InputError(`${manifest.name} has no target with these settings. Widen --scenario, or raise --targets.`);
  }
  return plan;
}

/** Keeps the picks of the wanted scenarios, each with the size of its past. */
function place(
  picks: readonly Pick[],
  outline: readonly Outline[],
  protocol: Protocol,
  { scenarios }: Selection,
): Placed[] {
  const pastOf = pastWalker(protocol, outline);
  return picks
    .filter(({ index }) => scenarios?.includes(at(outline, index).scenario) ?? true)
    .map((pick) => ({ ...pick, pastSize: pastOf(at(outline, pick.index)).length }));
}

/** History events that are surely before the user's first target, so that learning from them leaks nothing. */
function practiceCandidates(
  outline: readonly Outline[],
  picks: readonly Pick[],
  protocol: Protocol,
  dataset: Dataset,
): Outline[] {
  const first = picks[0] && at(outline, picks[0].index);
  return protocol
    .history(outline)
    .filter((event) => canBeTarget(event, dataset.manifest.taxonomy) && (!first || protocol.isBefore(event, first)));
}

async function hasLongHistory(
  dataset: Dataset,
  user: string,
  [first]: readonly Pick[],
  protocol: Protocol,
  { minHistory }: Selection,
): Promise<boolean> {
  if (minHistory === undefined) return true;
  if (!first) return false;
  const { taxonomy, language } = dataset.manifest;
  const renderer = createRenderer(taxonomy, language, loadTemplates('simulator', language));
  const tokenizer = await loadTokenizer();
  const timeline = await dataset.timeline(user);
  let tokens = 0;
  return pastWalker(
    protocol,
    timeline,
  )(at(timeline, first.index)).some((event) => {
    tokens += tokenizer.count(`${renderer.event(event)}\n\n`);
    return tokens >= minHistory;
  });
}

function nobodyQualifies(name: string, users: number, protocol: Protocol, selection: Selection): string {
  const { split, minHistory } = selection;
  const further = [split && `be in the ${split} split`, minHistory && `have ${minHistory} tokens of history`].filter(
    Boolean,
  );
  const fixes = [
    selection.protocol === 'official' && '--protocol strict',
    'history' in selection.periods && '--history-share 0.33 or other --history and --test dates',
    split && 'no --split',
    minHistory && 'a lower --min-history',
  ].filter(Boolean);
  return `No user of ${name} qualifies (it has ${users}): each needs ${protocol.needs}${further.map((need) => `, and must ${need}`).join('')}. ${fixes.length ? `Try ${fixes.join(', or ')}.` : 'Check the time column.'}`;
}
