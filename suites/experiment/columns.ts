// Finding the columns of the tables that experiments read.
import { InputError } from '../../src/base/errors.js';
import type { Feedback } from '../../src/base/feedback.js';
import type { Json } from '../../src/base/json.js';
import { readTable } from '../../src/store/tables/small.js';
import { keptAsText } from '../../src/store/tables/survey.js';
import { folded, keyOf, quoted } from '../../src/store/tables/table.js';

export const TEST_COLUMNS = ['test', 'study', 'experiment'];
export const ARM_COLUMNS = ['name', 'arm', 'variant'];

/** What programs write for an empty cell. */
const MISSING = /^(?:nan?|nat|#?n\/a|<na>|null|\\n)$/i;

/** The first of these names that a table has, as the table spells it. */
export function columnAmong(columns: readonly string[], names: readonly string[]): string | undefined {
  return names.flatMap((name) => columns.filter((column) => folded(column) === folded(name)))[0];
}

/** Refuses a column that two flags name. */
export function checkApart(named: readonly (readonly [flag: string, column: string | undefined])[]): void {
  const given = named.flatMap(([flag, column]) => (column === undefined ? [] : [{ flag, column }]));
  for (const [place, { flag, column }] of given.entries()) {
    const earlier = given.slice(0, place).find((other) => folded(other.column) === folded(column));
    if (earlier)
      throw new InputError(
        `The column ${quoted(column)} is named twice, in ${[...new Set([earlier.flag, flag])].join(' and ')}. Give each its own column.`,
      );
  }
}

/**
 * Each row's values in some columns, typed as an import types a scene. An import reads "none" as unknown, but in an arm
 * it is a value, so a cell with no type keeps its text.
 */
export async function readFields(
  file: string,
  fields: readonly string[],
  { signal, onNotice }: Feedback,
): Promise<Record<string, Json>[]> {
  const kinds: Record<string, 'text'> = Object.fromEntries(fields.map((field) => [field, 'text']));
  const written = await readTable(file, kinds, { required: fields, signal });
  const typed = await readTable(file, () => ({}), { required: fields, signal });
  const keys = fields.map((field) => keyOf(columnAmong(written.columns, [field]) ?? field));
  for (const key of typed.mixed.filter((each) => keys.includes(each))) onNotice?.(`${file}: ${keptAsText(key)}`);
  return written.rows.map(({ cells }, row) =>
    Object.fromEntries(
      fields.flatMap((field, place) => {
        const key = keys[place] ?? field;
        const value = typed.rows[row]?.others[key] ?? cells[field]?.replace(MISSING, '');
        return value === undefined || value === '' ? [] : [[key, value]];
      }),
    ),
  );
}
