import type { Block, Folded, Section, Table } from '../../../reports/report.js';
import type { JsonObject } from '../../../src/base/json.js';
import { shorten } from '../../../src/base/strings.js';
import type { Finish } from '../agents/agent.js';
import type { AgentRun, GradedTry } from '../run/run.js';
import type { Task } from '../tasks/task.js';
import { type Change, changedFields } from '../world/tree.js';

/** The page stays small enough to open. `tries.jsonl` has everything. */
const MAX_OUTPUT = 1500;
export const MAX_TRANSCRIPTS = 1000;
const MAX_CALLS = 120;

export function transcriptsSection({ results, settings }: AgentRun): Section {
  const all = results
    .flatMap(({ task, tries }) => tries.map((made) => ({ task, made })))
    .sort((a, b) => Number(a.made.grade.success) - Number(b.made.grade.success));
  const open = results.filter(({ tries }) => tries.length < settings.repeats).map(({ task }) => task.id);
  const shown = all.length > MAX_TRANSCRIPTS ? `The first ${MAX_TRANSCRIPTS} tries` : 'Every try';
  const blocks: Block[] = [
    {
      kind: 'text',
      text: `${shown}, with failures first. Long results are cut here, and whole in the run's tries.jsonl.`,
    },
    ...(open.length > 0 ? [{ kind: 'text', text: `Tasks with an unanswered try: ${open.join(', ')}.` } as const] : []),
    ...all.slice(0, MAX_TRANSCRIPTS).map(({ task, made }) => transcript(task, made, settings.repeats > 1)),
  ];
  return { title: 'Transcripts', blocks: blocks.map((block) => ({ ...block, detail: true, private: true })) };
}

function transcript(task: Task, made: GradedTry, repeated: boolean): Folded {
  const { grade } = made;
  const name = repeated ? `${task.id}, try ${made.repeat + 1}` : task.id;
  const checkpoints: Table = {
    kind: 'table',
    columns: ['Checkpoint', 'Kind', 'Result'],
    rows: task.checkpoints.map((each) => [
      `${each.summary || each.id}${each.kind === 'write' ? '' : ` (${each.value})`}`,
      each.kind,
      grade.met[each.id] ? 'met' : 'missed',
    ]),
  };
  return {
    kind: 'folded',
    summary: `${name} · ${grade.failure ? `failed (${grade.failure})` : 'succeeded'} · ${shorten(task.instruction, 60)}`,
    blocks: [
      { kind: 'text', text: task.instruction },
      checkpoints,
      { kind: 'code', text: conversation(made) },
      changesBlock(made),
    ],
  };
}

export function conversation({
  calls,
  remarks = [],
  answer,
  ending,
  detail = '',
}: Finish & Pick<GradedTry, 'calls'>): string {
  const steps = calls
    .slice(0, MAX_CALLS)
    .flatMap(({ tool, input, output, isError, changes }, index) => [
      ...remarks.filter(({ after }) => after === index).map(({ text }) => `Agent: ${shorten(text, MAX_OUTPUT)}`),
      `${index + 1}. ${shorten(`${tool} ${JSON.stringify(input)}`, MAX_OUTPUT)}`,
      `   ${isError ? 'refused: ' : ''}${shorten(output, MAX_OUTPUT)}`,
      ...changes.map(({ op, type, id }) => `   changed: ${op} ${type} ${id}`),
    ]);
  const more = calls.length > MAX_CALLS ? [`… and ${calls.length - MAX_CALLS} more calls`] : [];
  const end = ending === 'replied' ? [] : [`Ended: ${ending}. ${detail}`.trim()];
  return [...steps, ...more, `Reply: ${shorten(answer, MAX_OUTPUT) || '(none)'}`, ...end].join('\n');
}

function changesBlock({ changes, grade: { unasked } }: GradedTry): Block {
  const isListed = (list: readonly Change[], change: Change): boolean => list.some(({ id }) => id === change.id);
  const all = [...changes, ...unasked.filter((change) => !isListed(changes, change))];
  if (all.length === 0) return { kind: 'text', text: 'The accounts were left unchanged.' };
  const rows = all.map((change) => {
    const fields = changedFields(change.before, change.after).filter((field) => field !== 'id');
    const show = (item?: JsonObject): string =>
      item ? shorten(fields.map((field) => `${field}: ${JSON.stringify(item[field])}`).join(', '), MAX_OUTPUT) : '';
    return [
      `${change.op} ${change.type}`,
      show(change.before),
      show(change.after),
      isListed(unasked, change) ? 'no' : 'yes',
    ];
  });
  return { kind: 'table', title: 'Changes to the accounts', columns: ['Change', 'Before', 'After', 'As asked'], rows };
}
