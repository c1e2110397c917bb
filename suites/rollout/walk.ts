// One pass of a simulator through a session, with a memory of its own.
import type { Purse } from '../../engine/purse.js';
import { Failure, InputError, Stop } from '../../src/base/errors.js';
import type { Job } from '../../src/runs/job.js';
import { baselines } from '../../src/simulators/baselines/index.js';
import type { Memory, Response, Simulator, Situation } from '../../src/simulators/types.js';
import type { Target } from '../../src/tasks/target.js';
import type { Crowd } from '../../src/trace/crowd.js';
import type { Event, Person } from '../../src/trace/event.js';
import { isLeaving } from '../../src/trace/sessions.js';
import type { Parts } from '../omnibehavior/run/replay.js';
import { answerRecord } from '../omnibehavior/run/target-records.js';
import { STEP, type StepRecord } from './types.js';

export interface Stage {
  job: Job;
  parts: Parts;
  simulator: Simulator;
  /** For a simulator that spends by itself. It holds each step to the limit, since a session may cost anything. */
  purse: Purse | undefined;
  /** The environment may not show the same again, so a resume must find each scene in its step's record. */
  keepsScenes: boolean;
}

/** All that is known as a session begins. */
export interface Opening {
  person: Person;
  past: readonly Event[];
  crowd: Crowd;
}

export interface Walk {
  /** A `failure` is given, and not thrown. */
  ask(target: Target): Promise<Response>;
  add(event: Event): void;
}

/** Whatever the simulator and its memory kept of the user is dropped afterwards, so that no pass learns of another. */
export async function walking<T>(
  stage: Stage,
  opening: Opening,
  { repeat = 0, runsFree }: Pick<Partial<Situation>, 'repeat' | 'runsFree'>,
  work: (walk: Walk) => Promise<T>,
): Promise<T> {
  const { job, parts, simulator, purse, keepsScenes } = stage;
  const { prompter, settings, memory } = parts;
  const { person, crowd } = opening;
  const past = [...opening.past];
  const isFree = Object.hasOwn(baselines, settings.simulator.model);
  let recallFor: ReturnType<Memory['follow']> | undefined;

  async function answer(target: Target): Promise<Response> {
    recallFor ??= memory.follow(person);
    if (simulator.wholePast)
      return simulator.answer({ person, target, recall: { events: [...past] }, crowd, repeat, runsFree });
    const frame = prompter.frame(person, target);
    if (frame > settings.budget)
      throw new InputError(
        `--budget ${settings.budget} cannot hold the instructions and the scene of step ${target.id}. The smallest budget that would do is ${frame}.`,
      );
    const recall = prompter.fit(
      person,
      target,
      await recallFor({ target, past, crowd, budget: settings.budget - frame }),
    );
    return simulator.answer({ person, target, recall, crowd, repeat, runsFree });
  }

  async function ask(target: Target): Promise<Response> {
    job.signal.throwIfAborted();
    const kept = job.journal.get<StepRecord>(STEP, target.id);
    if (kept && kept.failure === undefined) return kept;
    const release = await purse?.reserve();
    try {
      const given = await answer(target).catch((error: unknown) => {
        if (error instanceof Failure) return { answers: {}, failure: error.message };
        throw error;
      });
      const response = answerRecord(given, kept);
      const { key = '' } = target.questions.find(isLeaving) ?? {};
      const silent =
        response.failure === undefined &&
        response.answers[key] === undefined &&
        `The simulator ${settings.simulator.model} did not answer "${key}" at step ${target.id}. A rollout needs that answer at every step.`;
      const record = {
        ...response,
        ...(silent && { failure: silent }),
        ...(runsFree && keepsScenes && { scene: target.scene }),
      };
      if (!isFree && !job.dryRun) job.journal.put(STEP, target.id, record);
      purse?.count(record, kept);
      if (silent) throw new Stop(silent);
      return response;
    } finally {
      release?.();
    }
  }

  try {
    return await work({ ask, add: (event) => void past.push(event) });
  } finally {
    if (recallFor) {
      await memory.leave?.(person);
      await simulator.leave?.(person);
    }
  }
}
