// Slates that are lists in a cell become a row for each option, which is how the rest of an import reads them.
import { at } from '../../../base/collections.js';
import { literal, pointer } from '../../sql.js';
import { flagSql, idSql, unknownSql } from '../cells.js';
import { unnested } from '../nested.js';
import { kept } from '../scratch.js';
import {
  type Column,
  columnsNamed,
  findColumn,
  quoted,
  requireColumn,
  type Table,
  trimmedSql,
  type Workspace,
} from '../table.js';

/** In the column of slates: the row is something that the user took earlier, at a time that is known or not. */
export const EARLIER = { timed: 'earlier', untimed: 'earlier, in row ' };

/** A table of what users took before the log began, with a list of items and one of times for each. */
export interface History {
  table: Table;
  items: string;
  times: string;
}

export interface Lists {
  user: Column;
  time: Column;
  slate: Column;
  /** A column of the table, or else what the slates' own marks are to be called. */
  choice: string;
  /** The name of the new column of ids. */
  item: string;
  session: Column | undefined;
  past: Column | undefined;
  history: History | undefined;
}

const SEPARATORS = ['|', ';', ','];
const SAMPLE_ROWS = 10_000;
const MARKED = '^(.+)[-:]([01])$';
const MOST_OPTIONS = 10_000;

/** Reads JSON, a list as Python or NumPy prints it, or bare ids with a mark between them. */
function listSql(cell: string, separator: string | undefined): string {
  const inner = `regexp_replace(${cell}, '(?s)^[\\[{](.*)[\\]}]$', '\\1')`;
  const parts = separator ? `string_split(${inner}, '${separator}')` : `regexp_split_to_array(${inner}, '[\\s,;|]+')`;
  const quotedParts = `regexp_extract_all(${cell}, '''[^'']*''|"[^"]*"')`;
  const entries = `CASE WHEN ${unknownSql(cell)} THEN []
    WHEN starts_with(${cell}, '[') AND json_valid(${cell}) THEN json_extract_string(${cell}, '$[*]')
    WHEN regexp_matches(${cell}, '^\\[\\s*[''"]') THEN list_transform(${quotedParts}, lambda e: e[2:-2])
    ELSE list_filter(${parts}, lambda e: trim(e) <> '') END`;
  return `list_transform(${entries}, lambda e: ${trimmedSql('e')})`;
}

/** Which mark sets a column's entries apart, and how its cells look. */
export async function surveyList({ db }: Workspace, table: Table, { sql }: Column) {
  const share = (test: string): string => `coalesce(avg((${test})::INTEGER), 0)`;
  const found = at(
    await db.query<{ marks: number[]; bracketed: number; spaced: number }>(`
      SELECT [${SEPARATORS.map((mark) => share(`contains(${sql}, '${mark}')`))}] AS marks,
        ${share(`starts_with(${sql}, '[')`)} AS bracketed, ${share(`contains(${sql}, ' ')`)} AS spaced
      FROM (FROM ${table.from} LIMIT ${SAMPLE_ROWS}) WHERE ${sql} IS NOT NULL`),
    0,
  );
  const separator = SEPARATORS.find((_, place) => at(found.marks, place) > Math.max(0.1, found.spaced / 2));
  const isBracketed = found.bracketed > 0.5;
  return { separator, isBracketed, mayBeList: isBracketed || separator !== undefined || found.spaced > 0 };
}

/** What the slates' entries are, and which other columns have an entry for each of them. */
async function shapeOf(space: Workspace, table: Table, slate: string, choice: string | undefined) {
  const length = (cell: string): string =>
    `CASE WHEN starts_with(${cell}, '[') THEN len(${listSql(cell, ',')}) ELSE 0 END`;
  const alike = table.columns.map(({ sql }) => `avg((${length(sql)} = len(entries))::INTEGER)`);
  const all = (list: string, test: string): string =>
    `coalesce(avg((len(list_filter(${list}, lambda x: NOT coalesce(${test}, false))) = 0)::INTEGER), 0) > 0.5`;
  const flags = choice
    ? `${all(choice, `${flagSql('x')} IS NOT NULL`)} AND avg((len(${choice}) = len(entries))::INTEGER) > 0.5`
    : 'false';
  const [shape] = await space.db.query<{ alike: number[]; marked: boolean; records: boolean; flags: boolean }>(`
    SELECT [${alike}] AS alike, ${all('entries', `regexp_matches(x, '${MARKED}')`)} AS marked,
      ${all('entries', `starts_with(x, '{')`)} AS records, ${flags} AS flags
    FROM (SELECT *, ${slate} AS entries FROM (FROM ${table.from} WHERE fault IS NULL LIMIT ${SAMPLE_ROWS}))
    WHERE len(entries) > 1`);
  return { ...shape, isAlike: (column: Column) => (shape?.alike[table.columns.indexOf(column)] ?? 0) > 0.9 };
}

function historySql({ table, items, times }: History, { name }: Column): string {
  const [user, ids, when] = [name, items, times].map((each) => requireColumn(table, each).sql);
  return `SELECT ${idSql(`${user}`)} AS user, ${listSql(`${ids}`, ',')} AS ids, ${listSql(`${when}`, ',')} AS times
    FROM ${table.from} WHERE fault IS NULL`;
}

/** The table with a row for each option. The slate's column then names the row that it came from. */
export async function withOptionRows(table: Table, lists: Lists, space: Workspace): Promise<Table> {
  const { user, time, slate, session, past, history } = lists;
  const { separator, isBracketed } = await surveyList(space, table, slate);
  const choice = findColumn(table, lists.choice);
  const entries = listSql(slate.sql, separator);
  const between = choice && isBracketed ? (await surveyList(space, table, choice)).separator : separator;
  // A lone pick may be a title, with spaces and commas of its own.
  const picks =
    choice &&
    `CASE WHEN list_contains(${entries}, ${choice.sql}) THEN [${choice.sql}] ELSE ${listSql(choice.sql, between)} END`;
  const shape = await shapeOf(space, table, entries, picks);
  if (!choice && !shape.marked && !shape.records) requireColumn(table, lists.choice, '--choice');
  const isMarked = !choice && !shape.records;
  const member = (key: string): string => `json_extract_string(TRY_CAST(x AS JSON), ${literal(pointer(key))})`;
  const idKeys = [lists.item, 'id', 'item_id'];
  const id = shape.records
    ? `coalesce(${idKeys.map(member)})`
    : isMarked
      ? `nullif(regexp_extract(x, '${MARKED}', 1), '')`
      : 'x';
  const each = (list: string, value: string): string => `list_transform(${list}, lambda x: ${value})`;
  const isByIds = picks !== undefined && !shape.flags;
  const taken = isByIds
    ? each('ids', 'list_contains(picks, x)::VARCHAR')
    : picks
      ? 'picks'
      : each('entries', isMarked ? 'x[-1]' : `coalesce(${member(lists.choice)}, '0')`);

  const others = table.columns.filter((column) => ![slate, choice, past].includes(column));
  const beside = others.filter(shape.isAlike);
  const unlike = (list: string, { name }: Column): string =>
    `WHEN len(${list}) NOT IN (0, len(ids)) THEN ${literal(`a list in ${quoted(name)} that is not as long as the slate`)}`;
  const faults = [
    `WHEN len(ids) = 0 THEN ${literal(`no options in ${quoted(slate.name)}`)}`,
    `WHEN len(ids) > ${MOST_OPTIONS} THEN 'a slate of over ${MOST_OPTIONS} options'`,
    `WHEN list_count(ids) < len(ids) THEN ${literal(`an option in ${quoted(slate.name)} with no ${isMarked ? 'mark -0 or -1' : 'id'}`)}`,
    ...(choice && isByIds
      ? [
          `WHEN NOT list_has_all(ids, picks) THEN ${literal(`a pick in ${quoted(choice.name)} that is not in its slate`)}`,
        ]
      : []),
    ...(choice && !isByIds ? [unlike('picks', choice)] : []),
    ...beside.map((column) => unlike(listSql(column.sql, ','), column)),
  ];
  const earlier = past ? listSql(past.sql, (await surveyList(space, table, past)).separator) : '[]::VARCHAR[]';
  const parsed = await kept(
    space,
    `SELECT * REPLACE (coalesce(fault, CASE ${faults.join(' ')} END) AS fault) FROM (
      SELECT *, ${each('entries', idSql(id))} AS ids FROM (
        SELECT line, fault, ${others.map(({ sql }) => sql)}, ${entries} AS entries, ${earlier} AS earlier,
          ${picks ? each(picks, idSql('x')) : 'NULL'} AS picks FROM ${table.from}))`,
  );
  const known = history && (await kept(space, historySql(history, user)));
  const sizes = await space.db.query<{ most: number | null }>(
    `SELECT max(len(ids) + len(earlier)) ${known ? `+ (SELECT coalesce(max(len(ids)), 0) FROM ${known})` : ''} AS most FROM ${parsed}`,
  );
  const step = (at(sizes, 0).most ?? 0) + 1;

  const bare = (when: string, visit = `'${EARLIER.timed}'`): string[] =>
    others.map((column) => (column === user ? user.sql : column === time ? when : column === session ? visit : 'NULL'));
  const patch = literal(JSON.stringify(Object.fromEntries([...idKeys, lists.choice].map((key) => [key, null]))));
  const record = shape.records ? `unnest(${each('entries', `json_merge_patch(x, ${patch})::VARCHAR`)})` : 'NULL';
  // An entry's place is part of its line, so that the order of a slate, and of a past, is kept.
  const places = (list: string): string => `unnest(range(1, 1 + len(${list})))`;
  const parts = [
    `SELECT line * ${step}, fault, ${others.map(() => 'NULL')}, NULL, NULL, NULL, NULL FROM ${parsed} WHERE fault IS NOT NULL`,
    `SELECT line * ${step} + len(earlier) + ${places('ids')}, NULL,
      ${others.map((column) => (beside.includes(column) ? `unnest(${listSql(column.sql, ',')})` : column.sql))},
      line::VARCHAR, coalesce(unnest(${taken}), '0'), unnest(ids), ${record} FROM ${parsed} WHERE fault IS NULL`,
    `SELECT line * ${step} + ${places('earlier')}, NULL, ${bare(time.sql, session?.sql)},
      '${EARLIER.untimed}' || line, NULL, unnest(earlier), NULL FROM ${parsed} WHERE fault IS NULL`,
  ];
  if (known) {
    const firsts = `SELECT ${user.sql}, min(line) AS line FROM ${parsed} WHERE fault IS NULL GROUP BY 1`;
    parts.push(`SELECT line * ${step} + ${step - 1} - len(ids) + ${places('ids')}, NULL, ${bare('unnest(times)')},
      '${EARLIER.timed}', NULL, unnest(ids), NULL FROM (${firsts}) JOIN ${known} AS known ON known.user = ${idSql(user.sql)}`);
  }

  // A column with the ids' name is about the page that the slate was on.
  const renamed = (column: Column): string =>
    column === findColumn(table, lists.item) ? `from_${column.name}` : column.name;
  const names = [...others.map(renamed), slate.name, lists.choice, lists.item, 'option'];
  if (findColumn({ columns: others }, 'option')) names[names.length - 1] = 'option_fields';
  const columns = columnsNamed(names, table.name).map((column, place) => ({ ...others[place], ...column }));
  const cells = columns.map(({ sql }) => sql).slice(0, shape.records ? undefined : -1);
  const rows: Table = {
    ...table,
    columns: columns.slice(0, cells.length),
    rows: undefined,
    from: await kept(
      space,
      `SELECT line, fault::VARCHAR AS fault, ${cells.map((cell) => `${cell}::VARCHAR AS ${cell}`)}
        FROM (${parts.join(' UNION ALL ')}) AS options(line, fault, ${columns.map(({ sql }) => sql)})`,
    ),
    placeOf: (line) => table.placeOf(Math.floor(line / step)),
  };
  return shape.records ? unnested(rows, space, { hide: [`${names.at(-1)}.*`] }) : rows;
}
