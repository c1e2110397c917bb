import { InputError, messageOf } from '../../base/errors.js';
import type { Database } from '../database.js';

/** A checked query, not yet run. */
export interface Result {
  db: Database;
  /** In brackets, to follow FROM. */
  rows: string;
  columns: readonly { name: string; type: string }[];
}

const QUERY_FAULT =
  /^(Parser|Binder|Catalog|Conversion|Invalid Input|Out of Range|IO|Not implemented|Mismatch Type) Error: /;

/** Words DuckDB's complaint about a user's query. Any other error comes back as it is. */
export function queryError(error: unknown, views: readonly string[]): unknown {
  const message = messageOf(error);
  if (!QUERY_FAULT.test(message)) return error;
  const cause = message
    .replace(QUERY_FAULT, '')
    .replace(/\s*\bLINE \d+:.*/s, '')
    .replace(/\s+/g, ' ')
    .replace(/[.!]$/, '')
    .replace(/(?<!\?)$/, '.');
  return new InputError(`The query failed: ${cause} Write one SELECT on the views ${views.join(', ')}.`, {
    cause: error,
  });
}

/** Only a query can stand in brackets, so a statement that would write is refused. */
export async function resultOf(db: Database, query: string): Promise<Result> {
  const rows = `(${query.trimEnd().replace(/;+(\s*--.*)?$/, '')}\n)`;
  const columns = await db.query<{ name: string; type: string }>(
    `SELECT column_name AS name, column_type AS type FROM (DESCRIBE FROM ${rows})`,
  );
  return { db, rows, columns };
}
