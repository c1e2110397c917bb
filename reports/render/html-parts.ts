import { gzipSync } from 'node:zlib';
import { at, sumBy } from '../../src/base/collections.js';
import { cellText, MISSING, numericColumns } from '../format.js';
import type { Cell, Table } from '../report.js';

/** A table of at most this many characters a row has room for intervals beside their values. */
const ROOMY_ROW = 112;
/** A longer text may wrap. */
const SHORT_TEXT = 28;

/** Longer JSON is worth compressing. */
const LONG_JSON = 1.5e6;

export function plain(text: string): string {
  return text.replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);
}

/** Our own sentences, with each flag kept in one piece. */
export function prose(text: string): string {
  return plain(text).replace(/(?<=^|[ (])--[a-z][a-z-]*/g, '<code>$&</code>');
}

function inert(json: string): string {
  return `<script type="application/json">${json.replaceAll('<', '\\u003c')}</script>`;
}

export function inertJson(value: unknown): string {
  return inert(JSON.stringify(value));
}

export function packed(json: string): string {
  return gzipSync(json, { level: 1 }).toString('base64');
}

export function packedJson(value: unknown): string {
  const json = JSON.stringify(value);
  return json.length > LONG_JSON ? `<script type="application/gzip">${packed(json)}</script>` : inert(json);
}

interface Column {
  numeric: boolean;
  /** In characters: its longest interval, and all that it needs. */
  interval: number;
  width: number;
}

function columnsOf(table: Table): Column[] {
  return numericColumns(table).map((numeric, column) => {
    const cells = table.rows.map((row) => cellText(row[column]));
    const longest = (field: 'text' | 'interval'): number =>
      cells.reduce((most, cell) => Math.max(most, cell[field].length), 0);
    const interval = longest('interval');
    return { numeric, interval, width: Math.max(at(table.columns, column).length, longest('text')) + interval + 3 };
  });
}

/** Where intervals stand beside values, each cell of the column keeps room for one, so that the values line up. */
function attributes({ interval }: Column, ...classes: readonly (string | false)[]): string {
  return ` class="${classes.filter(Boolean).join(' ')}"${interval ? ` style="--interval:${interval}"` : ''}`;
}

function cellHtml(content: Cell | undefined, column: Column): string {
  const { text, interval, strong } = cellText(content);
  const look = column.numeric ? 'number' : text.length > SHORT_TEXT ? 'long' : 'short';
  const figure = `${strong ? `<strong>${text}</strong>` : text}${interval && `<small> ${interval}</small>`}`;
  const html = typeof content === 'string' ? plain(text) : figure.replaceAll('-', '−');
  return `<td${attributes(column, look, text === MISSING && 'missing', !!interval && 'ranged')}>${html}</td>`;
}

/** With `untitled`, the chart just above has given the title already. */
export function tableHtml(table: Table, heading: string, untitled: boolean): string {
  const columns = columnsOf(table);
  const heads = columns.map((column, index) => {
    const name = at(table.columns, index);
    return name ? `<th scope="col"${attributes(column, column.numeric && 'number')}>${plain(name)}</th>` : '<td></td>';
  });
  const rows = table.rows.map(
    (row) => `<tr>${columns.map((column, index) => cellHtml(row[index], column)).join('')}</tr>`,
  );
  const roomy = sumBy(columns, ({ width }) => width) <= ROOMY_ROW;
  return `<figure>
${table.title && !untitled ? `<h3>${plain(table.title)}</h3>` : ''}
<div class="scroll" tabindex="0" role="group" aria-label="${plain(table.title ?? heading)}">
<table${roomy ? ' class="roomy"' : ''}><thead><tr>${heads.join('')}</tr></thead><tbody>${rows.join('\n')}</tbody></table>
</div>
${table.note ? `<figcaption>${prose(table.note)}</figcaption>` : ''}
</figure>`;
}
