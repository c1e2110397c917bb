import type { SubjectOf } from '../../../engine/benchmark.js';
import { Deferred } from '../../../src/base/errors.js';
import type { Job } from '../../../src/runs/job.js';
import type { Assignment } from '../agents/agent.js';
import { brief } from '../agents/briefing.js';
import { agentsFor, commandOf, hasNeverWorked } from '../agents/choose.js';
import { type Task, toolsOf } from '../tasks/task.js';
import { openWorld, type World } from '../world/world.js';
import type { Try } from './run.js';
import type { AgentTypes } from './storage.js';

type Setup = AgentTypes['setup'];

/** An agent that meets each try of a task in a fresh world. */
export async function openAgent(setup: Setup, job: Job): Promise<SubjectOf<AgentTypes>> {
  const { settings, joined, templates, guide } = setup;
  const { agent, standIn } = await agentsFor(job, setup);
  const tasks = new Map(setup.tasks.map((task) => [task.id, task]));
  const assign = (task: Task, repeat: number): Assignment & { world: World } => ({
    task,
    repeat,
    briefing: brief(task, templates, { guide, distractors: settings.distractors }),
    world: openWorld({ seed: task.seed, joined, only: settings.tools === 'needed' ? toolsOf(task) : undefined }),
  });
  async function attempt(task: Task, repeat: number): Promise<Try> {
    const assignment = assign(task, repeat);
    const finish = await agent(assignment).catch((error: unknown) => {
      if (error instanceof Deferred && job.dryRun && standIn) return standIn(assign(task, repeat));
      throw error;
    });
    if (finish.detail) job.warn(`A try ended as "${finish.ending}". ${finish.detail}`);
    return { ...finish, calls: assignment.world.calls, changes: assignment.world.changes() };
  }
  return {
    afresh: hasNeverWorked(job),
    // A program and a joined app each run in processes of their own.
    isCopyable: !commandOf(setup.endpoint.model) && joined.length === 0,
    width: job.concurrency,
    follow:
      () =>
      ({ id }) => {
        const task = tasks.get(id);
        // A program may spend money of its own.
        return task && (standIn || !job.dryRun) ? (repeat) => attempt(task, repeat) : undefined;
      },
  };
}
