import { optionsOf } from '../src/simulators/options.js';
import type { MemoryFactory } from '../src/simulators/types.js';
import { newestEvents, WindowStep } from '../src/simulators/window.js';

export const WINDOW_OPTIONS = { step: WindowStep };

/** The newest whole events. */
export const truncate: MemoryFactory = (tools) => {
  const { step } = optionsOf(tools, '--memory truncate', WINDOW_OPTIONS);
  return { follow: () => (cue) => newestEvents(cue, tools, step) };
};
