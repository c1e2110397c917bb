import { optionsOf } from '../src/simulators/options.js';
import type { MemoryFactory } from '../src/simulators/types.js';

/** A control: the profile alone. */
export const none: MemoryFactory = (tools) => {
  optionsOf(tools, '--memory none', {});
  return { follow: () => () => ({ events: [] }) };
};
