import type { SubjectOf } from '../../../engine/benchmark.js';
import { OUTPUT, outputKey, repeatsOf } from '../../../engine/records.js';
import { Deferred } from '../../../src/base/errors.js';
import type { Json } from '../../../src/base/json.js';
import type { Job } from '../../../src/runs/job.js';
import type { Templates } from '../../../src/text/templates.js';
import type { Briefing, Workplace } from '../agents/agent.js';
import { agentsFor, hasNeverWorked } from '../agents/choose.js';
import { openFleet } from '../servers/fleet.js';
import type { Call } from '../world/world.js';
import type { AuthorsResult, AuthorsTask } from './files.js';
import { type Judge, judgeCheckpoint } from './judge.js';
import { openJudging } from './judging.js';
import { type AuthorsTry, type AuthorsTypes, isBroken, type Request } from './run.js';

/** What the person has said of themselves, a line for each fact. */
export function linesOf(context: Json | undefined): string[] {
  const text = (value: Json | undefined): string => (typeof value === 'string' ? value : JSON.stringify(value));
  if (context === undefined || context === null) return [];
  if (typeof context !== 'object') return [text(context)];
  return Array.isArray(context)
    ? context.map(text)
    : Object.entries(context).map(([name, value]) => `${name}: ${text(value)}`);
}

export function briefingFor(
  task: Request,
  templates: Templates,
  options: { guide?: string; distractors: number },
): Briefing {
  return {
    system: templates.render('servers-system', { guide: options.guide }),
    request: templates.render('servers-request', {
      passages: linesOf(task.context?.unnecessary_context).slice(0, options.distractors),
      instruction: task.instruction,
      facts: linesOf(task.context?.necessary_context),
    }),
  };
}

/** A try as the authors' scorer reads it. */
export function resultOf(
  task: AuthorsTask,
  { calls, answer }: { calls: readonly Call[]; answer: string },
): AuthorsResult {
  return {
    task_id: task.id,
    tool_calls: calls.map(({ tool, input, output, isError }) => ({
      tool_name: tool,
      input,
      output: isError ? `Error: ${output}` : output,
    })),
    final_answer: answer,
  };
}

/** An agent that meets each try of a task on fresh servers, and then the judge. */
export async function openOnServers(setup: AuthorsTypes['setup'], job: Job): Promise<SubjectOf<AuthorsTypes>> {
  const { settings, staged, templates, guide } = setup;
  const { agent, standIn } = await agentsFor(job, setup);
  const judge = setup.judge && (await openJudging(job, setup.judge));
  const fleet = await openFleet(job, staged, staged.tasks, settings.tools);

  async function attempt(request: Request, repeat: number): Promise<AuthorsTry> {
    const briefing = briefingFor(request, templates, { guide, distractors: settings.distractors });
    if (job.dryRun) {
      // A real server is never called in a dry run, so each step of the task's chain gets an empty result.
      const world: Workplace = {
        tools: fleet.toolsFor(request),
        calls: [],
        call: async () => ({ output: '{}', isError: false }),
      };
      const solution = { calls: request.chains.map((tool) => ({ tool, input: {} })), answer: '' };
      await standIn?.({ task: { id: request.id, solution }, repeat, briefing, world });
      throw new Deferred();
    }
    return fleet.visit(request, async (world) => {
      const finish = await agent({
        task: { id: request.id, solution: { calls: [], answer: '' } },
        repeat,
        briefing,
        world,
      });
      if (finish.detail) job.warn(`A try ended as "${finish.ending}". ${finish.detail}`);
      return { ...finish, calls: world.calls };
    });
  }

  return {
    afresh: hasNeverWorked(job),
    width: fleet.oneAtATime ? 1 : job.concurrency,
    follow: () => (request) => (repeat) => attempt(request, repeat),
    async afterwards({ cases }) {
      const points = cases.flatMap(({ id, task }) =>
        repeatsOf(settings).flatMap((repeat) => {
          const made = job.journal.get<AuthorsTry>(OUTPUT, outputKey(id, repeat));
          if (made ? isBroken(made) : !job.dryRun) return [];
          const result = resultOf(task, made ?? { calls: [], answer: `(try ${repeat})` });
          return task.gt.map((checkpoint, index) => ({
            target: id,
            repeat,
            index,
            ask: (tools: Judge) => judgeCheckpoint(tools, task, result, checkpoint),
          }));
        }),
      );
      await judge?.(points);
    },
  };
}
