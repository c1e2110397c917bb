import { optionsOf } from '../src/simulators/options.js';
import type { MemoryFactory } from '../src/simulators/types.js';
import { newestEvents, WindowStep } from '../src/simulators/window.js';

/** The newest whole events. */
export const truncate: MemoryFactory = (tools) => {
  const { step } = optionsOf(tools, '--memory truncate', { step: WindowStep });
  return {
    follow:
      () =>
      ({ past, budget }) =>
        newestEvents(past, budget, tools, step),
  };
};
