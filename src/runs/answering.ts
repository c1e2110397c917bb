import { groupBy, knownSum, readingAhead, sumBy } from '../base/collections.js';
import { Failure, InputError, Stop } from '../base/errors.js';
import { oneLine, shorten } from '../base/strings.js';
import type { Cue, Recall, Response, Situation } from '../simulators/types.js';
import { targetOf } from '../tasks/case.js';
import type { Case } from '../tasks/target.js';
import type { Event, Person } from '../trace/event.js';
import { type Engine, personOf, replay } from './engine.js';
import type { Job } from './job.js';
import { answerKey, isSettled, RECORD } from './records.js';
import type { Shown } from './run.js';

const EVENTS_BEFORE = 3;
const LONGEST_GLIMPSE = 140;
/** Requests that wait for a prefix or a backoff hold no slot, so more are kept ready than there are slots. */
const READY_PER_SLOT = 3;

/** Something else to record for each case, from the same walk through a timeline. */
export interface Sideline {
  type: string;
  follow(person: Person, timeline: readonly Event[]): (cue: Cue) => Promise<unknown>;
}

interface Task {
  case: Case;
  /** Those not yet answered. */
  repeats: number[];
}

/** Refuses, before any request, a budget that cannot hold some target's instructions and scene. */
export function checkBudget(engine: Engine, cases: readonly Case[]): void {
  if (engine.simulator?.wholePast) return;
  let largest = { id: '', tokens: 0 };
  for (const each of cases.filter(({ questions }) => questions.length > 0)) {
    const tokens = engine.prompter.frame(personOf(engine, each.user), targetOf(each));
    if (tokens > largest.tokens) largest = { id: each.id, tokens };
  }
  if (largest.tokens <= engine.settings.budget) return;
  throw new InputError(
    `--budget ${engine.settings.budget} cannot hold the instructions and the scene of target ${largest.id}. The smallest budget that would do is ${largest.tokens}.`,
  );
}

/** Puts every open case to the simulator, each user's in order. */
export async function answerCases(
  job: Job,
  engine: Engine,
  cases: readonly Case[],
  { isPractice, sidelines }: { isPractice: boolean; sidelines: readonly Sideline[] },
): Promise<void> {
  const { journal } = job;
  const { simulator } = engine;
  const sidelinesOf = (task: Task): Sideline[] =>
    job.dryRun ? [] : sidelines.filter(({ type }) => !journal.get(type, task.case.id));
  const allRepeats = Array.from({ length: isPractice ? 1 : engine.settings.repeats }, (_, repeat) => repeat);
  const tasks = cases
    .filter(({ questions }) => questions.length > 0)
    .map(
      (each): Task => ({
        case: each,
        repeats: allRepeats.filter((repeat) => !isSettled(journal.get(RECORD.answer, answerKey(each.id, repeat)))),
      }),
    )
    .filter((task) => task.repeats.length > 0 || sidelinesOf(task).length > 0);
  const advance = job.progress(isPractice ? 'history events' : 'targets', tasks.length);
  const pool = job.pool(READY_PER_SLOT * Math.max(job.concurrency, simulator?.batch ?? 0));
  let reported = sumBy(journal.all<Response>(RECORD.answer).values(), ({ usage }) => usage?.cost ?? 0);
  const leaving: Promise<void>[] = [];
  const byUser = groupBy(tasks, (task) => task.case.user);
  const users = engine.order([...byUser.keys()]);
  const timelineOf = readingAhead(users, 1, (user) => engine.dataset.timeline(user));

  /** A plug-in tells its own cost only after the fact, so the limit can stop it only once reached. */
  function checkLimit(): void {
    if (reported === 0 || reported + (job.models.spent() ?? 0) < (job.maxCost ?? Number.POSITIVE_INFINITY)) return;
    throw new Stop(`The plug-in's reported cost has reached --max-cost ${job.maxCost}. Raise it to go on.`);
  }

  async function ask(situation: Situation): Promise<void> {
    if (!simulator) return;
    checkLimit();
    const response = await simulator.answer(situation);
    const key = answerKey(situation.target.id, situation.repeat);
    journal.put(RECORD.answer, key, compact(afterEarlierTry(journal.get(RECORD.answer, key), response)));
    reported += response.usage?.cost ?? 0;
    if (response.failure !== undefined) throw new Failure(response.failure);
  }

  async function follow(user: string, asking: Promise<void>[]): Promise<void> {
    const timeline = await timelineOf(user);
    const walk = replay(engine, user, timeline, isPractice);
    const { person } = walk;
    const followers = new Map(sidelines.map((sideline) => [sideline, sideline.follow(person, timeline)]));
    for (const task of byUser.get(user) ?? []) {
      job.signal.throwIfAborted();
      const cue = walk.cue(task.case);
      const { target, crowd } = cue;
      for (const sideline of sidelinesOf(task))
        journal.put(sideline.type, target.id, await followers.get(sideline)?.(cue));
      const piece = { routine: true, key: `recall/${target.id}` };
      const recall = task.repeats.length > 0 ? await job.attempt(() => walk.recall(cue), piece) : undefined;
      if (recall && !isPractice && !job.dryRun)
        journal.put(RECORD.shown, target.id, shownOf(engine, person, cue, recall));
      const started: Promise<void>[] = [];
      for (const repeat of recall ? task.repeats : []) {
        const situation = { person, target, recall: recall as Recall, crowd, repeat };
        const key = `${RECORD.answer}/${answerKey(target.id, repeat)}`;
        const { done } = await pool.start(() => job.attempt(() => ask(situation), { key }));
        started.push(done);
        asking.push(done);
        if (engine.inTurn) await done;
      }
      asking.push(Promise.all(started).then(() => advance()));
    }
  }

  try {
    const followUser = async (user: string): Promise<void> => {
      const asking: Promise<void>[] = [];
      try {
        await follow(user, asking);
        await engine.memory.leave?.(personOf(engine, user));
      } finally {
        // The lane moves on to another user while this one's last answers come in.
        leaving.push(
          Promise.all(asking)
            .then(() => simulator?.leave?.(personOf(engine, user)))
            .catch(job.stop),
        );
      }
    };
    await job.each(users, followUser, { width: engine.lanes });
  } finally {
    await Promise.all(leaving);
  }
  job.signal.throwIfAborted();
}

/** A try that failed may still have been paid for, and have answered some of the questions. */
function afterEarlierTry(earlier: Response | undefined, response: Response): Response {
  if (!earlier) return response;
  const usages = [earlier, response].flatMap(({ usage }) => usage ?? []);
  const totals = (['input', 'output', 'cost'] as const).map((field) => [
    field,
    knownSum(usages.map((usage) => usage[field])) ?? undefined,
  ]);
  const kept = <T>(values: Readonly<Record<string, T>> = {}): Record<string, T> =>
    Object.fromEntries(Object.entries(values).filter(([key]) => !Object.hasOwn(response.answers, key)));
  return {
    ...response,
    answers: { ...response.answers, ...kept(earlier.answers) },
    probabilities: { ...response.probabilities, ...kept(earlier.probabilities) },
    usage: usages.length > 0 ? Object.fromEntries(totals) : undefined,
  };
}

function compact({ probabilities, cached, ...rest }: Response): Response {
  const hasChances = probabilities !== undefined && Object.keys(probabilities).length > 0;
  return { ...rest, ...(hasChances && { probabilities }), ...(cached && { cached }) };
}

function shownOf(
  { pieces, prompter, simulator }: Engine,
  person: Person,
  { target, past }: Cue,
  recall: Recall,
): Shown {
  const before = past.slice(-EVENTS_BEFORE).map((event) => {
    const lines = pieces.of(event).text.trim().split('\n');
    const [seen, did] = [lines.slice(0, -1).join(' · '), lines.at(-1) ?? ''].map((text) =>
      shorten(oneLine(text), LONGEST_GLIMPSE),
    );
    return `${seen} ${did}`.trim();
  });
  const tokens = simulator?.wholePast ? null : prompter.tokens(person, target, recall);
  return { tokens, events: recall.events.length, givenUp: recall.givenUp, before };
}
