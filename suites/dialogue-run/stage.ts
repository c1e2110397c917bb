// Where a dialogue takes place: in simulated accounts, on real servers, or with no tools at all.

import type { Job } from '../../src/runs/job.js';
import type { Workplace } from '../mcp-persona/agents/agent.js';
import { settingOf } from '../mcp-persona/agents/briefing.js';
import { openFleet } from '../mcp-persona/servers/fleet.js';
import type { Change } from '../mcp-persona/world/tree.js';
import { type Call, openWorld } from '../mcp-persona/world/world.js';
import type { DialogueSetup } from './setup.js';

export interface Place {
  world: Workplace;
  /** The agent's system prompt. */
  system: string;
  /** Makes a call of an earlier sitting again. False where it now gives another result. */
  redo(call: Call): Promise<boolean>;
  changes?(): readonly Change[];
}

export interface Stage {
  oneAtATime: boolean;
  /** Runs one dialogue in a fresh place. */
  visit<T>(task: string, work: (place: Place) => Promise<T>): Promise<T>;
}

const toolless = (tools: Workplace['tools'] = []): Workplace => ({
  tools,
  calls: [],
  call: async (tool) => ({ output: `There is no tool ${tool}.`, isError: true }),
});

export async function openStage(
  { tasks, staged, joined, templates, agentSystem }: DialogueSetup,
  job: Job,
): Promise<Stage> {
  const tests = new Map(tasks.map(({ id, test }) => [id, test]));
  const fleet = staged && (await openFleet(job, staged, staged.tasks, 'all'));
  const placeOf = (world: Workplace, setting?: object): Place => ({
    world,
    system: [setting && templates.render('errand-system', setting), agentSystem].filter(Boolean).join('\n\n'),
    redo: async ({ tool, input, output }) =>
      fleet?.remembers(tool) || (await world.call(tool, input)).output === output,
  });
  return {
    oneAtATime: fleet?.oneAtATime ?? false,
    visit(id, work) {
      const test = tests.get(id);
      if (test?.kind === 'accounts') {
        const world = openWorld({ seed: test.task.seed, joined });
        return work({ ...placeOf(world, settingOf(test.task.seed)), changes: world.changes });
      }
      if (!fleet || test?.kind !== 'checkpoints') return work(placeOf(toolless()));
      if (job.dryRun) return work(placeOf(toolless(fleet.toolsFor(test.task)), {}));
      return fleet.visit(test.task, (world) => work(placeOf(world, {})));
    },
  };
}
