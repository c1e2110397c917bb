import { InputError, messageOf } from '../../base/errors.js';
import { oneLine } from '../../base/strings.js';
import { identifier, readParquet } from '../sql.js';
import { kept } from './scratch.js';
import { columnsNamed, type Table, trimmedSql, type Workspace } from './table.js';

function textSql(value: string, type: string): string {
  if (/^(STRUCT|MAP|UNION)|\]$/.test(type)) return `CASE WHEN ${value} IS NOT NULL THEN to_json(${value})::VARCHAR END`;
  if (type === 'TIMESTAMP WITH TIME ZONE') return `make_timestamp(epoch_us(${value}))::VARCHAR || 'Z'`;
  if (type === 'BLOB') return trimmedSql(`coalesce(TRY(decode(${value})), hex(${value}))`);
  if (type === 'JSON') return trimmedSql(`${value} ->> '$'`);
  return type === 'VARCHAR' ? trimmedSql(value) : `${value}::VARCHAR`;
}

/** Rows that DuckDB can already read, as a table of text. */
export async function openTyped(name: string, relation: string, space: Workspace): Promise<Table> {
  const described = await space.db.query<{ column_name: string; column_type: string }>(
    `DESCRIBE SELECT * FROM ${relation}`,
  );
  const columns = columnsNamed(
    described.map((column) => column.column_name),
    name,
  );
  const cells = described.map(
    (column, index) => `${textSql(`given.${identifier(column.column_name)}`, column.column_type)} AS c${index}`,
  );
  const from = await kept(
    space,
    `SELECT row_number() OVER () AS line, NULL::VARCHAR AS fault, ${cells.join(', ')} FROM ${relation} AS given`,
  );
  return { name, from, columns, placeOf: (line) => `${name}, row ${line}`, notes: [] };
}

export async function openParquet(path: string, space: Workspace, plain = path): Promise<Table> {
  try {
    return await openTyped(path, readParquet(plain), space);
  } catch (error) {
    if (!/^(Invalid Input|Invalid|IO|Not implemented) Error|TProtocol/.test(messageOf(error))) throw error;
    if (/No space left/.test(messageOf(error))) throw error;
    throw new InputError(`${path} is a damaged Parquet file (${oneLine(messageOf(error))}). Export it again.`);
  }
}
