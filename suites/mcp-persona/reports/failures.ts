import type { FailureKind } from '../tasks/grade.js';

export const FAILURE_NAMES: Record<FailureKind, string> = {
  unexplored: 'Did not explore',
  'skipped-lookup': 'Skipped a look-up',
  'lost-thread': 'Lost the thread',
  'unasked-change': 'Unasked change',
  'agent-error': 'Agent error',
};

export const FAILURE_RULES: Record<FailureKind, string> = {
  unexplored: 'No result showed it something that it needed.',
  'skipped-lookup': 'It used an id or address that it was never given.',
  'lost-thread': 'It saw all that it needed, or ran out of context.',
  'unasked-change': 'It did everything, and changed something else.',
  'agent-error': 'It crashed, timed out or reached the output cap.',
};
