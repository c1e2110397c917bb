import { InputError } from '../../base/errors.js';
import { type CellType, cellOf, questionsIn, type Taxonomy } from '../../trace/taxonomy.js';
import type { Recipe } from './recipe.js';
import { type SessionUse, sessionUse } from './sessions.js';
import { type Column, findColumn, keyOf, quoted, requireColumn, type Table } from './table.js';

interface OutcomeColumn {
  /** Names its action and its question. */
  name: string;
  kind: CellType;
  column: Column;
  /** Makes a number a yes or a no, such as `>= 4`. */
  test?: string;
  /** Makes text a yes or a no: whether it is one of these, or with `negated` none of them. */
  among?: { values: string[]; negated: boolean };
}

/** What each column of a log is for. Any other is hidden. */
export interface Uses {
  user: Column;
  time: Column;
  scenario: Column | undefined;
  item: Column | undefined;
  action: Column | undefined;
  session?: SessionUse | undefined;
  outcomes: OutcomeColumn[];
  /** By their keys in a scene. */
  scene: { key: string; column: Column }[];
}

const FLAG_OF = { flag: 'flags', number: 'amounts', text: 'texts' } as const;
const TEST = /^([^=<>]+?)\s*=\s*([^=<>]+?)\s*([<>]=?)\s*(-?\d+(?:\.\d+)?)$/;

const TEXT_TEST = /^([^=<>]+?)\s*=\s*([^=<>]+?)\s*(!=|==?)\s*(["']?)(.+)\4$/;

/** A yes-or-no outcome that is a test on a column, such as `liked=rating>=4` or `bought=event=purchase|refund`. */
function testIn(given: string): (Pick<OutcomeColumn, 'name' | 'test' | 'among'> & { from: string }) | undefined {
  const [, name, from, sign, bound, text] = TEST.exec(given) ?? TEXT_TEST.exec(given) ?? [];
  if (name === undefined || from === undefined) return undefined;
  if (text === undefined) return { name, from, test: `${sign} ${bound}` };
  return { name, from, among: { values: text.split('|').map((value) => value.trim()), negated: sign === '!=' } };
}

/** The columns that every file of a log must have. */
export function namesIn({
  user,
  time,
  scenario,
  item,
  action,
  session,
  slate,
  choice,
  past,
  flags = [],
  amounts = [],
  texts = [],
}: Recipe): string[] {
  const tested = [...flags, choice, slate, past].flatMap((flag) => [flag, flag && testIn(flag)?.from]);
  return [user, time, scenario, item, action, session, ...tested, ...amounts, ...texts].filter(
    (name) => name !== undefined,
  );
}

export const isDerived = ({ test, among }: OutcomeColumn): boolean => Boolean(test ?? among);

function outcomesOf(table: Table, recipe: Recipe, mayLack: boolean): OutcomeColumn[] {
  return (['flag', 'number', 'text'] as const).flatMap((kind) =>
    (recipe[FLAG_OF[kind]] ?? []).flatMap((given) => {
      const derived = kind === 'flag' && !findColumn(table, given) ? testIn(given) : undefined;
      const { from, ...outcome } = derived ?? { name: given, from: given };
      if (mayLack && !findColumn(table, from)) return [];
      const column = requireColumn(table, from, `--${FLAG_OF[kind]}`);
      return [{ ...outcome, kind, column }];
    }),
  );
}

/** The columns that a taxonomy's questions are about. Where a number and a yes share one, it is the number. */
function outcomesAsked(table: Table, taxonomy: Taxonomy, known: readonly OutcomeColumn[]): OutcomeColumn[] {
  const found = new Map<string, OutcomeColumn>();
  for (const question of questionsIn(taxonomy)) {
    if (question.kind === 'choice' && 'flags' in question.truth) continue;
    const [name, kind] = [question.action, cellOf(question)];
    const column = findColumn(table, name);
    if (!column || known.some((outcome) => outcome.name === name)) continue;
    if (!found.has(name) || kind === 'number') found.set(name, { name, kind, column });
  }
  return [...found.values()];
}

function checkApart(table: Table, uses: readonly (readonly [string, Column | undefined])[]): void {
  for (const [index, [flag, column]] of uses.entries()) {
    const earlier = column && uses.slice(0, index).find(([, other]) => other === column);
    if (column && earlier) {
      throw new InputError(
        `${table.name}: the column ${quoted(column.name)} is in both ${earlier[0]} and ${flag}. Give it one use.`,
      );
    }
  }
}

/** With `mayLack`, an outcome, hidden or shown column that the table does not have is passed over. */
export function usesOf(table: Table, recipe: Recipe, taxonomy: Taxonomy | undefined, mayLack: boolean): Uses {
  const named = (flag: 'scenario' | 'item' | 'action'): Column | undefined =>
    recipe[flag] === undefined ? undefined : requireColumn(table, recipe[flag], `--${flag}`);
  const listed = (flag: 'hide' | 'show'): Column[] =>
    (recipe[flag] ?? []).flatMap((name) =>
      mayLack && !findColumn(table, name) ? [] : [requireColumn(table, name, `--${flag}`)],
    );
  const needed = (flag: 'user' | 'time'): Column => {
    const names = quoted(table.columns.map(({ name }) => name).join(', '));
    if (recipe[flag] === undefined)
      throw new InputError(
        `${table.name} needs --${flag} COLUMN, or a --preset. Its columns are ${names}. For a suggestion, run omni import on it with no flags.`,
      );
    return requireColumn(table, recipe[flag], `--${flag}`);
  };
  // With no users, each session is one.
  const user =
    recipe.user === undefined && recipe.session ? requireColumn(table, recipe.session, '--session') : needed('user');
  const time = needed('time');
  const [scenario, item, action] = [named('scenario'), named('item'), named('action')];
  const outcomes = outcomesOf(table, recipe, mayLack);
  if (taxonomy) outcomes.push(...outcomesAsked(table, taxonomy, outcomes));
  const session = sessionUse(table, recipe, outcomes);
  if (outcomes.length === 0 && !action && !session) {
    throw new InputError(
      `${table.name} needs an outcome to predict. Name its columns with --flags, --amounts, --texts or --choice, or for a next-item task --item.`,
    );
  }
  const [hidden, shown] = [listed('hide'), listed('show')];
  checkApart(table, [
    ['--user', user],
    ['--time', time],
    ['--scenario', scenario],
    ['--item', item],
    ['--action', action],
    ['--session', [user, time].includes(session?.column as Column) ? undefined : session?.column],
    ...outcomes
      .filter((outcome) => !isDerived(outcome))
      .map(({ kind, column }) => [`--${FLAG_OF[kind]}`, column] as const),
  ]);
  const taken = new Set([
    user,
    time,
    scenario,
    action,
    session?.column,
    ...hidden,
    ...outcomes.map(({ column }) => column),
  ]);
  const isShown = (column: Column): boolean =>
    recipe.show
      ? shown.includes(column) || Boolean(recipe.keep?.some((name) => findColumn(table, name) === column))
      : !/^unnamed[_:]|^__index_level_\d+__$/i.test(column.name);
  const fields = {
    columns: (taxonomy?.scenarios ?? []).flatMap((each) => each.fields.map(({ key }) => ({ name: key, sql: '' }))),
  };
  const scene = table.columns
    .filter((column) => !taken.has(column) && isShown(column))
    .map((column) => ({ key: findColumn(fields, column.name)?.name ?? keyOf(column.name), column }))
    .sort((a, b) => (a.key < b.key ? -1 : 1));
  return { user, time, scenario, item, action, session, outcomes, scene };
}
