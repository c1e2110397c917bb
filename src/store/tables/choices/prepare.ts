// Until its rows are a choice is a yes-or-no outcome of each option. So its fields are typed and screened as any are.

import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { at } from '../../../base/collections.js';
import { InputError } from '../../../base/errors.js';
import type { Taxonomy } from '../../../trace/taxonomy.js';
import { literal } from '../../sql.js';
import { idSql, unknownSql } from '../cells.js';
import { isPosition } from '../field-roles.js';
import { openTable, stemOf } from '../open.js';
import type { Preset, Recipe } from '../recipe.js';
import { type Column, findColumn, quoted, requireColumn, type Table, type Workspace } from '../table.js';
import { type ChoicePlan, choicesIn } from './folding.js';
import { type History, surveyList, withOptionRows } from './lists.js';

export interface Prepared {
  table: Table;
  recipe: Recipe;
  plan?: ChoicePlan;
}

const NEXT_ITEM = 'next_item';
const SIZE = 'rows_in_its_slate';
const CANDIDATES = 10;

function checkFlags(recipe: Recipe): void {
  const { slate, choice, action, item, candidates } = recipe;
  const refuse = (fault: string): never => {
    throw new InputError(fault);
  };
  const ofSlates = { '--position': recipe.position, '--past': recipe.past, '--slate-order': recipe.slateOrder };
  const [stray] = Object.entries(ofSlates).find(([, value]) => value !== undefined) ?? [];
  if (!slate && stray) refuse(`${stray} is about slates. Name their column with --slate.`);
  if (slate && !choice) refuse('--slate needs --choice, the column that says what the user took. Add it.');
  if (choice && action)
    refuse('--choice and --action each name what the user did. Keep one, and test the other in --flags.');
  if (candidates && (choice || action))
    refuse(
      `--candidates is for a log that has no choice of its own. Leave it out, or ${choice ? '--choice' : '--action'}.`,
    );
  if (candidates && !item) refuse('--candidates needs --item, the column of what the user took. Add it.');
}

function replaced(table: Table, cells: readonly string[]): Table {
  return { ...table, from: `(SELECT * REPLACE (${cells.join(', ')}) FROM ${table.from})` };
}

const faultIf = (checks: readonly (readonly [test: string, reason: string])[]): string =>
  `coalesce(fault, CASE ${checks.map(([test, reason]) => `WHEN ${test} THEN ${literal(reason)}`).join(' ')} END) AS fault`;

const filled = ({ sql, name }: Column) => [`(${idSql(sql)}) IS NULL`, `nothing in ${quoted(name)}`] as const;

function forNextItem(table: Table, recipe: Recipe, item: Column): Prepared {
  const name = findColumn(table, NEXT_ITEM) ? `${NEXT_ITEM}_taken` : NEXT_ITEM;
  const { from } = replaced(table, [faultIf([filled(item)])]);
  return {
    table: {
      ...table,
      from: `(SELECT *, '1' AS took FROM ${from})`,
      columns: [...table.columns, { name, sql: 'took' }],
    },
    recipe: { ...recipe, flags: [name, ...(recipe.flags ?? [])] },
    plan: { name, order: 'sampled', candidates: recipe.candidates ?? CANDIDATES },
  };
}

interface Source {
  files: readonly string[];
  preset: Preset | undefined;
  /** The user's own. */
  taxonomy: Taxonomy | undefined;
  skipped: { allowed: boolean };
}

async function historyOf({ files, preset }: Source, space: Workspace): Promise<History | undefined> {
  if (!preset?.history) return undefined;
  const { file, ...columns } = preset.history;
  // Each split has a history of its own, and a later one holds the clicks of an earlier split.
  const folder = dirname(at(files, 0));
  const found = files.length === 1 && readdirSync(folder).find((name) => stemOf(name).toLowerCase() === file);
  return found ? { ...columns, table: await openTable(join(folder, found), space) } : undefined;
}

async function prepared(table: Table, recipe: Recipe, space: Workspace, source: Source): Promise<Prepared> {
  checkFlags(recipe);
  const { choice, session, user = session, time, flags = [], amounts = [], texts = [] } = recipe;
  if (user === undefined || time === undefined) return { table, recipe };
  if (choice === undefined) {
    const asksMore = source.taxonomy && !choicesIn(source.taxonomy).some(({ order }) => order === 'sampled');
    const hasOutcome =
      asksMore || session || recipe.sessionGap || recipe.action || [...flags, ...amounts, ...texts].length > 0;
    if (!recipe.item || (hasOutcome && !recipe.candidates)) return { table, recipe };
    return forNextItem(table, recipe, requireColumn(table, recipe.item, '--item'));
  }
  if (recipe.slate === undefined)
    return { table, recipe: { ...recipe, action: requireColumn(table, choice, '--choice').name } };

  const slate = requireColumn(table, recipe.slate, '--slate');
  const item = recipe.item === undefined ? undefined : findColumn(table, recipe.item);
  const { isBracketed, mayBeList } = await surveyList(space, table, slate);
  const isList = isBracketed || (mayBeList && !item);
  const plan = { name: choice.split('=')[0]?.trim() ?? choice, slate: slate.name, order: recipe.slateOrder };
  const marked = { ...recipe, flags: [choice, ...flags], hide: [slate.name, ...(recipe.hide ?? [])] };
  if (isList) {
    if (recipe.position)
      throw new InputError('--position is for slates as rows. A list has its own order, so leave it out.');
    const lists = {
      ...{ user: requireColumn(table, user, '--user'), time: requireColumn(table, time, '--time') },
      ...{ slate, choice, history: await historyOf(source, space), item: recipe.item ?? 'item_id' },
      session: session === undefined ? undefined : requireColumn(table, session, '--session'),
      past: recipe.past === undefined ? undefined : requireColumn(table, recipe.past, '--past'),
    };
    if (findColumn(table, choice) === slate)
      throw new InputError('--slate and --choice name one column. For marks such as N1-0, give --choice a new name.');
    return { table: await withOptionRows(table, lists, space), recipe: { ...marked, item: lists.item }, plan };
  }

  if (recipe.item === undefined) {
    throw new InputError(
      `${table.name}: ${quoted(slate.name)} holds no lists, so each row is one option. Name the column of options with --item.`,
    );
  }
  if (recipe.past)
    throw new InputError('--past is for slates that are lists in a cell. Give the past as rows instead.');
  const position = recipe.position
    ? requireColumn(table, recipe.position, '--position')
    : table.columns.find((column) => column !== slate && isPosition(column.name));
  const flag = plan.name === choice ? requireColumn(table, choice, '--choice') : undefined;
  const checks: (readonly [string, string])[] = [filled(slate), filled(requireColumn(table, recipe.item, '--item'))];
  // Rows that lack a place may be just those that were not taken.
  if (position) checks.push([`TRY_CAST(${position.sql} AS DOUBLE) IS NULL`, `no number in ${quoted(position.name)}`]);
  // Many logs mark what was taken, and leave the rest blank.
  const blanks = flag ? [`CASE WHEN ${unknownSql(flag.sql)} THEN '0' ELSE ${flag.sql} END AS ${flag.sql}`] : [];
  return {
    table: replaced(table, [faultIf(checks), ...blanks]),
    recipe: { ...marked, hide: [...marked.hide, ...(position ? [position.name] : [])] },
    plan: { ...plan, position: position?.name },
  };
}

/** Where bad rows may be left out, each row says how many its slate has. What is left of a slate may lack its pick. */
export async function preparedForChoice(
  given: Table,
  options: Recipe,
  space: Workspace,
  source: Source,
): Promise<Prepared> {
  const ready = await prepared(given, options, space, source);
  const { table, recipe, plan } = ready;
  if (!plan?.slate || !source.skipped.allowed) return ready;
  const keys = [recipe.user ?? recipe.session ?? '', plan.slate].map((name) => idSql(requireColumn(table, name).sql));
  const from = `(SELECT *, (count(*) OVER (PARTITION BY ${keys}))::VARCHAR AS slate_size FROM ${table.from})`;
  return {
    table: { ...table, from, columns: [...table.columns, { name: SIZE, sql: 'slate_size' }] },
    recipe: { ...recipe, hide: [...(recipe.hide ?? []), SIZE] },
    plan: { ...plan, size: SIZE },
  };
}
