import { groupBy } from '../../base/collections.js';
import { InputError, messageOf } from '../../base/errors.js';
import { oneLine } from '../../base/strings.js';
import { filePattern, literal, pointer } from '../sql.js';
import { kept, numberedRows } from './scratch.js';
import { columnsNamed, folded, MAX_COLUMNS, MAX_ROW_LENGTH, type Table, trimmedSql, type Workspace } from './table.js';
import { lineChunks, type TextFile } from './text-chunks.js';

const SEPARATOR = '\x1f';
// Half of an emoji, as a cut string leaves it. DuckDB refuses the whole record for one.
const ESCAPE = /\\(?:u(d[89ab]..)\\ud[c-f]..|(ud[89a-f]..)|.)/gi;

async function* numberedLines(file: TextFile): AsyncGenerator<string> {
  let line = 0;
  for await (const chunk of lineChunks(file)) {
    const whole = /\\ud/i.test(chunk) ? chunk.replace(ESCAPE, (found, _, half) => (half ? '\ufffd' : found)) : chunk;
    let written = '';
    for (const text of whole.replaceAll(SEPARATOR, ' ').slice(0, -1).split('\n')) {
      const record = text.trim();
      line++;
      if (record && !/^(```|\/\/|#)/.test(record)) written += `${line}${SEPARATOR}${record.replace(/,$/, '')}\n`;
    }
    yield written;
  }
}

/** A list of records, or records that each span several lines. */
async function spreadRecords({ path, plain }: TextFile, isList: boolean, space: Workspace): Promise<string> {
  const format = isList ? 'array' : 'unstructured';
  return kept(
    space,
    `SELECT row_number() OVER () AS line, json::VARCHAR AS record FROM read_json_objects(${filePattern(plain)}, format = '${format}',
      compression = 'uncompressed', hive_partitioning = false, maximum_object_size = ${4 * MAX_ROW_LENGTH})`,
  ).catch((error: unknown) => {
    const cause = oneLine(
      /Malformed JSON.*?:\s*(.*?)\.|"maximum_object_size".*?exceeded/.exec(messageOf(error))?.[0] ?? '',
    );
    if (!/JSON|maximum_object_size/.test(messageOf(error))) throw error;
    const reason = cause.replace(/ in file ".*"/, '') || 'it is cut short';
    throw new InputError(
      `${path} is not a valid list of JSON records (${reason}). Mend it, or write one record a line.`,
    );
  });
}

/** JSON Lines, or a JSON list of records. Each key is a column, in any letter case; nested values stay JSON. */
export async function openJsonRows(file: TextFile, head: string, space: Workspace): Promise<Table> {
  const { path } = file;
  const start = head.replace(/^\s*(```.*\n)?\s*/, '');
  const isSpread = start.startsWith('[') || /^\{[^}]*\n\s*"/.test(start);
  const records = isSpread
    ? await spreadRecords(file, start.startsWith('['), space)
    : await numberedRows(space, numberedLines(file), ['record'], `delim = '${SEPARATOR}', quote = '', escape = ''`);
  const checked = `(SELECT line, CASE WHEN starts_with(record, '{') AND json_valid(record) THEN record END AS record FROM ${records})`;
  const keys = await space.db.query<{ key: string }>(`
    SELECT key FROM (SELECT line, unnest(keys) AS key, unnest(range(len(keys))) AS place
      FROM (SELECT line, json_keys(record) AS keys FROM ${checked}))
    GROUP BY key ORDER BY min(line * ${MAX_COLUMNS} + place), key LIMIT ${2 * MAX_COLUMNS}`);
  if (keys.length === 0) throw new InputError(`${path} holds no JSON record with a field. Write one object a line.`);
  const spellings = [...groupBy(keys.entries(), ([, { key }]) => folded(key)).values()];
  const columns = columnsNamed(
    spellings.map((group) => group[0]?.[1].key ?? ''),
    path,
  );
  const pointers = keys.map(({ key }) => literal(pointer(key)));
  const cells = spellings.map(
    (group, index) =>
      `${trimmedSql(`coalesce(${group.map(([place]) => `cells[${place + 1}]`).join(', ')})`)} AS c${index}`,
  );
  const from = await kept(
    space,
    `SELECT line, CASE WHEN cells IS NULL THEN 'no valid JSON object' END AS fault, ${cells.join(', ')}
    FROM (SELECT line, json_extract_string(record, [${pointers.join(', ')}]) AS cells FROM ${checked})`,
  );
  return {
    name: path,
    from,
    columns,
    placeOf: (line) => `${path}, ${isSpread ? 'record' : 'line'} ${line}`,
    notes: [],
  };
}
