import { optionsOf } from '../src/simulators/options.js';
import type { MemoryFactory } from '../src/simulators/types.js';
import { newestEvents } from '../src/simulators/window.js';
import { WINDOW_OPTIONS } from './truncate.js';

/** A control: a stranger's newest events under the user's own profile. A simulator that scores as well ignores history. */
export const wrongUser: MemoryFactory = (tools) => {
  const { step } = optionsOf(tools, '--memory wrong-user', WINDOW_OPTIONS);
  return {
    follow:
      () =>
      async ({ crowd, budget }) => {
        const past = await crowd.stranger();
        if (past.length === 0)
          tools.note('For some targets no other user had a past yet, so wrong-user recalled nothing.');
        return newestEvents({ past, budget }, tools, step);
      },
  };
};
