import { InputError } from '../../../src/base/errors.js';
import { type JoinedApp, openWorld } from '../world/world.js';
import { type Conduct, gradeTry } from './grade.js';
import { type Choice, chosenTasks, readTasks, type Task } from './task.js';

/** Runs a task's own solution in a fresh world. */
export async function solve(task: Task, joined?: readonly JoinedApp[]): Promise<Conduct> {
  const world = openWorld({ seed: task.seed, joined });
  for (const { tool, input } of task.solution.calls) await world.call(tool, input);
  return { calls: world.calls, changes: world.changes(), answer: task.solution.answer, ending: 'replied' };
}

/** Why a solution does not prove its task, if it does not. */
export function flawIn(task: Task, solved: Conduct): string | undefined {
  const refused = solved.calls.find((call) => call.isError);
  if (refused) return `its solution's call to ${refused.tool} fails with ${refused.output}`;
  const { met, unasked } = gradeTry(task, solved);
  const missed = task.checkpoints.find(({ id }) => !met[id]);
  if (missed) return `its solution does not meet the checkpoint ${missed.id}`;
  const [stray] = unasked;
  if (stray) return `its solution makes a change that no checkpoint asks for (${stray.op} ${stray.type})`;
  const idle = gradeTry(task, { calls: [], changes: [], answer: '', ending: 'replied' });
  return idle.checkpointAccuracy > 0 ? 'doing nothing meets one of its checkpoints' : undefined;
}

/** No agent is paid to try a task that its own solution fails. */
export async function provenTasks(path: string, choice: Choice, joined: readonly JoinedApp[]): Promise<Task[]> {
  const tasks = chosenTasks(readTasks(path), choice);
  for (const task of tasks) {
    const flaw = flawIn(task, await solve(task, joined));
    if (flaw)
      throw new InputError(`${path}, task ${task.id}: ${flaw}. Mend the task, or give the --app that it needs.`);
  }
  return tasks;
}
