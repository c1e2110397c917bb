import { InputError } from '../../../src/base/errors.js';
import { counted } from '../../../src/base/strings.js';
import type { RunSettings } from '../../../src/runs/eval-run.js';
import type { Prompter } from '../../../src/simulators/language/prompt.js';
import type { RenderCache } from '../../../src/simulators/language/render-cache.js';
import type { Cue, Memory, Recall, Simulator } from '../../../src/simulators/types.js';
import type { Dataset } from '../../../src/store/types.js';
import { targetOf } from '../../../src/tasks/case.js';
import { type Protocol, pastWalker } from '../../../src/tasks/protocol.js';
import type { Case, Target } from '../../../src/tasks/target.js';
import type { Event, Person } from '../../../src/trace/event.js';

/** The parts of one evaluation, joined. */
export interface Parts {
  readonly dataset: Dataset;
  readonly people: ReadonlyMap<string, Person>;
  readonly settings: RunSettings;
  readonly protocol: Protocol;
  readonly renderCache: RenderCache;
  readonly prompter: Prompter;
  readonly memory: Memory;
  /** Absent in a dry run of a simulator that might spend where the engine cannot see. */
  readonly simulator: Simulator | undefined;
  /** The order in which to follow some users. No result depends on it. */
  order(users: readonly string[]): readonly string[];
  /** How many users to follow at once. Each holds a timeline in memory. */
  readonly lanes: number;
  /** A user's next recall and question wait for the last answer. */
  readonly inTurn: boolean;
  /** Some part remembers across users, so all targets go in order of time. */
  readonly inTime: boolean;
  close(): Promise<void>;
}

/** A target, with its place in its user's timeline. */
export interface PlacedTarget extends Target, Pick<Case, 'index'> {
  /** The id that a simulator is told. An experiment's arms share one, and so their random draws. */
  readonly drawnAs?: string;
  /** Tokens that its recall leaves free, so that a short arm has the same past as a long one. */
  readonly reserve?: number;
}

/** One user's timeline, walked forward from case to case. */
interface Replay {
  readonly person: Person;
  /** All that may be known for a case. */
  cue(next: PlacedTarget): Cue;
  recall(cue: Cue): Promise<Recall>;
}

export function personOf({ people }: Pick<Parts, 'people'>, user: string): Person {
  const person = people.get(user);
  if (!person) throw new RangeError(`The dataset has no user ${user}.`);
  return person;
}

/** Before any request, counts the targets that are shortened to fit the budget, and refuses one too small even so. */
export function checkBudget(parts: Parts, cases: readonly Case[], warn?: (message: string) => void): void {
  if (parts.simulator?.wholePast) return;
  let largest = { id: '', tokens: 0 };
  const shortened: string[] = [];
  for (const each of cases.filter(({ questions }) => questions.length > 0)) {
    const [person, target] = [personOf(parts, each.user), targetOf(each)];
    const tokens = parts.prompter.frame(person, target);
    if (tokens > largest.tokens) largest = { id: each.id, tokens };
    if (parts.prompter.shortens(person, target)) shortened.push(each.id);
  }
  if (largest.tokens <= parts.settings.budget) {
    if (shortened.length > 0) {
      warn?.(
        `The scene or profile of ${counted(shortened.length, 'target')}, such as ${shortened[0]}, is too long for --budget ${parts.settings.budget}, and is shortened in prompts.`,
      );
    }
    return;
  }
  const shorter = parts.settings.reply === 'chances' ? ' With --reply plain the instructions are shorter.' : '';
  throw new InputError(
    `--budget ${parts.settings.budget} cannot hold the instructions and the scene of target ${largest.id}. The smallest budget that would do is ${largest.tokens}.${shorter}`,
  );
}

/** For training cases the crowd holds history periods alone, so that no test outcome can reach a calibration. */
export function replay(parts: Parts, user: string, timeline: readonly Event[], isTraining = false): Replay {
  const { dataset, protocol, prompter, settings } = parts;
  const person = personOf(parts, user);
  const pastOf = pastWalker(protocol, timeline);
  const crowdAt = dataset.crowd(user, timeline, {
    without: protocol.leftOut,
    seed: settings.seed,
    ...(isTraining && settings.periods),
  });
  const recallFor = parts.memory.follow(person);
  return {
    person,
    cue(next) {
      const target = targetOf({ ...next, id: next.drawnAs ?? next.id });
      return {
        target,
        past: pastOf({ ...next.scene, index: next.index }),
        crowd: crowdAt(next.scene.time),
        budget: settings.budget - prompter.frame(person, target) - (next.reserve ?? 0),
      };
    },
    async recall(cue) {
      if (parts.simulator?.wholePast) return { events: [...cue.past] };
      return prompter.fit(person, cue.target, await recallFor(cue));
    },
  };
}

/** Something else to record for each case, from the same walk through a timeline. */
export interface SideRecord {
  type: string;
  follow(person: Person, timeline: readonly Event[]): (cue: Cue) => Promise<unknown>;
}
