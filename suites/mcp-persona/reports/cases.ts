// Each try of a task as one case: its checkpoints and its transcript.
import { callTurn, outcomeTag, triesOf } from '../../../reports/cases/tries.js';
import type { AnswerRow, Casebook, Turn } from '../../../reports/cases/types.js';
import type { JsonObject } from '../../../src/base/json.js';
import { counted } from '../../../src/base/strings.js';
import { textIn } from '../../../src/trace/values.js';
import type { Finish } from '../agents/agent.js';
import type { AuthorsRun } from '../authors/run.js';
import { gradeOf } from '../authors/scores.js';
import type { AgentRun, GradedTry } from '../run/run.js';
import type { AgentScores } from '../run/scores.js';
import { FAILURES } from '../tasks/grade.js';
import { type Checkpoint, toolsOf } from '../tasks/task.js';
import { type Change, changedFields } from '../world/tree.js';
import { FAILURE_NAMES, FAILURE_RULES } from './failures.js';

const GUIDE = {
  title: 'Transcripts',
  about: 'Failures come first.',
  words: ['met', 'missed'],
  isPrinted: true,
} as const;

function turnsOf(instruction: string, made: Finish & Pick<GradedTry, 'calls'>): Turn[] {
  const { calls, remarks = [], answer, ending, detail = '' } = made;
  const said = (text: string): Turn => ({ side: 'subject', who: 'Agent', text });
  return [
    { side: 'other', who: 'User', text: instruction },
    ...calls.flatMap((call, index) => [
      ...remarks.filter(({ after }) => after === index).map(({ text }) => said(text)),
      callTurn(call, call.changes?.map(({ op, type, id }) => `Changed: ${op} ${type} ${id}`).join('\n') || undefined),
    ]),
    { ...said(answer), ...(ending !== 'replied' && { note: `Ended: ${ending}. ${detail}`.trim(), isFault: true }) },
  ];
}

function wanted(checkpoint: Checkpoint): string {
  if (checkpoint.kind !== 'write') return checkpoint.value;
  const fields = Object.entries(checkpoint.fields).map(
    ([field, match]) =>
      `${field} ${'has' in match ? `has ${match.has.join(', ')}` : `is ${textIn(match.is) || '(none)'}`}`,
  );
  return [`${checkpoint.op} ${checkpoint.type}`, ...fields].join('\n');
}

function changeLines({ changes, grade: { unasked } }: GradedTry): [string, string][] {
  const isListed = (list: readonly Change[], change: Change): boolean => list.some(({ id }) => id === change.id);
  const all = [...changes, ...unasked.filter((change) => !isListed(changes, change))];
  if (all.length === 0) return [['Changes', 'The accounts were left unchanged.']];
  return all.map((change) => {
    const { op, type, before, after } = change;
    const fields = changedFields(before, after).filter((field) => field !== 'id');
    const sides = [before, after].filter((item): item is JsonObject => Boolean(item));
    const lines = fields.map(
      (field) => `${field}: ${sides.map((item) => textIn(item[field]) || '(none)').join(' → ')}`,
    );
    return [isListed(unasked, change) ? 'Unasked change' : 'Change', [`${op} ${type}`, ...lines].join('\n')];
  });
}

export function tryCases(run: AgentRun, scores?: AgentScores): Casebook {
  const found = FAILURES.filter((kind) => scores?.failures[kind]);
  return {
    ...GUIDE,
    filters: ['Person', 'Apps'],
    headings: ['Checkpoint', '', 'Wanted'],
    leads: found.map((kind) => ({
      id: kind,
      text: `${FAILURE_NAMES[kind]}, in ${counted(scores?.failures[kind] ?? 0, 'try', 'tries')}.`,
      ...{ note: FAILURE_RULES[kind], result: FAILURE_NAMES[kind] },
    })),
    ...triesOf(
      run,
      (_, made) => !made.grade.success,
      ({ task }, made) => ({
        keys: [String(task.seed), [...new Set([...toolsOf(task)].map((tool) => tool.split('_')[0]))].sort().join(', ')],
        scene: [['Task', task.instruction], ...(made ? changeLines(made) : [])],
        answers: task.checkpoints.map(
          (each): AnswerRow => [
            each.summary || each.id,
            '',
            wanted(each),
            !made ? 'open' : made.grade.met[each.id] ? 'hit' : 'miss',
          ],
        ),
        turns: made && turnsOf(task.instruction, made),
        tags: made && [
          outcomeTag(made.grade.success),
          ...(made.grade.failure ? [[FAILURE_NAMES[made.grade.failure], 'miss'] as const] : []),
        ],
      }),
    ),
  };
}

export function judgedCases(run: AuthorsRun): Casebook {
  return {
    ...GUIDE,
    about: `${GUIDE.about} A checkpoint is met where the judge gave it full marks.`,
    filters: ['Query type'],
    headings: ['Checkpoint', 'The judge', ''],
    ...triesOf(
      run,
      ({ task }, made) => gradeOf(task, made.verdicts)?.success === false,
      ({ task }, made) => ({
        keys: [task.query_type ?? ''],
        scene: [['Task', task.instruction]],
        answers: task.gt.map((checkpoint, index): AnswerRow => {
          const text =
            checkpoint.checkpoint_type === 'operate' ? (checkpoint.summary ?? checkpoint.tool) : checkpoint.GT_value;
          const verdict = made?.verdicts[index];
          return [
            typeof text === 'string' ? text : JSON.stringify(text ?? ''),
            verdict ? `${verdict.score}: ${verdict.reason}` : '',
            '',
            !verdict ? 'open' : verdict.score === 1 ? 'hit' : 'miss',
          ];
        }),
        turns: made && turnsOf(task.instruction, made),
        tags: made && [outcomeTag(gradeOf(task, made.verdicts)?.success)],
      }),
    ),
  };
}
