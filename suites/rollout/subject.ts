import { openPurse } from '../../engine/purse.js';
import type { Subject } from '../../engine/subject.js';
import { at, readingAhead } from '../../src/base/collections.js';
import { Deferred } from '../../src/base/errors.js';
import { isLanguageModel } from '../../src/models/model-name.js';
import type { Job } from '../../src/runs/job.js';
import { playSession } from '../../src/runs/session.js';
import { skippedNote } from '../../src/runs/with-dataset.js';
import { isPlugin } from '../../src/simulators/plugins/files.js';
import type { Response } from '../../src/simulators/types.js';
import { leakWarnings } from '../../src/store/shown-leaks.js';
import { targetOf } from '../../src/tasks/case.js';
import type { Prediction } from '../../src/tasks/target.js';
import type { Event, Scene } from '../../src/trace/event.js';
import { LEAVES } from '../../src/trace/sessions.js';
import { openParts } from '../omnibehavior/run/open-parts.js';
import { personOf } from '../omnibehavior/run/replay.js';
import { type OpenEnvironment, openEnvironment } from './environment.js';
import { openReplays } from './logged.js';
import { logOf, sessionsIn, stepOf, withoutNoise } from './real.js';
import { eventOf, questionsAt } from './steps.js';
import { type Rollout, type RolloutSetup, type SessionCase, STEP, type Start, type StepRecord } from './types.js';
import { type Opening, type Stage, walking } from './walk.js';

const TIMELINES_AHEAD = 2;
const MOST_LANES = 64;

function predictionIn(response: StepRecord): Prediction {
  const { failure: _, usage: _usage, sent: _sent, cached: _cached, scene: _scene, ...prediction } = response;
  return prediction;
}

/** A simulator with its memory, in an environment. */
export async function openRollouts(setup: RolloutSetup, job: Job): Promise<Subject<SessionCase, Start, Rollout>> {
  const { dataset, settings, pluginOptions } = setup;
  const { seed, maxSteps } = settings;
  const log = logOf(setup);
  const { taxonomy, language } = dataset.manifest;
  const replayOf = await openReplays(log, seed);
  const parts = await openParts(job, setup, pluginOptions);
  let environment: OpenEnvironment | undefined;
  if (settings.environment && !job.dryRun) {
    const { name, options = {} } = settings.environment;
    environment = await openEnvironment(name, { options, taxonomy, language, seed }, pluginOptions).catch(
      async (error: unknown) => {
        await parts.close();
        throw error;
      },
    );
  }
  const skipped = skippedNote(dataset);
  if (skipped) job.note(skipped);
  for (const warning of leakWarnings(dataset.manifest)) job.warn(warning);
  const purse = isPlugin(settings.simulator.model) ? openPurse(job, STEP) : undefined;
  const stage: Stage | undefined = parts.simulator && {
    job,
    parts,
    simulator: parts.simulator,
    purse,
    keepsScenes: environment !== undefined,
  };

  function runFree(stage: Stage, start: Start, opening: Opening, real: readonly Event[]): Promise<Rollout> {
    const { id, user, index } = start;
    const replay = replayOf(
      start,
      real.map((event) => stepOf(event, user, log).scene),
    );
    const events: Event[] = [];
    // An environment is offered the same scenes whatever it made of the earlier ones, so two of them stay paired.
    const offered: Scene[] = [];
    const idNow = (): string => `${id}/${events.length + 1}`;
    let failure: string | undefined;
    return walking(stage, opening, { runsFree: true }, async (walk) => {
      const { steps, ended } = await playSession<Scene, Response>(
        {
          async show() {
            const logged = replay(offered);
            offered.push(logged);
            if (!environment) return logged;
            const kept = job.journal.get<StepRecord>(STEP, idNow())?.scene;
            return (
              kept ??
              environment.show({ session: id, person: opening.person, past: opening.past, steps: events, logged })
            );
          },
          async act(scene) {
            const target = { id: idNow(), user, scene, questions: questionsAt(scene, taxonomy) };
            const response = await walk.ask(target);
            failure = response.failure;
            events.push(eventOf(scene, response.answers, index + events.length, taxonomy));
            walk.add(at(events, events.length - 1));
            return response;
          },
          leaves: () => failure !== undefined || at(events, events.length - 1).tags.includes(LEAVES),
        },
        maxSteps,
      );
      const played = steps.map(({ shown, did }) => ({ scene: shown, ...predictionIn(did) }));
      return failure === undefined
        ? { steps: played, ended }
        : { steps: played.slice(0, -1), ended: 'failure', failure };
    });
  }

  /** Asks about each real step. `first` is an answer to the same prompt, which need not be paid for again. */
  function stepThrough(
    stage: Stage,
    opening: Opening,
    real: readonly Event[],
    first?: Response,
    repeat = 0,
  ): Promise<Response[]> {
    const responses: Response[] = [];
    return walking(stage, opening, { repeat }, async (walk) => {
      for (const event of real) {
        const target = targetOf(stepOf(event, opening.person.id, log));
        const asked = async (): Promise<Response> =>
          walk.ask(target).catch((error: unknown) => {
            if (error instanceof Deferred && job.dryRun) return { answers: {} };
            throw error;
          });
        responses.push(first && event === real[0] ? first : await asked());
        walk.add(event);
      }
      return responses;
    });
  }

  async function play(stage: Stage, start: Start, opening: Opening, real: readonly Event[]): Promise<Rollout> {
    if (job.dryRun) {
      // How long it would stay is not known, so the real steps stand in for its own.
      await stepThrough(stage, opening, real);
      if (settings.oneStep)
        await stepThrough(stage, opening, real, settings.environment ? undefined : { answers: {} }, 1);
      throw new Deferred();
    }
    // The free run comes first, since the other shows the simulator what the person did.
    const free = await runFree(stage, start, opening, real);
    if (!settings.oneStep || (free.failure !== undefined && free.steps.length === 0)) return free;
    const { scene: _, ...first } = free.steps[0] ?? { scene: undefined, answers: {} };
    const responses = await stepThrough(stage, opening, real, environment ? undefined : first);
    const failure = free.failure ?? responses.find((each) => each.failure !== undefined)?.failure;
    return { ...free, oneStep: responses.map(predictionIn), failure };
  }

  // A session's steps wait on one another, so only more users can keep a model or a recommender busy.
  const waits = isLanguageModel(setup.endpoints.simulator) || environment !== undefined;
  const lanes = waits && !parts.inTime ? Math.min(MOST_LANES, Math.max(parts.lanes, job.concurrency)) : parts.lanes;
  let timelineOf: (user: string) => Promise<readonly Event[]> = dataset.timeline;
  return {
    lanes,
    width: Math.max(lanes, job.concurrency),
    inTurn: true,
    // A copy is handed no steps that were paid for, and has no share in their purse.
    isCopyable: !parts.inTime && !environment && !(purse && job.limit()) && job.journal.all(STEP).size === 0,
    timeOf: parts.inTime ? ({ time }) => time : undefined,
    order(given) {
      const users = parts.order(given);
      timelineOf = readingAhead(users, TIMELINES_AHEAD, (user) => dataset.timeline(user));
      return users;
    },
    async follow(user) {
      const timeline = await timelineOf(user);
      const events = withoutNoise(timeline, log);
      const sessions = new Map(sessionsIn(events, taxonomy).map((session) => [at(session, 0).index, session]));
      const crowdAt = dataset.crowd(user, timeline, { without: log.protocol.leftOut, seed });
      return (start) => {
        const past = events.filter(({ index }) => index < start.index);
        const opening = { person: personOf(parts, user), past, crowd: crowdAt(start.time) };
        return stage && (() => play(stage, start, opening, sessions.get(start.index)?.slice(0, maxSteps) ?? []));
      };
    },
    async close() {
      await Promise.all([parts.close(), environment?.close()]);
    },
  };
}
