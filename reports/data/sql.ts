import type { Json } from '../../src/base/json.js';
import { counted, shorten } from '../../src/base/strings.js';
import { SYNTHETIC_NOTICE } from '../blocks.js';
import type { Cell, Report } from '../report.js';

const LONGEST_CELL = 80;

function cellOf(value: Json | undefined): Cell {
  if (value === undefined || value === null) return null;
  if (typeof value !== 'number')
    return shorten(typeof value === 'string' ? value : JSON.stringify(value), LONGEST_CELL);
  if (Number.isInteger(value)) return value;
  return Math.abs(value) < 0.001 ? value.toPrecision(4) : { value, digits: 4 };
}

export function queryReport(result: {
  synthetic: boolean;
  columns: readonly { name: string }[];
  rows: readonly Readonly<Record<string, Json | undefined>>[];
  truncated: boolean;
}): Report {
  const columns = result.columns.map(({ name }) => name);
  const rows = result.rows.map((row) => columns.map((name) => cellOf(row[name])));
  const note = result.truncated ? 'There are more. Raise --limit, or use --json or omni export for all.' : undefined;
  return {
    title: `${result.truncated ? 'The first ' : ''}${counted(rows.length, 'row')}`,
    verdict: [],
    notices: result.synthetic ? [SYNTHETIC_NOTICE] : [],
    sections: [{ title: '', blocks: [{ kind: 'table', columns, rows, note, private: true }] }],
  };
}
