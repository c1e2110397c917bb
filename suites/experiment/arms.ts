// The file of arms: a list of {name, scene}, or a table with a column for each field.
import type { Arm, Test } from '../../analyses/experiments/effects.js';
import { groupBy, remembered } from '../../src/base/collections.js';
import { InputError } from '../../src/base/errors.js';
import type { Feedback } from '../../src/base/feedback.js';
import { isObject, type JsonObject } from '../../src/base/json.js';
import { oneLine } from '../../src/base/strings.js';
import { readTable } from '../../src/store/tables/small.js';
import { folded, quoted } from '../../src/store/tables/table.js';
import { isOutcome, nested } from '../../src/tasks/new-scenes.js';
import { matchesField } from '../../src/trace/content.js';
import type { Scenario, Taxonomy } from '../../src/trace/taxonomy.js';
import { ARM_COLUMNS, columnAmong, readFields, TEST_COLUMNS } from './columns.js';

/** Sets a scene's item, whatever its scenario calls that. */
export const ITEM = 'item';

const PARQUET = /\.(?:parquet|pq)$/i;

export const listsField = ({ fields, item }: Scenario, name: string): boolean =>
  name === item || fields.some(({ key }) => matchesField(key, name));

export function fieldsSetBy(tests: readonly Test[]): string[] {
  return [...new Set(tests.flatMap(({ arms }) => arms.flatMap(({ scene }) => Object.keys(scene))))];
}

/** A field as the data spells it, so that `Price` changes `price` and does not add a second one. */
function spelt(name: string, { scenarios }: Taxonomy): string {
  if (scenarios.some((scenario) => listsField(scenario, name))) return name;
  const known = scenarios.flatMap(({ fields, item }) => [...fields.map(({ key }) => key), ...(item ? [item] : [])]);
  return known.find((key) => folded(key) === folded(name)) ?? name;
}

/** `spellings` holds the first arm's name for each new field. */
function sceneOf(given: JsonObject, taxonomy: Taxonomy, place: string, spellings: Map<string, string>): JsonObject {
  const entries = Object.entries(given).map(
    ([name, value]) => [remembered(spellings, folded(name), () => spelt(name, taxonomy)), value] as const,
  );
  const [outcome] = entries.find(([name]) => isOutcome(name, taxonomy)) ?? [];
  if (outcome !== undefined)
    throw new InputError(`${place}: ${quoted(outcome)} is what users do, so no arm can set it. Take it out.`);
  return Object.fromEntries(entries);
}

/** A table of past tests also holds their results, so a column is shown only if the data or the user says that it may be. */
function fieldsAmong(file: string, columns: readonly string[], taxonomy: Taxonomy): readonly string[] {
  const isKnown = (name: string): boolean =>
    folded(name) === ITEM || taxonomy.scenarios.some((scenario) => listsField(scenario, spelt(name, taxonomy)));
  if (columns.length === 0)
    throw new InputError(`${file} changes no field. Give each arm a "scene", such as {"price": 5}, or a column.`);
  if (columns.every(isKnown)) return columns;
  throw new InputError(
    `${file} has columns that the data's scenes lack, and they could hold results. Name those that users see with --fields, from: ${oneLine(columns.join(', '))}.`,
  );
}

export async function readArms(
  file: string,
  taxonomy: Taxonomy,
  options: Feedback & { fields?: readonly string[] },
): Promise<Test[]> {
  const { onNotice, signal } = options;
  const own: Partial<Record<'name' | 'test' | 'scene', string>> = {};
  const kindsOf = (columns: readonly string[]): Record<string, 'id' | 'text'> => {
    const free = columns.filter((column) => !columnAmong(options.fields ?? [], [column]));
    own.name = columnAmong(free, ARM_COLUMNS);
    own.test = columnAmong(free, TEST_COLUMNS);
    own.scene = columnAmong(free, ['scene']);
    const kinds = [
      [own.name, 'text'],
      [own.test, 'id'],
      [own.scene, 'text'],
    ] as const;
    return Object.fromEntries(kinds.flatMap(([column, kind]) => (column === undefined ? [] : [[column, kind]])));
  };
  const { columns, rows } = await readTable(file, kindsOf, { required: options.fields, onNotice, signal });
  const rest = columns.filter((column) => !Object.values(own).includes(column));
  const fields = options.fields ?? (own.scene ? [] : fieldsAmong(file, rest, taxonomy));
  if (own.scene && !options.fields && rest.length > 0)
    onNotice?.(`${file}: these are outside "scene", so no simulator sees them: ${oneLine(rest.join(', '))}.`);
  const flat = fields.length > 0 ? await readFields(file, fields, options) : [];
  const spellings = new Map<string, string>();
  const given = rows.map(({ place, cells }, row) => {
    const [name, test = '', text] = [own.name, own.test, own.scene].map((column) => column && cells[column]);
    const inner = nested(text) ?? {};
    if (!isObject(inner)) throw new InputError(`${place}: "scene" is not an object. Write it as {"price": 5}.`);
    // Parquet gives every row the same keys, so there a null cannot mean that a field is taken away.
    const set = Object.fromEntries(Object.entries(inner).filter(([, value]) => value !== null || !PARQUET.test(file)));
    const blank = (own.test && !test && own.test) || (own.name && !name && own.name);
    if (blank) throw new InputError(`${place}: ${quoted(blank)} is empty. Fill it in, or remove the row.`);
    return { place, name, test, scene: sceneOf({ ...flat[row], ...set }, taxonomy, place, spellings) };
  });
  return [...groupBy(given, ({ test }) => test)].map(([name, all]) => {
    const names = new Set<string>();
    const arms = all.map(({ place, scene, ...arm }, order): Arm => {
      const called = arm.name || String(order + 1);
      if (names.has(called))
        throw new InputError(
          `${place}: the name ${quoted(called)} is used twice. Give each arm its own, or name each test in a column "test".`,
        );
      names.add(called);
      return { name: called, scene };
    });
    return { name, arms };
  });
}
