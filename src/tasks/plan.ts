import { at, readingAhead } from '../base/collections.js';
import { InputError } from '../base/errors.js';
import type { Feedback } from '../base/feedback.js';
import type { Dataset } from '../store/types.js';
import { createRenderer } from '../text/render.js';
import { loadTemplates } from '../text/templates.js';
import { loadTokenizer } from '../text/tokenizer.js';
import type { Outline } from '../trace/event.js';
import { type Question, type Scenario, scenarioOf } from '../trace/taxonomy.js';
import { caseOf } from './case.js';
import { hasTag, type Pick, type Protocol, pastWalker } from './protocol.js';
import { protocolOf } from './resolve.js';
import type { Selection } from './selection.js';
import { stratifiedSample } from './stratified.js';
import { canBeTarget } from './strict.js';
import type { Case } from './target.js';

export interface TargetPlan {
  /** Every question of the protocol. */
  questions: Question[];
  /** By user, in id order, and then in time order. */
  cases: Case[];
  /** Events of the same users' history periods, for calibration and for training. */
  training: Case[];
}

/** DuckDB reads these users while one is worked on. */
const USERS_AHEAD = 2;

type Placed = Pick & { pastSize: number };

interface UserView {
  dataset: Dataset;
  protocol: Protocol;
  selection: Selection;
  user: string;
  outline: readonly Outline[];
}

/** `training` asks for that many events of each user's history period too. */
type PlanOptions = Feedback & { training?: number | 'all' };

export async function planCases(
  dataset: Dataset,
  selection: Selection,
  options: PlanOptions = {},
): Promise<TargetPlan> {
  const { questions, byUser } = await planByUser(dataset, selection, options);
  const parts = [];
  for await (const part of byUser) parts.push(part);
  return { questions, cases: parts.flatMap(({ cases }) => cases), training: parts.flatMap(({ training }) => training) };
}

/** Chooses the users and their targets. Each user's cases are made when they are asked for. */
export async function planByUser(
  dataset: Dataset,
  selection: Selection,
  options: PlanOptions,
): Promise<{ questions: Question[]; byUser: AsyncIterable<Omit<TargetPlan, 'questions'>> }> {
  const { manifest } = dataset;
  const protocol = protocolOf(manifest, selection);
  const everyone = (await dataset.people()).map(({ id }) => id);
  const picked = new Map<string, { targets: Placed[]; training: Placed[] }>();

  const candidates = protocol.candidates(everyone);
  const outlineOf = readingAhead(candidates, USERS_AHEAD, dataset.outline);
  const chosen = await protocol.choose(candidates, async (user) => {
    options.signal?.throwIfAborted();
    const outline = await outlineOf(user);
    const picks = protocol.pick(user, outline);
    if (!picks || !(await hasLongHistory(dataset, user, picks, protocol, selection))) return false;
    const view = { dataset, protocol, selection, user, outline };
    // Only what is surely before the first target, so that learning from it leaks nothing.
    const first = picks[0] && at(outline, picks[0].index);
    const history = options.training
      ? protocol.history(outline).filter((event) => !first || protocol.isBefore(event, first))
      : [];
    picked.set(user, { targets: placed(view, picks), training: trainingPicks(view, history, options.training ?? 0) });
    return true;
  });
  if (chosen.length === 0) throw new InputError(nobodyQualifies(manifest.name, everyone.length, protocol, selection));

  const questions = manifest.taxonomy.scenarios.flatMap((scenario) => questionsOf(scenario, protocol));
  const users = usersOf(everyone, chosen, selection);
  const casesOf = readingAhead(users, USERS_AHEAD, (user) => {
    const { targets = [], training = [] } = picked.get(user) ?? {};
    return casesAt(dataset, protocol, user, [...training, ...targets]);
  });
  if (!selection.shard && users.every((user) => !picked.get(user)?.targets.length)) {
    throw new InputError(`${manifest.name} has no target with these settings. Widen --scenario, or raise --targets.`);
  }
  async function* byUser(): AsyncGenerator<Omit<TargetPlan, 'questions'>> {
    for (const user of users) {
      options.signal?.throwIfAborted();
      const all = await casesOf(user);
      const training = picked.get(user)?.training.length ?? 0;
      picked.delete(user);
      yield { cases: all.slice(training), training: all.slice(0, training) };
    }
  }
  return { questions, byUser: byUser() };
}

/** The chosen users in id order, dealt out among the shards. */
export function usersOf(everyone: readonly string[], chosen: readonly string[], { shard }: Selection): string[] {
  const wanted = new Set(chosen);
  return everyone
    .filter((user) => wanted.has(user))
    .filter((_, order) => !shard || order % shard.count === shard.index - 1);
}

function questionsOf({ questions }: Scenario, protocol: Protocol): Question[] {
  return questions.flatMap((question) => protocol.adapt(question) ?? []);
}

export async function casesAt(
  dataset: Dataset,
  protocol: Protocol,
  user: string,
  picks: readonly Placed[],
): Promise<Case[]> {
  const tokenizer = await loadTokenizer();
  const events = await dataset.timeline(
    user,
    picks.map(({ index }) => index),
  );
  const byIndex = new Map(events.map((event) => [event.index, event]));
  return picks.map(({ index, weight, pastSize }) => {
    const event = byIndex.get(index);
    if (!event) throw new RangeError(`The dataset lacks the event ${user}:${index}.`);
    const scenario = scenarioOf(dataset.manifest.taxonomy, event.scenario);
    return caseOf(
      event,
      { user, weight, pastSize },
      { scenario, questions: questionsOf(scenario, protocol), protocol, tokenizer },
    );
  });
}

/** Keeps the picks of the wanted scenarios, each with the size of its past. */
function placed({ outline, protocol, selection }: UserView, picks: readonly Pick[]): Placed[] {
  if (picks.length === 0) return [];
  const pastOf = pastWalker(protocol, outline);
  return picks
    .filter(({ index }) => selection.scenarios?.includes(at(outline, index).scenario) ?? true)
    .map(({ index, weight }) => ({ index, weight, pastSize: pastOf(at(outline, index)).length }));
}

/** Draws among a user's history events, with no look at their outcomes, whatever the protocol. */
export function trainingPicks(view: UserView, history: readonly Outline[], count: number | 'all'): Placed[] {
  const { dataset, protocol, selection, user } = view;
  const candidates = history.filter(
    (event) =>
      canBeTarget(event, dataset.manifest.taxonomy) &&
      !hasTag(event, protocol.leftOut) &&
      (selection.scenarios?.includes(event.scenario) ?? true),
  );
  return placed(view, stratifiedSample(candidates, count, ['practice', selection.seed, user]));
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
