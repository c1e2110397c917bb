import { at } from '../../base/collections.js';
import { InputError } from '../../base/errors.js';
import type { Feedback } from '../../base/feedback.js';
import type { Json } from '../../base/json.js';
import type { Moment } from '../../trace/event.js';
import { countsOf, dateOrderOf, type TimeOptions, timeSql } from '../times.js';
import { type Decimal, flagSql, idSql, roundedIdSql, unknownSql } from './cells.js';
import { isCode } from './field-roles.js';
import { openTable } from './open.js';
import { withWorkspace } from './scratch.js';
import { amountSql, type Survey, surveyColumns, typedSql } from './survey.js';
import { type Column, findColumn, keyOf, quoted, requireColumn, type Table, type Workspace } from './table.js';

interface CellTypes {
  text: string;
  /** Text, with 7.0 read as 7, and refused where a spreadsheet has rounded it. */
  id: string;
  number: number;
  /** Yes or no. */
  flag: boolean;
  time: Moment;
  /** A number, or else a yes or no, or else the text. */
  answer: number | boolean | string;
}
type Kinds = Readonly<Record<string, keyof CellTypes>>;

interface SmallRow<K extends Kinds> {
  /** Such as `votes.csv, line 7`, to start a message with. */
  place: string;
  /** The wanted columns, by the caller's names. An empty or unknown cell is absent. */
  cells: { [Name in keyof K]?: CellTypes[K[Name]] };
  /** The other cells that hold something, by lower-case name, typed as an import types a scene. */
  others: Record<string, Json>;
}

interface SmallTable<K extends Kinds> {
  /** As the file spells them. */
  columns: string[];
  rows: SmallRow<K>[];
  /** Those of `others` that stay text although they hold numbers. */
  mixed: string[];
}

interface SmallOptions extends Feedback, TimeOptions {
  /** The wanted columns that the file must have. */
  required?: readonly string[];
  /** Other names that a wanted column may have. */
  aliases?: Readonly<Record<string, readonly string[]>>;
  decimal?: Decimal;
}

export const MAX_ROWS = 1_000_000;
const WANTED = {
  text: 'text',
  id: 'a whole id: a spreadsheet has rounded it',
  number: 'a number',
  flag: 'yes or no',
  time: 'a time',
  answer: 'an answer',
};

/** NULL where the cell holds no id, or one that a spreadsheet has rounded. */
export const wholeIdSql = (cell: string): string => `CASE WHEN NOT ${roundedIdSql(cell)} THEN ${idSql(cell)} END`;

async function cellSql(
  space: Workspace,
  table: Table,
  survey: Survey,
  kind: keyof CellTypes,
  options: SmallOptions,
): Promise<string> {
  const { sql, name } = survey.column;
  if (kind === 'id') return wholeIdSql(sql);
  if (kind === 'flag') return flagSql(sql);
  if (kind === 'number') return amountSql(space.db, table, survey, 'Write it without a thousands separator.');
  if (kind === 'text') return sql;
  if (kind === 'answer') {
    const number = await cellSql(space, table, survey, 'number', options);
    return `CASE WHEN NOT ${unknownSql(sql)} THEN coalesce(to_json(${number}), to_json(${flagSql(sql)}), to_json(${sql})) END`;
  }
  const { order, ambiguous } = options.dateOrder
    ? { order: options.dateOrder }
    : await dateOrderOf(space.db, table.from, sql);
  if (ambiguous) {
    throw new InputError(
      `${table.name}: ${quoted(ambiguous)} in ${quoted(name)} could be day first or month first. Write dates as 2024-01-31.`,
    );
  }
  const { time, precision } = timeSql(sql, {
    ...options,
    dateOrder: order,
    counts: await countsOf(space.db, table.from, sql),
  });
  return `CASE WHEN ${time} IS NOT NULL THEN {'time': epoch_ms(${time}), 'timeText': ${sql}, 'precision': ${precision}} END`;
}

async function rowsOf<K extends Kinds>(
  space: Workspace,
  table: Table,
  kinds: K,
  options: SmallOptions,
): Promise<Omit<SmallTable<K>, 'columns'>> {
  const wanted = Object.entries(kinds).flatMap(([name, kind]) => {
    const found = [name, ...(options.aliases?.[name] ?? [])].map((each) => findColumn(table, each)).find(Boolean);
    const column = found ?? (options.required?.includes(name) ? requireColumn(table, name) : undefined);
    return column ? [{ name, kind, column }] : [];
  });
  const amounts = wanted.filter(({ kind }) => kind === 'number' || kind === 'answer').map(({ column }) => column);
  const surveys = await surveyColumns(space.db, table, table.columns, { amounts, decimal: options.decimal });
  const surveyOf = (column: Column): Survey => surveys.get(column) as Survey;
  const others = table.columns.filter((column) => !wanted.some((each) => each.column === column));
  const values: string[] = [];
  for (const { kind, column } of wanted) values.push(await cellSql(space, table, surveyOf(column), kind, options));
  values.push(...others.map((column) => typedSql(surveyOf(column))));
  const given = wanted.map(({ column: { sql } }) => `CASE WHEN NOT ${unknownSql(sql)} THEN ${sql} END`);
  const rows = await space.db.query<{ line: number; fault: string | null; cells: string }>(
    `SELECT line, fault, json_array(json_array(${values.join(', ')}), json_array(${given.join(', ')}))::VARCHAR AS cells
    FROM ${table.from} ORDER BY line LIMIT ${MAX_ROWS + 1}`,
  );
  if (rows.length > MAX_ROWS)
    throw new InputError(`${table.name} is over the limit of a million rows for this input. Split it.`);
  const parsed = rows.map(({ line, fault, cells }) => {
    const place = table.placeOf(line);
    if (fault) throw new InputError(`${place} has ${fault}. Mend it.`);
    const [read, written] = JSON.parse(cells) as [Json[], (string | null)[]];
    for (const [index, { kind, column }] of wanted.entries()) {
      const text = written[index];
      if (read[index] === null && text) {
        throw new InputError(`${place}: ${quoted(text)} in ${quoted(column.name)} is not ${WANTED[kind]}. Correct it.`);
      }
    }
    const named = (names: readonly string[], from: number): Record<string, Json> =>
      Object.fromEntries(
        names.map((name, i): [string, Json] => [name, read[from + i] ?? null]).filter(([, value]) => value !== null),
      );
    return {
      place,
      cells: named(
        wanted.map(({ name }) => name),
        0,
      ) as SmallRow<K>['cells'],
      others: named(
        others.map(({ name }) => keyOf(name)),
        wanted.length,
      ),
    };
  });
  const mixed = others.filter((column) => surveyOf(column).isMixed).map(({ name }) => keyOf(name));
  return { rows: parsed, mixed: mixed.filter((key) => !isCode(key)) };
}

export interface OpenTable {
  space: Workspace;
  table: Table;
}

/** Opens a user's table for the time of some work. `expected` names the columns that the work will look for. */
export function withTable<T>(
  path: string,
  expected: readonly string[],
  { onNotice, signal }: Feedback,
  work: (opened: OpenTable) => Promise<T>,
): Promise<T> {
  return withWorkspace(async (space) => {
    const table = await openTable(path, space, { expected, signal });
    for (const note of table.notes) onNotice?.(note);
    return work({ space, table });
  }, signal);
}

export async function countRows({ space, table }: OpenTable): Promise<number> {
  return table.rows ?? at(await space.db.query<{ rows: number }>(`SELECT count(*) AS rows FROM ${table.from}`), 0).rows;
}

/**
 * Reads a user's table whole: CSV, TSV, JSON Lines, a JSON list, Parquet or a workbook, saved in any of the ways that an import
 * takes. `kinds` says what the wanted columns hold; they are found in any letter case. It may be worked out from the
 * file's column names.
 */
export async function readTable<const K extends Kinds>(
  source: string | OpenTable,
  kinds: K | ((columns: readonly string[]) => K),
  options: SmallOptions = {},
): Promise<SmallTable<K>> {
  if (typeof source === 'string') {
    const names = typeof kinds === 'function' ? (options.required ?? []) : Object.keys(kinds);
    const expected = [...names, ...Object.values(options.aliases ?? {}).flat()];
    return withTable(source, expected, options, (opened) => readTable(opened, kinds, options));
  }
  const { space, table } = source;
  const columns = table.columns.map(({ name }) => name);
  const { rows, mixed } = await rowsOf(space, table, typeof kinds === 'function' ? kinds(columns) : kinds, options);
  if (rows.length === 0) throw new InputError(`${table.name} has a header and no rows. Export it again.`);
  return { columns, rows, mixed };
}
