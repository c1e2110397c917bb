import type { Recall } from '../../src/simulators/types.js';
import type { Target } from '../../src/tasks/target.js';
import type { Event } from '../../src/trace/event.js';

interface Condensed extends Pick<Recall, 'notes' | 'figures'> {
  tokens: number;
  /** In a dry run, it stands in for a summary not yet written. */
  isProvisional?: boolean;
}

/** Condenses one user's growing past into at most `room` tokens. */
export type Condenser = (past: readonly Event[], target: Target, room: number) => Condensed | Promise<Condensed>;
