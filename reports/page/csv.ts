import type { TopLevelSpec } from 'vega-lite';

/** A spreadsheet would run a text that starts so. */
const FORMULA = /^(?=[\t\r\n]|[\s\p{Z}]*[=+\-@＝＋－＠])/u;

function csvCell(value: unknown): string {
  if (value === undefined || value === null) return '';
  if (typeof value === 'number') return String(Number(value.toPrecision(15)));
  return `"${String(value).replace(FORMULA, "'").replaceAll('"', '""')}"`;
}

/** A chart's points, under the titles in its spec's `usermeta.columns`, or else its fields' names. */
export function chartCsv({ data, usermeta }: TopLevelSpec): string {
  const all = (data as { values?: Record<string, unknown>[] } | undefined)?.values ?? [];
  const rows = all.filter(({ closing }) => !closing);
  const fields = [...new Set(rows.flatMap(Object.keys))];
  const titles = (usermeta?.columns ?? Object.fromEntries(fields.map((field) => [field, field]))) as object;
  const columns = Object.entries(titles).filter(([field]) => rows.some((row) => row[field] !== undefined));
  const lines = [columns.map(([, title]) => title), ...rows.map((row) => columns.map(([field]) => row[field]))];
  // Without the mark, Excel does not read UTF-8.
  return `\ufeff${lines.map((line) => `${line.map(csvCell).join(',')}\r\n`).join('')}`;
}
