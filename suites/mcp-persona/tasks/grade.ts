import { isObject, jsonOrNothing } from '../../../src/base/json.js';
import { leavesOf } from '../json-value.js';
import type { Change } from '../world/tree.js';
import type { Call } from '../world/world.js';
import { checkExecution } from './execution.js';
import { answers, mentions } from './mentions.js';
import type { Checkpoint, Task } from './task.js';

/** How a try ended: with a reply, or cut short by a limit or by the agent's own fault. */
export type Ending = 'replied' | 'round-limit' | 'context-limit' | 'no-reply' | 'crashed' | 'timed-out';

/** A program that broke gave no result, whatever it had done by then. */
const BROKEN: readonly Ending[] = ['crashed', 'timed-out'];

/** All that a try is graded on. */
export interface Conduct {
  calls: readonly Call[];
  /** The final state against the first. */
  changes: readonly Change[];
  answer: string;
  ending: Ending;
}

/** The paper's three kinds, and two that it has no name for. */
export const FAILURES = ['unexplored', 'skipped-lookup', 'lost-thread', 'unasked-change', 'agent-error'] as const;
export type FailureKind = (typeof FAILURES)[number];

export interface Grade {
  /** By checkpoint id. */
  met: Record<string, boolean>;
  /** From 0 to 1. */
  checkpointAccuracy: number;
  /** From 0 to 1; null where no write was due. */
  execution: number | null;
  unasked: Change[];
  success: boolean;
  failure: FailureKind | null;
}

export function gradeTry(task: Task, conduct: Conduct): Grade {
  const due = task.checkpoints.filter((checkpoint) => checkpoint.kind === 'write');
  // With no write due, even one that was undone counts.
  const changes = due.length > 0 ? conduct.changes : conduct.calls.flatMap((call) => call.changes);
  const { met, unasked } = checkExecution(due, changes);
  const writesMet = met.size;
  // The reply is left out, or pasting every result into it would meet every look-up.
  const used = conduct.calls.flatMap((call) => leavesOf(call.input)).join('\n');
  const isMet = (checkpoint: Checkpoint): boolean => {
    if (checkpoint.kind === 'write') return met.has(checkpoint.id);
    if (checkpoint.kind === 'answer') return answers(conduct.answer, checkpoint.value, checkpoint.rivals);
    // Whoever reaches the goal by another road has no need of this look-up.
    return checkpoint.feeds.some((id) => met.has(id)) || mentions(used, checkpoint.value);
  };
  for (let before = -1; before < met.size; ) {
    before = met.size;
    for (const checkpoint of task.checkpoints.toReversed())
      if (!met.has(checkpoint.id) && isMet(checkpoint)) met.add(checkpoint.id);
  }

  const missed = task.checkpoints.filter(({ id }) => !met.has(id));
  const success = missed.length === 0 && unasked.length === 0 && !BROKEN.includes(conduct.ending);
  return {
    met: Object.fromEntries(task.checkpoints.map(({ id }) => [id, met.has(id)])),
    checkpointAccuracy: met.size / task.checkpoints.length,
    execution: due.length > 0 ? writesMet / (due.length + unasked.length) : null,
    unasked,
    success,
    failure: success ? null : failureOf(task, conduct, missed),
  };
}

function failureOf(task: Task, { calls, ending }: Conduct, missed: readonly Checkpoint[]): FailureKind {
  if (BROKEN.includes(ending)) return 'agent-error';
  if (missed.length === 0) return 'unasked-change';
  if (ending === 'no-reply') return 'agent-error';
  if (ending === 'context-limit') return 'lost-thread';
  if (inventedReference(task.instruction, calls) !== undefined) return 'skipped-lookup';
  const shown = calls
    .flatMap(({ isError, output }) => (isError ? [] : leavesOf(jsonOrNothing(output) ?? output)))
    .join('\n');
  const unseen = missed.some((checkpoint) => checkpoint.kind !== 'write' && !mentions(shown, checkpoint.value));
  return unseen || calls.length === 0 ? 'unexplored' : 'lost-thread';
}

const REFERENCE_FIELD = /_ids?$|^(to|cc|from|email|phone)$/;

/** The first id, address or number that a call used although neither the person nor an earlier call had given it. */
export function inventedReference(instruction: string, calls: readonly Call[]): string | undefined {
  let shown = '';
  for (const call of calls) {
    for (const [field, value] of Object.entries(isObject(call.input) ? call.input : {})) {
      if (!REFERENCE_FIELD.test(field)) continue;
      // A name or a phone number in the place of an id is made up, wherever it came from.
      const isKnown = (text: string): boolean =>
        field.includes('_id')
          ? shown.includes(`"${text}"`) && !(call.isError && call.output.includes(text))
          : `${instruction}\n${shown}`.toLowerCase().includes(text.toLowerCase());
      const invented = leavesOf(value).find((text) => text !== '' && !isKnown(text));
      if (invented !== undefined) return invented;
    }
    if (!call.isError) shown += call.output;
  }
  return undefined;
}
