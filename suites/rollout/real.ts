// The sessions of a log, and the choice of those that a rollout starts in the place of.
import { at, readingAhead } from '../../src/base/collections.js';
import { InputError } from '../../src/base/errors.js';
import { drawn, seeded } from '../../src/base/random.js';
import { floorLoss } from '../../src/scoring/floor/forecast.js';
import type { Dataset } from '../../src/store/types.js';
import { caseOf, targetOf } from '../../src/tasks/case.js';
import { hasTag, type Protocol } from '../../src/tasks/protocol.js';
import { protocolOf } from '../../src/tasks/resolve.js';
import type { Case } from '../../src/tasks/target.js';
import type { Tokenizer } from '../../src/text/tokenizer.js';
import type { Event } from '../../src/trace/event.js';
import { isLeaving, LEAVES, leftAfter } from '../../src/trace/sessions.js';
import { scenarioOf, type Taxonomy } from '../../src/trace/taxonomy.js';
import { forecaster } from '../omnibehavior/run/floors.js';
import { deedsOf } from './steps.js';
import type { RolloutSetup, SessionCase } from './types.js';

const USERS_AHEAD = 2;

export interface Log {
  readonly dataset: Dataset;
  readonly taxonomy: Taxonomy;
  readonly protocol: Protocol;
  readonly tokenizer: Tokenizer;
}

export function logOf({ dataset, settings, tokenizer }: RolloutSetup): Log {
  return { dataset, taxonomy: dataset.manifest.taxonomy, protocol: protocolOf(dataset.manifest, settings), tokenizer };
}

export const withoutNoise = (timeline: readonly Event[], { protocol }: Log): Event[] =>
  timeline.filter((event) => !hasTag(event, protocol.leftOut));

/** A user's sessions in order. One whose end the log does not tell stops at the last step that it does. */
export function sessionsIn(events: readonly Event[], taxonomy: Taxonomy): Event[][] {
  const sessions: Event[][] = [[]];
  let isKnown = true;
  for (const event of events) {
    const left = leftAfter(event, taxonomy);
    isKnown &&= left !== undefined;
    if (isKnown) sessions.at(-1)?.push(event);
    if (!event.tags.includes(LEAVES)) continue;
    sessions.push([]);
    isKnown = true;
  }
  return sessions.filter(({ length }) => length > 0);
}

/** A real step, taken apart as a target of an evaluation is. */
export function stepOf(event: Event, user: string, { taxonomy, protocol, tokenizer }: Log): Case {
  const scenario = scenarioOf(taxonomy, event.scenario);
  return caseOf(
    event,
    { user, weight: 1, pastSize: 0 },
    { scenario, questions: scenario.questions, protocol, tokenizer },
  );
}

/** No draw looks at what happened in a session, or at how long it was. */
export async function planSessions(setup: RolloutSetup, signal: AbortSignal): Promise<SessionCase[]> {
  const { dataset, settings } = setup;
  const { targets, periods, seed, maxSteps, oneStep } = settings;
  const log = logOf(setup);
  const candidates = log.protocol.candidates((await dataset.people()).map(({ id }) => id));
  const timelineOf = readingAhead(candidates, USERS_AHEAD, (user) => dataset.timeline(user));
  const followFloor = forecaster(dataset, settings);
  const cases: SessionCase[] = [];

  await log.protocol.choose(candidates, async (user) => {
    signal.throwIfAborted();
    const events = withoutNoise(await timelineOf(user), log);
    const all = sessionsIn(events, log.taxonomy);
    const possible = all.slice(Math.floor(all.length * ('historyShare' in periods ? periods.historyShare : 0) + 1e-9));
    const chosen = new Set(drawn(possible, targets === 'all' ? Infinity : targets, seeded('sessions', seed, user)));
    const [floorFor, past] = [followFloor(), [] as Event[]];

    async function floorAt(step: Case): Promise<number> {
      while (at(events, past.length).index < step.index) past.push(at(events, past.length));
      const { key } = at(step.questions.filter(isLeaving), 0);
      const { questions } = await floorFor({
        target: { ...targetOf(step), questions: step.questions.filter(isLeaving) },
        past,
      });
      return Number((floorLoss(questions[key] ?? {}, Number(step.truth[key])) ?? 0).toPrecision(5));
    }

    for (const session of possible.filter((each) => chosen.has(each))) {
      const steps = session.slice(0, maxSteps).map((event) => stepOf(event, user, log));
      const { id, index, scene } = at(steps, 0);
      const floors: number[] = [];
      for (const step of oneStep ? steps : []) floors.push(await floorAt(step));
      const real = steps.map(({ questions, truth }) => deedsOf(questions, truth));
      cases.push({
        id,
        user,
        index,
        time: scene.time,
        weight: possible.length / chosen.size,
        real,
        ...(oneStep && { floors }),
      });
    }
    return chosen.size > 0;
  });

  if (cases.length > 0) return cases;
  throw new InputError(
    `${dataset.manifest.name} has no session${settings.split ? ` in the ${settings.split} split` : ''} for which "${LEAVES}" is known. ${settings.split ? 'Leave out --split' : 'Import a longer log, or give a shorter --session-gap'}.`,
  );
}
