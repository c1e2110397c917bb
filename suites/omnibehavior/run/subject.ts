import type { SubjectOf } from '../../../engine/benchmark.js';
import { isSettled, OUTPUT, outputKey } from '../../../engine/records.js';
import { READY_PER_SLOT } from '../../../engine/steps.js';
import type { Ask } from '../../../engine/subject.js';
import { ledger } from '../../../memory-strategies/ledger.js';
import { readingAhead } from '../../../src/base/collections.js';
import { Stop } from '../../../src/base/errors.js';
import type { Job } from '../../../src/runs/job.js';
import { skippedNote } from '../../../src/runs/with-dataset.js';
import { adaptiveForF1 } from '../../../src/simulators/baselines/adaptive.js';
import { isPlugin } from '../../../src/simulators/plugins/files.js';
import type { Response, Simulator, Situation } from '../../../src/simulators/types.js';
import { leakWarnings } from '../../../src/store/shown-leaks.js';
import type { Event } from '../../../src/trace/event.js';
import type { Setup } from '../setup.js';
import type { EvalSetup, EvalTypes } from '../types.js';
import { calibrationInputs } from './calibration.js';
import { openParts } from './open-parts.js';
import { RECORD } from './records.js';
import type { Parts, SideRecord } from './replay.js';
import { checkBudget, personOf, replay } from './replay.js';
import { answerRecord, shownRecord } from './target-records.js';
import { toolsOf } from './tools.js';

/** The next user may be this one's stranger, so the one after must be on its way too. */
const TIMELINES_AHEAD = 2;

async function calibrationRecord(job: Job, setup: Setup, parts: Parts): Promise<SideRecord[]> {
  const { calibrate, periods } = setup.settings;
  if (!calibrate) return [];
  if ('historyShare' in periods && periods.historyShare < 1) {
    job.note(
      "History is a share of each user's timeline, so the shared correction can rest on other users' history that is later than a target.",
    );
  }
  const tools = { ...toolsOf({ job, setup, renderCache: parts.renderCache }, 'memory'), options: {} };
  return [
    calibrationInputs(parts, job.journal, { memory: await ledger(tools), simulator: await adaptiveForF1(tools) }),
  ];
}

/** A memory and a simulator, which walk each user's timeline from target to target. `scored` is recorded for test cases. */
export async function openSimulation(
  setup: EvalSetup,
  job: Job,
  scored: readonly SideRecord[] = [],
): Promise<SubjectOf<EvalTypes>> {
  const { dataset } = setup;
  const { journal } = job;
  const parts = await openParts(job, setup, setup.pluginOptions);
  const { simulator, memory } = parts;
  const calibration = await calibrationRecord(job, setup, parts);
  const skipped = skippedNote(dataset);
  if (skipped) job.note(skipped);
  for (const warning of leakWarnings(dataset.manifest)) job.warn(warning);
  const { settings } = setup;
  let timelineOf: (user: string) => Promise<readonly Event[]> = dataset.timeline;

  return {
    lanes: parts.lanes,
    isCopyable: !parts.inTime,
    inTurn: parts.inTurn,
    timeOf: parts.inTime ? ({ scene }) => scene.time : undefined,
    spendsByItself: isPlugin(settings.simulator.model),
    width: READY_PER_SLOT * Math.max(job.concurrency, simulator?.batch ?? 0),
    check: ({ cases, training = [] }) => checkBudget(parts, [...cases, ...training], job.warn),
    wants: ({ id, questions }) => questions.length > 0 && scored.some(({ type }) => !journal.has(type, id)),
    order(given) {
      const users = parts.order(given);
      timelineOf = readingAhead(users, TIMELINES_AHEAD, (user) => dataset.timeline(user));
      return users;
    },
    async follow(user, isTraining) {
      const timeline = await timelineOf(user);
      const walk = replay(parts, user, timeline, isTraining);
      const { person } = walk;
      const sideRecords = (job.dryRun ? [] : [...(isTraining ? [] : scored), ...calibration]).map(
        ({ type, follow }) => ({
          type,
          make: follow(person, timeline),
        }),
      );
      return async (input, isOpen) => {
        const cue = walk.cue(input);
        const { target, crowd } = cue;
        for (const { type, make } of sideRecords)
          if (!journal.has(type, target.id)) journal.put(type, target.id, await make(cue));
        if (!isOpen) return undefined;
        const recall = await walk.recall(cue);
        if (!isTraining && !job.dryRun) journal.put(RECORD.shown, input.id, shownRecord(parts, person, cue, recall));
        return simulator && asker(simulator, { person, target, recall, crowd });
      };
    },
    async leave(user) {
      await memory.leave?.(personOf(parts, user));
      await simulator?.leave?.(personOf(parts, user));
    },
    async afterwards({ cases }) {
      if (!isPlugin(settings.simulator.model) || job.dryRun) return;
      const outputs = cases
        .flatMap(({ id }) => journal.get<Response>(OUTPUT, outputKey(id, 0)) ?? [])
        .filter(isSettled);
      if (outputs.length > 0 && outputs.every(({ answers }) => Object.keys(answers).length === 0))
        throw new Stop(
          `The plug-in ${settings.simulator.model} answered no question. Have it return {answers} or {probabilities}.`,
        );
    },
    close: parts.close,
  };
}

/** Apart from the walk, so that an ask that is waiting does not hold its whole past. */
function asker(simulator: Simulator, { person, target, recall, crowd }: Omit<Situation, 'repeat'>): Ask<Response> {
  return async (repeat, earlier) =>
    answerRecord(await simulator.answer({ person, target, recall, crowd, repeat }), earlier);
}
