import { knownSum } from '../../../src/base/collections.js';
import type { Message, Usage } from '../../../src/models/types.js';
import type { Accounts } from '../mcp/server.js';
import type { Ending } from '../tasks/grade.js';
import type { Task } from '../tasks/task.js';
import type { Call } from '../world/world.js';

/** What an agent is told. */
export interface Briefing {
  system: string;
  request: string;
}

/** The tools of one try, simulated or real, and the calls made to them so far. */
export interface Workplace extends Accounts {
  calls: readonly Call[];
}

export interface Assignment {
  /** Only the oracle and a dry run may read the solution. */
  task: Pick<Task, 'id' | 'solution'>;
  repeat: number;
  briefing: Briefing;
  world: Workplace;
  /** In a conversation: a model's messages before this request. It adds this turn's. */
  history?: Message[];
}

export interface Finish {
  answer: string;
  ending: Ending;
  /** Why it ended badly, in the agent's or the server's words. */
  detail?: string;
  /** Replies of a model. */
  rounds?: number;
  usage?: Usage;
  /** What a model said on the way, each with the number of calls made before it. */
  remarks?: { after: number; text: string }[];
}

/** It throws a `Failure` only where the fault is a provider's, which leaves the try unanswered. */
export type Agent = (assignment: Assignment) => Promise<Finish>;

/** Unknown if any part is. */
export function totalOf(usages: readonly (Usage | undefined)[], field: 'input' | 'output'): number | undefined {
  return knownSum(usages.map((usage) => usage?.[field])) ?? undefined;
}
