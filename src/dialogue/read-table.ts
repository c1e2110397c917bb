// A table of one turn a row, or of one dialogue a row with its messages as JSON.
import { at, groupBy } from '../base/collections.js';
import { InputError } from '../base/errors.js';
import type { Feedback } from '../base/feedback.js';
import { parseJson } from '../base/read.js';
import { oneLine, shorten } from '../base/strings.js';
import { idSql, roundedIdSql, unknownSql } from '../store/tables/cells.js';
import { openTable } from '../store/tables/open.js';
import { withWorkspace } from '../store/tables/scratch.js';
import { type Column, findColumn, quoted, type Table } from '../store/tables/table.js';
import type { Dialogue } from './dialogue.js';
import { dialogueOf, type FieldNames, fieldIn, roleOf, USUAL_NAMES } from './record.js';

const COLUMN_NAMES = {
  ...USUAL_NAMES,
  /** A try of a task, which with the task stands in for an id. */
  trial: ['trial', 'try', 'repeat'],
  order: ['turn', 'turn_id', 'turn_index', 'turn_number', 'turn_idx', 'position', 'step'],
  calls: ['tool_calls'],
};
type Held = keyof typeof COLUMN_NAMES;
type Cells = Partial<Record<Held, string | null>> & { line: number; fault: string | null; rounded: string | null };

const IDS: readonly Held[] = ['id', 'person', 'task', 'trial'];
const ABOUT = ['person', 'simulator', 'system', 'task', 'success', 'ended'] as const;

function lacking(table: Table, what: string, flag: string): InputError {
  const columns = shorten(oneLine(table.columns.map(({ name }) => name).join(', ')), 300);
  return new InputError(`${table.name} has no column for ${what}. With ${flag}, name one of: ${columns}.`);
}

function columnsIn(table: Table, names: FieldNames): Map<Held, Column> {
  const given: Partial<Record<Held, string>> = Object.fromEntries(
    Object.entries(names).map(([held, name]) => [held, fieldIn(name)]),
  );
  const columns = new Map<Held, Column>();
  const isNamed = (column: Column): boolean =>
    Object.values(given).some((name) => name && findColumn(table, name) === column);
  for (const [held, usual] of Object.entries(COLUMN_NAMES) as [Held, readonly string[]][]) {
    const own = given[held];
    const found = own
      ? findColumn(table, own)
      : usual.map((name) => findColumn(table, name)).find((column) => column && !isNamed(column));
    if (found) columns.set(held, found);
  }
  if (columns.has('messages') && !columns.has('role')) return columns;
  // Beside a role, a column such as `conversation` holds an id.
  const unused = columns.get('messages');
  if (unused && !names.id && (columns.get('id')?.name.toLowerCase() ?? 'id') === 'id') columns.set('id', unused);
  columns.delete('messages');
  if (!columns.has('role')) throw lacking(table, 'who spoke', '--role');
  if (!columns.has('text')) throw lacking(table, 'what was said', '--text');
  if (!columns.has('id') && !(columns.has('task') && columns.has('trial')))
    throw lacking(table, 'the dialogue’s id', '--id');
  return columns;
}

function cellSql(held: Held, { sql }: Column): string {
  if (IDS.includes(held)) return idSql(sql);
  return held === 'text' ? sql : `CASE WHEN NOT ${unknownSql(sql)} THEN ${sql} END`;
}

/** One id may come again under another simulator or system. A cell that only a dialogue's first row fills holds on. */
function dialoguesIn(rows: readonly Cells[]): Cells[][] {
  let { simulator, system } = {
    simulator: rows.find((row) => row.simulator)?.simulator,
    system: rows.find((row) => row.system)?.system,
  };
  const groups = groupBy(rows, (row) => {
    [simulator, system] = [row.simulator ?? simulator, row.system ?? system];
    return JSON.stringify([simulator, system, row.trial]);
  });
  const turnOf = ({ order }: Cells): number => Number(order?.replace(',', '.') ?? Number.NaN);
  return [...groups.values()].map((own) =>
    own.some((row) => Number.isNaN(turnOf(row))) ? own : own.sort((a, b) => turnOf(a) - turnOf(b)),
  );
}

export function readTurnTable(
  path: string,
  names: FieldNames,
  { signal, onNotice }: Feedback,
  take: (dialogue: Dialogue) => void,
): Promise<void> {
  return withWorkspace(async (space) => {
    const expected = [
      ...Object.values(names).map(fieldIn),
      ...USUAL_NAMES.role,
      ...USUAL_NAMES.text,
      ...USUAL_NAMES.id,
      'messages',
    ];
    const table = await openTable(path, space, { expected, signal });
    for (const note of table.notes) onNotice?.(note);
    const columns = columnsIn(table, names);
    const cells = [...columns].map(([held, column]) => `${cellSql(held, column)} AS "${held}"`);
    const ids = IDS.flatMap((held) => columns.get(held)?.sql ?? []);
    const rounded = `coalesce(${[...ids.map((sql) => `CASE WHEN ${roundedIdSql(sql)} THEN ${sql} END`), 'NULL'].join(', ')})`;
    const isNested = columns.has('messages');
    const key = columns.has('id') ? 'id' : 'task';
    const wanted = /=.*/.exec(names.success ?? '')?.[0];
    const own: FieldNames = { system: 'system', success: `success${wanted ?? ''}` };

    function handOver(rows: readonly Cells[]): void {
      const first = at(rows, 0);
      const place = table.placeOf(first.line);
      const turns = isNested
        ? []
        : rows.map((row) => ({ row, role: roleOf(row.role, table.placeOf(row.line), names) }));
      const said = turns.map(({ row, role }) => ({
        role,
        content: row.text ?? '',
        tool_calls: row.calls && row.calls !== '[]' ? [{}] : [],
      }));
      // The agent's rows may name the agent as their speaker, and an outcome may stand on the last row alone.
      const speakers = isNested ? rows : turns.flatMap(({ row, role }) => (role === 'user' ? row : []));
      const about = ABOUT.map((held) => [
        held,
        (held === 'person' ? speakers : rows).findLast((row) => row[held])?.[held] ??
          rows.find((row) => row[held])?.[held],
      ]);
      const id = first.id ?? (first.task && first.trial ? `${first.task}/${first.trial}` : undefined);
      const messages = isNested ? parseJson(first.messages ?? 'null', `${place}, in its messages,`) : said;
      take(
        dialogueOf(
          { ...Object.fromEntries(about), id, messages },
          place,
          String(first.line),
          isNested ? { ...own, role: names.role, text: names.text } : own,
        ),
      );
    }

    let open: Cells[] = [];
    let [turns, dialogues] = [0, 0];
    const close = (): void => {
      for (const rows of dialoguesIn(open)) {
        dialogues++;
        handOver(rows);
      }
      open = [];
    };
    const query = `SELECT line, fault, ${rounded} AS rounded, ${cells.join(', ')} FROM ${table.from} ORDER BY ${isNested ? '' : `"${key}", `}line`;
    for await (const batch of space.db.batches<Cells>(query)) {
      signal?.throwIfAborted();
      for (const row of batch) {
        if (row.fault) throw new InputError(`${table.placeOf(row.line)} has ${row.fault}. Mend it.`);
        if (row.rounded)
          throw new InputError(
            `${table.placeOf(row.line)}: a spreadsheet has rounded the id ${quoted(row.rounded)}. Export it as text.`,
          );
        if (!isNested && !row[key])
          throw new InputError(
            `${table.placeOf(row.line)}: ${quoted(columns.get(key)?.name ?? key)} is empty. Fill it in, or remove the row.`,
          );
        if (isNested || open[0]?.[key] !== row[key]) close();
        open.push(row);
        turns++;
      }
    }
    close();
    if (!isNested && !names.id && turns > 1 && dialogues === turns)
      throw lacking(table, 'the dialogue’s id, since no two rows share one', '--id');
  });
}
