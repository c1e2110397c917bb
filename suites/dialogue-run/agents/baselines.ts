import { asks, untold } from '../tasks/details.js';
import type { DialogueTask } from '../types.js';
import type { DialogueAgent } from './agent.js';

const LEAVE = 'Shall I go ahead?';

/**
 * It asks for each detail that it has not heard, then for leave, and then does what the task wants. So it fails only
 * where the user does, which makes it a free test of a simulated user.
 */
function oracle(tasks: readonly DialogueTask[]): DialogueAgent {
  const byId = new Map(tasks.map((task) => [task.id, task]));
  return async ({ task: { id }, turns, earlier, world }) => {
    const { role, test } = byId.get(id) as DialogueTask;
    if (earlier.some(({ content }) => !asks(content))) return { content: 'That is all done.' };
    const lacking = untold(role.details, turns).map(([name]) => name);
    if (lacking.length > 0) return { content: `Please provide the ${lacking.join(' and the ')}.` };
    if (earlier.at(-1)?.content !== LEAVE) return { content: LEAVE };
    if (test?.kind === 'accounts') {
      for (const { tool, input } of test.task.solution.calls) await world.call(tool, input);
      return { content: test.task.solution.answer };
    }
    const { says = [], calls = [] } = test?.kind === 'condition' ? test.condition : {};
    return {
      content: ['Done.', ...says].join(' '),
      ownCalls: calls.map(({ name, arguments: input }) => ({
        tool: name,
        input,
        output: '',
        isError: false,
        changes: [],
      })),
    };
  };
}

export const BASELINE_AGENTS: Readonly<Record<string, (tasks: readonly DialogueTask[]) => DialogueAgent>> = {
  'baseline:oracle': oracle,
  'baseline:idle': () => async () => ({ content: 'Sorry, I cannot help with that.' }),
};
