// Whether the agent succeeded, who says so, and what the simulated user did wrong. All is worked out afresh from the turns.

import type { DialogueMessage } from '../../src/dialogue/dialogue.js';
import { LAPSES, type LapseKind, lapsesIn } from '../../src/dialogue/lapses.js';
import type { BenchmarkRun } from '../../src/runs/benchmark-run.js';
import type { Verdict } from '../mcp-persona/authors/judge.js';
import { gradeOf } from '../mcp-persona/authors/scores.js';
import { gradeTry } from '../mcp-persona/tasks/grade.js';
import { mentions } from '../mcp-persona/tasks/mentions.js';
import type { Task } from '../mcp-persona/tasks/task.js';
import { unmet } from './tasks/condition.js';
import { asksFor, kindOf, untold } from './tasks/details.js';
import type { DialogueSettings, DialogueTask, PlacedTask, Played, Turn } from './types.js';

export const DECIDERS = ['accounts', 'condition', 'judge', 'agent'] as const;
export type Decider = (typeof DECIDERS)[number];

export interface Outcome {
  success: boolean;
  decidedBy: Decider;
  why: string;
}

export const USER_LAPSES = [...LAPSES, 'withheld'] as const;
export type UserLapse = LapseKind | 'withheld';

export interface Graded extends Played {
  repeat: number;
  outcome?: Outcome;
  lapses: UserLapse[];
}

export interface DialogueRun extends BenchmarkRun<DialogueSettings, PlacedTask, Graded> {
  /** Those that have ended, in the order of their tasks. */
  dialogues: (Graded & { task: PlacedTask })[];
}

/** What a run knows besides the dialogue. */
interface Evidence {
  /** Where the run has a judge: one for each of its questions, or undefined while that is open. */
  verdicts?: readonly (Verdict | undefined)[];
  /** The agent reports success in this run, so a dialogue in which it kept silent is no success. */
  agentReports: boolean;
}

/** The last reply that gives an answer, right or wrong. What follows it is only leave-taking. */
function answerIn({ checkpoints }: Task, replies: readonly string[]): string {
  const values = checkpoints.flatMap((each) => (each.kind === 'answer' ? [each.value, ...each.rivals] : []));
  return (
    replies.findLast((reply) => /answer[*_ ]*:/i.test(reply)) ??
    replies.findLast((reply) => values.some((value) => mentions(reply, value))) ??
    ''
  );
}

function deciderOf({ test }: DialogueTask, { verdicts, agentReports }: Evidence): Decider | undefined {
  if (test?.kind === 'accounts' || test?.kind === 'condition') return test.kind;
  if (verdicts) return 'judge';
  return agentReports && !test ? 'agent' : undefined;
}

/** Undefined where nobody decides, or the judge has yet to. */
export function outcomeOf(task: DialogueTask, played: Played, evidence: Evidence): Outcome | undefined {
  const { test } = task;
  const decidedBy = deciderOf(task, evidence);
  if (!decidedBy || (test?.kind === 'checkpoints' && test.task.gt.length === 0)) return undefined;
  const faults = (all: readonly string[]): Outcome => ({
    success: all.length === 0,
    decidedBy,
    why: all.join(' ') || 'All that the task wants is met.',
  });
  if (played.ended === 'error') return faults(['The agent broke off.']);
  const own = played.turns.filter(({ role, isGiven }) => role === 'assistant' && !isGiven);
  const [replies, calls] = [own.map(({ content }) => content), own.flatMap((turn) => turn.calls ?? [])];
  if (test?.kind === 'condition') return faults(unmet(test.condition, replies, calls));
  if (test?.kind === 'accounts') {
    const { met, unasked } = gradeTry(test.task, {
      calls,
      changes: played.changes ?? [],
      answer: answerIn(test.task, replies),
      ending: 'replied',
    });
    return faults([
      ...test.task.checkpoints.filter(({ id }) => !met[id]).map(({ id, summary }) => `Missed: ${summary || id}`),
      ...unasked.map(({ op, type }) => `Unasked: ${op} ${type}.`),
    ]);
  }
  const { verdicts } = evidence;
  if (!verdicts) {
    const said = played.reported === undefined ? 'no success' : played.reported ? 'success' : 'failure';
    return { success: played.reported === true, decidedBy, why: `The agent reported ${said}.` };
  }
  if (verdicts.includes(undefined)) return undefined;
  const success = test?.kind === 'checkpoints' ? gradeOf(test.task, verdicts)?.success : verdicts[0]?.score === 1;
  return { success: success === true, decidedBy, why: verdicts.map((each) => each?.reason).join(' ') };
}

/** As the audit reads them: a turn's calls come before its words. */
export function messagesOf(turns: readonly Turn[]): DialogueMessage[] {
  return turns.flatMap(({ role, content, calls = [] }): DialogueMessage[] => [
    ...calls.flatMap(({ tool, input, output }): DialogueMessage[] => [
      { role, content: '', toolCalls: [{ name: tool, arguments: JSON.stringify(input) }] },
      { role: 'tool', content: output },
    ]),
    { role, content },
  ]);
}

/** Only a value with one spelling can be shown to be missing: an id, a name, a title. A date or a story can be reworded. */
const isExact = (value: string): boolean =>
  /\d{3}|[@#]|[a-z][-_]?\d/i.test(value) && !/\s|^\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}$/i.test(value);

/** The agent asked for a detail by name, the user had a turn or chose to stop, and the right value never came. */
function withholds({ role, test }: DialogueTask, { turns, ended }: Played): boolean {
  const heard = ['done', 'gave-up', 'stopped'].includes(ended) ? turns : turns.slice(0, -1);
  const isAsked = (name: string): boolean =>
    heard.some((turn) => turn.role === 'assistant' && asksFor(turn.content, name));
  const left = untold(role.details, turns);
  // Asked for "the title", a user who gives one of two has answered.
  const toldKinds = Object.keys(role.details)
    .filter((name) => !left.some(([other]) => other === name))
    .map(kindOf);
  return left.some(
    ([name, value]) =>
      (test?.kind === 'accounts' || isExact(value)) &&
      (isAsked(name) || (!toldKinds.includes(kindOf(name)) && isAsked(kindOf(name)))),
  );
}

/** What the simulated user is to blame for. It never reads the outcome, so leaving these dialogues out favours no agent. */
export function lapsesOf(task: DialogueTask, played: Played): UserLapse[] {
  const messages = played.turns.map(({ role, content }) => ({ role, content }));
  const found = lapsesIn({ messages, ended: played.ended }).filter(
    ({ kind, place }) => kind === 'earlyStop' || !played.turns[place]?.isGiven,
  );
  return [...found.map(({ kind }) => kind), ...(withholds(task, played) ? (['withheld'] as const) : [])];
}
