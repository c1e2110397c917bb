import { InputError, messageOf } from '../../base/errors.js';
import { oneLine } from '../../base/strings.js';
import type { Taxonomy } from '../../trace/taxonomy.js';
import { literal, literals } from '../sql.js';
import { countsOf, dateOrderOf, timeSql } from '../times.js';
import { flagSql, idSql, roundedIdSql, unknownSql } from './cells.js';
import { isDerived, type Uses } from './column-uses.js';
import { durationSql } from './durations.js';
import { checkRows, type Skipped } from './faults.js';
import { isCode } from './field-roles.js';
import type { Recipe } from './recipe.js';
import { keptInPieces } from './scratch.js';
import { sessionIdSql, userIdSql } from './sessions.js';
import { amountSql, keptAsText, type Survey, surveyColumns, typedSql } from './survey.js';
import { type Column, keyOf, quoted, type Table, type Workspace } from './table.js';

interface RowOptions {
  taxonomy: Taxonomy | undefined;
  /** The key of the one scenario of a table with no column for it. */
  scenario: string;
  period: readonly [string, string] | undefined;
  skipped: Skipped;
  notice(message: string): void;
}

interface Check {
  fails: string;
  reason: string;
  cell?: Column;
  fix?: string;
}

/** Users are stored a piece at a time, so that each sort fits in memory and several can run at once. */
const ROWS_PER_PIECE = 150_000;
const MAX_PIECES = 64;
const OUT_OF_PERIOD = 'a time outside the period of the data set';

async function timeOf(
  table: Table,
  { sql, name }: Column,
  recipe: Recipe,
  { db }: Workspace,
): Promise<ReturnType<typeof timeSql>> {
  const { timeFormat: format, timeZone: zone } = recipe;
  const { order, ambiguous } =
    recipe.dateOrder || format ? { order: recipe.dateOrder } : await dateOrderOf(db, table.from, sql);
  if (ambiguous) {
    throw new InputError(
      `${table.name}: ${quoted(ambiguous)} in ${quoted(name)} could be day first or month first. Give --date-order dmy, mdy or ymd.`,
    );
  }
  if (format) {
    await db.run(`SELECT ${timeSql('text', { format }).time} FROM (SELECT '' AS text)`).catch((error: unknown) => {
      throw new InputError(
        `--time-format ${quoted(format)} is not a strptime pattern (${oneLine(messageOf(error))}). Correct it.`,
      );
    });
  }
  return timeSql(sql, {
    dateOrder: order,
    zone,
    format,
    counts: format ? undefined : await countsOf(db, table.from, sql),
  });
}

/** A value as a key, so that `Buy` and `buy` are one. */
function keySql(cell: string): string {
  return `replace(lower(${idSql(cell)}), ' ', '_')`;
}

const LETTERS = 'abcdefghijklmnopqrstuvwxyz';
const FULL_WIDTH = String.fromCodePoint(...[...LETTERS].map((letter) => letter.charCodeAt(0) + 0xfee0));

/** Typed by hand, `buy.` and `ｂｕｙ` are `buy` too, and not questions of their own. */
function actionSql(cell: string): string {
  const key = `rtrim(${keySql(cell)}, '.')`;
  return `CASE WHEN strlen(${cell}) = length(${cell}) THEN ${key} ELSE translate(${key}, '${FULL_WIDTH}', '${LETTERS}') END`;
}

/** As in a column of actions, `none` is a value and not a gap. */
function amongSql(cell: string, { values, negated }: { values: readonly string[]; negated: boolean }): string {
  const keys = literals(values.map((value) => value.toLowerCase().replaceAll(' ', '_')));
  return `CASE WHEN list_contains(${keys}, ${actionSql(cell)}) OR list_contains(${keys}, lower(${cell})) THEN ${!negated}
    WHEN lower(${cell}) = 'none' OR NOT ${unknownSql(cell)} THEN ${negated} END`;
}

function scenarioSql(column: Column | undefined, { taxonomy, scenario }: RowOptions): string {
  if (!column) return literal(taxonomy?.scenarios[0]?.key ?? scenario);
  if (!taxonomy) return keySql(column.sql);
  const cases = taxonomy.scenarios.flatMap(({ key, names }) =>
    [key, ...names].map((name) => `WHEN ${literal(name.toLowerCase().replaceAll(' ', '_'))} THEN ${literal(key)}`),
  );
  return `CASE ${keySql(column.sql)} ${cases.join(' ')} END`;
}

function checksOf({ user, time, scenario, item, session, outcomes }: Uses, { taxonomy, period }: RowOptions): Check[] {
  const checks: (Check | undefined)[] = [
    session?.column && { fails: 'session IS NULL', reason: 'no session' },
    { fails: 'user_id IS NULL', reason: 'no user' },
    ...[user, item, session?.column].map(
      (cell) =>
        cell && {
          fails: roundedIdSql(cell.sql),
          reason: `an id in ${quoted(cell.name)} that a spreadsheet has rounded`,
          cell,
          fix: 'Export the column as text',
        },
    ),
    { fails: `${time.sql} IS NULL`, reason: 'no time' },
    period && {
      fails: `time IS NULL OR time NOT BETWEEN '${period[0]}' AND '${period[1]}'`,
      reason: OUT_OF_PERIOD,
      cell: time,
    },
    {
      fails: 'time IS NULL',
      reason: 'a time that cannot be read',
      cell: time,
      fix: 'Mend it, give --time-format (seconds, milliseconds, spreadsheet or a strptime pattern)',
    },
    scenario && {
      fails: 'scenario IS NULL',
      reason: taxonomy ? 'a scenario that the taxonomy lacks' : 'no scenario',
      cell: scenario,
    },
    ...outcomes.map(({ kind, column, test }, index) => ({
      fails: `CASE WHEN o${index} IS NULL THEN NOT ${unknownSql(column.sql)} END`,
      reason: `a value in ${quoted(column.name)} that is not ${kind === 'flag' && !test ? 'yes or no' : 'a number'}`,
      cell: column,
      ...(kind === 'flag' && !test
        ? {
            fix: `Mend it, test it as in --flags "NAME=${oneLine(column.name)}>0" or "NAME=${oneLine(column.name)}=TEXT"`,
          }
        : {}),
    })),
  ];
  return checks.filter((check) => check !== undefined);
}

/** SQL for a JSON object of the values that are not NULL. */
export function objectSql(entries: readonly (readonly [key: string, value: string])[]): string {
  const parts = entries.map(([key, value]) => `${literal(`${JSON.stringify(key)}:`)} || to_json(${value})::VARCHAR`);
  return `concat('{', concat_ws(',', ${['NULL', ...parts].join(', ')}), '}')`;
}

/** The rest of the source record: hidden cells, and the spelling of any cell that is stored another way. */
function extraSql(table: Table, uses: Uses, surveys: ReadonlyMap<Column, Survey>): string {
  const changedSql = (column: Column): string => {
    const { sql } = column;
    const outcome = uses.outcomes.find((each) => each.column === column && !isDerived(each));
    const field = uses.scene.findIndex((each) => each.column === column);
    const type = surveys.get(column)?.type;
    // A second copy of a user's id would outlive a curation.
    if (column === uses.user || column === uses.time || outcome?.kind === 'text') return 'false';
    if (outcome?.kind === 'flag') return `${sql} NOT IN ('0', '1')`;
    if (outcome || (field >= 0 && (type === 'whole' || type === 'number'))) return `TRY_CAST(${sql} AS DOUBLE) IS NULL`;
    if (column === uses.scenario) return `${sql} <> scenario`;
    if (column === uses.action) return `${sql} IS DISTINCT FROM action`;
    return field < 0 ? 'true' : `${sql} IS DISTINCT FROM f${field}::VARCHAR`;
  };
  const cells = table.columns.map(
    (column) => [keyOf(column.name), `CASE WHEN ${changedSql(column)} THEN ${column.sql} END`] as const,
  );
  const any = `coalesce(${cells.map(([, cell]) => cell).join(', ')}) IS NOT NULL`;
  return `CASE WHEN ${any} THEN ${objectSql(cells.sort(([a], [b]) => (a < b ? -1 : 1)))} END`;
}

/**
 * Reads every cell once. It gives the good rows, for a FROM clause: `line`, `user_id`, `time`, `time_text`,
 * `time_precision`, `scenario`, `item`, `action`, `extra`, the outcomes `o0`… and the scene `f0`…. `pieces` are
 * the same rows, with whole users in each. `durations` are the outcomes that were read in seconds.
 */
export async function readRows(
  table: Table,
  uses: Uses,
  recipe: Recipe,
  space: Workspace,
  options: RowOptions,
): Promise<{ rows: string; pieces: string[]; durations: string[] }> {
  const { db } = space;
  const { user, time, item, action, outcomes, scene } = uses;
  const amounts = outcomes.filter(({ kind, test }) => kind === 'number' || test).map(({ column }) => column);
  const typed = scene.filter(({ key, column }) => column !== item && !isCode(key)).map(({ column }) => column);
  const surveys = await surveyColumns(db, table, [...new Set([...amounts, ...typed])], {
    amounts,
    decimal: recipe.decimal,
  });
  for (const { name } of typed.filter((column) => surveys.get(column)?.isMixed)) options.notice(keptAsText(name));
  const read = await timeOf(table, time, recipe, space);
  const values = [
    ...(uses.session?.column ? [`${sessionIdSql(uses.session.column)} AS session`] : []),
    `${userIdSql(user, uses.session?.column)} AS user_id, ${read.time} AS time, ${time.sql} AS time_text, ${read.precision} AS time_precision`,
    `${scenarioSql(uses.scenario, options)} AS scenario, ${item ? idSql(item.sql) : 'NULL::VARCHAR'} AS item`,
    `${action ? `CASE WHEN lower(${action.sql}) = 'none' THEN '' WHEN NOT ${unknownSql(action.sql)} THEN ${actionSql(action.sql)} END` : 'NULL::VARCHAR'} AS action`,
    ...scene.map(({ column }, index) => {
      const survey = surveys.get(column);
      return `${survey ? typedSql(survey) : idSql(column.sql)} AS f${index}`;
    }),
  ];
  const durations: string[] = [];
  for (const [index, { name, kind, column, test = '', among }] of outcomes.entries()) {
    let value = among ? amongSql(column.sql, among) : kind === 'flag' ? flagSql(column.sql) : column.sql;
    if (kind === 'number' || test) {
      const survey = surveys.get(column) as Survey;
      const seconds = await durationSql(db, table, survey);
      if (seconds || column.isDuration) {
        durations.push(name);
        options.notice(`${quoted(column.name)} is a length of time, and is read in seconds.`);
      }
      value = `(${seconds ?? (await amountSql(db, table, survey, 'Give --decimal point or --decimal comma.'))}) ${test}`;
    }
    values.push(`${value} AS o${index}`);
  }
  const checks = checksOf(uses, options);
  const firstFailed = (told: (check: Check) => string): string =>
    `CASE ${checks.map((check) => `WHEN ${check.fails} THEN ${told(check)}`).join(' ')} END`;
  const extra = extraSql(table, uses, surveys);
  const [size] = table.rows ? [table] : await db.query<{ rows: number }>(`SELECT count(*) AS rows FROM ${table.from}`);
  if (!size?.rows) throw new InputError(`${table.name} has a header and no rows. Export it again.`);
  const count = Math.min(MAX_PIECES, Math.ceil(size.rows / ROWS_PER_PIECE));
  const { all: from, pieces } = await keptInPieces(
    space,
    `SELECT * EXCLUDE (fault, failed, ${table.columns.map(({ sql }) => sql).join(', ')}), coalesce(fault, failed) AS fault,
      CASE WHEN fault IS NULL AND failed IS NOT NULL THEN ${firstFailed(({ cell }) => cell?.sql ?? 'NULL')} END AS culprit, ${extra} AS extra,
      hash(user_id) % ${count} AS piece
    FROM (SELECT *, ${firstFailed(({ reason }) => literal(reason))} AS failed FROM (SELECT *, ${values.join(', ')} FROM ${table.from}))`,
  );
  const fixes = Object.fromEntries(checks.flatMap(({ reason, fix }) => (fix ? [[reason, fix]] : [])));
  await checkRows(db, { ...table, from }, options.skipped, { culprit: 'culprit', fixes, expected: OUT_OF_PERIOD });
  const good = (rows: string): string => `(FROM ${rows} WHERE fault IS NULL)`;
  return { rows: good(from), pieces: pieces.map(good), durations };
}
