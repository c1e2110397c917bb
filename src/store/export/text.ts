import { withoutNonNumbers } from '../../base/json.js';
import { identifier, literal } from '../sql.js';
import type { Result } from './result.js';

async function* linesOf({ db, rows }: Result, line: string): AsyncIterable<string[]> {
  for await (const chunk of db.chunks(`SELECT ${line} FROM ${rows}`)) yield chunk.getColumnValues(0) as string[];
}

/** Each row as the text of a JSON object, many rows at a time. */
export async function* jsonRows(result: Result): AsyncIterable<string[]> {
  const members = result.columns.map(({ name }) => `${literal(name)}, ${identifier(name)}`);
  for await (const lines of linesOf(result, `json_object(${members.join(', ')})`)) {
    yield lines.map(withoutNonNumbers);
  }
}

export async function* jsonLinesText(result: Result): AsyncIterable<string> {
  for await (const lines of jsonRows(result)) yield `${lines.join('\n')}\n`;
}

const FORMULA = String.raw`^([\t\r\n]|[\s\pZ]*[=+\-@＝＋－＠])`;
const PLAIN_NUMBER = String.raw`-?\d+(\.\d+)?(e[+-]?\d+)?`;
const NESTED = /^(MAP|STRUCT|UNION)\(|\]$/;
const NUMERIC = /^(U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL.*|BOOLEAN)$/;

/** A spreadsheet runs a cell that starts like a formula, quoted or not. An apostrophe keeps it text. */
function textCell(text: string): string {
  const isFormula = `regexp_matches(${text}, '${FORMULA}') AND NOT regexp_full_match(${text}, '${PLAIN_NUMBER}')`;
  return `'"' || CASE WHEN ${isFormula} THEN '''' ELSE '' END || replace(${text}, '"', '""') || '"'`;
}

/** With a byte-order mark, without which Excel misreads all but ASCII. */
export async function* csvText(result: Result): AsyncIterable<string> {
  const joined = (cells: readonly string[]): string => `concat(${cells.join(", ',', ")})`;
  const cells = result.columns.map(({ name, type }) => {
    const column = identifier(name);
    if (NESTED.test(type)) return textCell(`to_json(${column})::VARCHAR`);
    return NUMERIC.test(type) ? column : textCell(`${column}::VARCHAR`);
  });
  const header = joined(result.columns.map(({ name }) => textCell(literal(name))));
  for await (const [line] of linesOf({ ...result, rows: '(SELECT 1)' }, header)) yield `\ufeff${line}\r\n`;
  for await (const lines of linesOf(result, joined(cells)))
    yield `${lines.map((line) => line || '""').join('\r\n')}\r\n`;
}
