import { InputError, messageOf } from '../../base/errors.js';
import { oneLine, shorten } from '../../base/strings.js';
import { identifier } from '../sql.js';
import { checkRows, type Skipped } from './faults.js';
import { openTables, stemOf } from './open.js';
import type { Recipe } from './recipe.js';
import { surveyColumns, typedSql } from './survey.js';
import type { ReadOptions, Table, Workspace } from './table.js';
import { openTyped } from './typed-rows.js';

/** The rows of a user's query. It sees the whole source as `source`, and each file by its name, with numbers typed. */
export async function openQuery(
  source: { name: string; files: readonly string[] },
  sql: string,
  space: Workspace,
  options: ReadOptions & Pick<Recipe, 'decimal'> & { skipped: Skipped },
): Promise<Table> {
  const { db } = space;
  const named = new Map<string, readonly string[]>(source.files.map((file) => [stemOf(file), [file]]));
  named.set('source', source.files);
  const views: string[] = [];
  const notes: string[] = [];
  for (const [name, files] of named) {
    if (!new RegExp(`(?:from|join|,|\\()\\s*"?${name.replace(/\W/g, '\\$&')}(?!\\w)`, 'i').test(sql)) continue;
    const table = await openTables(source.name, files, space, { ...options, expected: [] });
    await checkRows(db, table, options.skipped);
    const surveys = await surveyColumns(db, table, table.columns, { decimal: options.decimal });
    const cells = [...surveys.values()].map((survey) => `${typedSql(survey)} AS ${identifier(survey.column.name)}`);
    views.push(`${identifier(name)} AS (SELECT ${cells.join(', ')} FROM (FROM ${table.from} WHERE fault IS NULL))`);
    notes.push(...table.notes);
  }
  const query = `(${views.length ? `WITH ${views.join(', ')}` : ''} FROM (${sql.replace(/;\s*$/, '')}\n))`;
  const [before] = await db.query<{ threads: number }>(`SELECT current_setting('threads') AS threads`);
  // With more threads, a join's rows come in another order each time, and so would tied events.
  await db.run('SET threads = 1');
  try {
    return { ...(await openTyped('The result of --sql', query, space)), notes };
  } catch (error) {
    if (error instanceof InputError) throw error;
    const cause = shorten(oneLine(messageOf(error).split('\nLINE')[0] ?? '').trim(), 300);
    throw new InputError(
      `--sql failed (${cause}). Give one SELECT over: ${shorten([...named.keys()].join(', '), 200)}.`,
    );
  } finally {
    await db.run(`SET threads = ${before?.threads ?? 1}`);
  }
}
