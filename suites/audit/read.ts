import { InputError } from '../../src/base/errors.js';
import type { Feedback } from '../../src/base/feedback.js';
import { counted } from '../../src/base/strings.js';
import { quoted } from '../../src/scoring/verdict/words.js';
import { isPosition } from '../../src/store/tables/field-roles.js';
import { type OpenTable, readTable } from '../../src/store/tables/small.js';
import { folded } from '../../src/store/tables/table.js';
import type { Answer } from '../../src/trace/questions/kind.js';

/** The table's columns, by what each holds. */
export type AuditColumns = {
  user: string;
  real: string;
  simulated: string;
  /** Together they name the question. With none, every row is of one question. */
  question?: readonly string[];
  arm?: string;
  item?: string;
  /** A user's rows that share it are the options of one choice. */
  slate?: string;
  position?: string;
};

export interface AnswerRow {
  place: string;
  user: string;
  question: string;
  real: Answer;
  /** Absent where the simulator gave none. */
  simulated?: Answer;
  arm?: string;
  item?: string;
  slate?: string;
  position?: number;
  /** Once a slate's rows are one: its options, and any chances that the simulator gave them. */
  options?: string[];
  chances?: (number | undefined)[];
  isUnread?: boolean;
}

export const noAnswers = (file: string, { real }: AuditColumns): InputError =>
  new InputError(`${file} has no answer in ${quoted(real)}. Name another column with --real.`);

export const leftOutNotice = (rows: number): string => `Left out ${counted(rows, 'row')} with no real answer.`;

/** The columns that the table must have. It refuses those that cannot go together. */
export function namedColumns(columns: AuditColumns): string[] {
  const { user, real, simulated, question = [], arm, item, slate } = columns;
  if (columns.position !== undefined && slate === undefined)
    throw new InputError('--position is about slates. Name their column with --slate.');
  const twice = [real, simulated].find((name, place) =>
    [user, ...question, arm, item, slate, columns.position, [simulated, real][place]].some(
      (other) => other !== undefined && folded(other) === folded(name),
    ),
  );
  if (twice !== undefined)
    throw new InputError(
      `The column ${quoted(twice)} is named twice. Give --real and --simulated each a column of its own.`,
    );
  return [user, ...question, arm, item, slate, real, simulated, columns.position].filter((name) => name !== undefined);
}

/** The rows that have a real answer. */
export async function readAnswerRows(
  opened: OpenTable,
  columns: AuditColumns,
  { onNotice }: Feedback,
): Promise<AnswerRow[]> {
  const { user, real, simulated, question = [], arm, item, slate } = columns;
  const ids = [user, ...question, ...[arm, item, slate].filter((name) => name !== undefined)];
  const kinds: Record<string, 'id' | 'answer'> = {
    ...Object.fromEntries(ids.map((name) => [name, 'id'])),
    [real]: 'answer',
    [simulated]: 'answer',
  };
  let { position } = columns;
  const withPosition = (names: readonly string[]): Record<string, 'id' | 'answer' | 'number'> => {
    if (slate !== undefined)
      position ??= names.find(
        (name) => isPosition(name) && !Object.keys(kinds).some((used) => folded(used) === folded(name)),
      );
    return position === undefined ? kinds : { ...kinds, [position]: 'number' };
  };
  const { rows } = await readTable(opened, withPosition, { required: namedColumns(columns) });
  const answered = rows.flatMap(({ place, cells }) => {
    const textOf = (name: string | undefined): string | undefined =>
      name === undefined ? undefined : cells[name]?.toString();
    const blank = [user, ...question, slate, position].find((name) => name !== undefined && !textOf(name));
    // Many tables mark what was taken, and leave the other options blank.
    const truth = cells[real] ?? (slate === undefined ? undefined : 0);
    if (truth === undefined) return [];
    if (blank !== undefined)
      throw new InputError(`${place}: ${quoted(blank)} is empty. Fill it in, or remove the row.`);
    return [
      {
        ...{ place, user: String(cells[user]), question: question.map(textOf).join(' / ') || real },
        ...{ real: truth, simulated: cells[simulated], arm: textOf(arm), item: textOf(item) },
        ...{ slate: textOf(slate), position: Number(textOf(position) ?? 0) },
      },
    ];
  });
  if (answered.length === 0) throw noAnswers(opened.table.name, columns);
  if (answered.length < rows.length) onNotice?.(leftOutNotice(rows.length - answered.length));
  return answered;
}
