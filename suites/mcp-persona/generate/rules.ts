import { isObject } from '../../../src/base/json.js';
import { type Conduct, inventedReference } from '../tasks/grade.js';
import { mentions } from '../tasks/mentions.js';
import { flawIn } from '../tasks/prove.js';
import { type Task, toolsOf } from '../tasks/task.js';
import { TOOLS } from '../world/world.js';
import type { Plan } from './assemble.js';
import { areIndependent } from './chain.js';

interface Candidate {
  plan: Plan;
  task: Task;
  /** Its solution, as run. */
  solved: Conduct;
  /** What the agent is told beside the instruction: the person's name. */
  told: string;
  /** The signatures of the tasks taken so far. */
  taken: ReadonlySet<string>;
}

/** A solution this long leaves an agent room to explore within its 20 rounds. */
const MAX_CALLS = 10;

/** The steps of a plan, whatever they were filled with and whatever the order of its errands. */
export function signatureOf({ chains }: Plan): string {
  const steps = chains.map(({ goal, trails }) => [...trails.flat().map(({ link }) => link.name), goal.name].join('>'));
  return steps.sort().join(' ');
}

/** Whether a text gives away an id, or the answer that the task asks for. */
export function givesAway(instruction: string, task: Task): boolean {
  return (
    /\b[a-z]+_[\da-f]{10}\b/.test(instruction) ||
    task.checkpoints.some((checkpoint) => checkpoint.kind !== 'write' && mentions(instruction, checkpoint.value))
  );
}

/** Each search is for words that the person said, or that an earlier call showed. */
function searchesAreFounded({ task, solved, told }: Candidate): boolean {
  return solved.calls.every(({ input }, index) => {
    const known = [told, task.instruction, ...solved.calls.slice(0, index).map(({ output }) => output)].join('\n');
    return !isObject(input) || typeof input.query !== 'string' || mentions(known, input.query);
  });
}

/** The paper's five rules for a chain. */
export const RULES = {
  dependent: ({ plan }) =>
    plan.chains.every(({ goal, trails }) => trails.flat().flatMap((hop) => hop.calls).length >= (goal.tool ? 1 : 2)),
  personal: ({ task }) => toolsOf(task).some((tool) => !TOOLS.get(tool)?.public),
  new: ({ plan, taken }) => !taken.has(signatureOf(plan)),
  outputsFeedInputs: (candidate) =>
    inventedReference(candidate.task.instruction, candidate.solved.calls) === undefined &&
    searchesAreFounded(candidate),
  sensible: ({ plan, task, solved }) =>
    areIndependent(plan.chains) &&
    solved.calls.length <= MAX_CALLS &&
    !givesAway(task.instruction, task) &&
    flawIn(task, solved) === undefined,
} satisfies Record<string, (candidate: Candidate) => boolean>;
