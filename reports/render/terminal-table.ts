import { at, sumBy } from '../../src/base/collections.js';
import { oneLine, shorten } from '../../src/base/strings.js';
import { type CellText, cellText, numericColumns } from '../format.js';
import type { Table } from '../report.js';
import { type Pen, padded, widthOf, wrapped } from './terminal-text.js';

const GAP = '  ';
const LONGEST_CELL = 600;
/** A column of text is not squeezed below this. */
const NARROWEST_TEXT = 22;

interface Column {
  head: string;
  cells: CellText[];
  numeric: boolean;
  /** The widths of its widest value and its widest interval. */
  text: number;
  interval: number;
  /** Each interval stands under its value, to save room. */
  stacked: boolean;
  width: number;
}

const widest = (texts: readonly string[]): number => texts.reduce((most, text) => Math.max(most, widthOf(text)), 0);
const total = (columns: readonly Column[]): number => sumBy(columns, ({ width }) => width + GAP.length) - GAP.length;

function columnsOf(table: Table): Column[] {
  const numeric = numericColumns(table);
  return table.columns.map((title, index) => {
    const head = oneLine(title);
    const cells = table.rows
      .map((row) => cellText(row[index]))
      .map((cell) => ({ ...cell, text: shorten(oneLine(cell.text), LONGEST_CELL) }));
    const text = widest(cells.map((cell) => cell.text));
    const interval = widest(cells.map((cell) => cell.interval));
    const width = Math.max(widthOf(head), text + (interval && interval + 1));
    return { head, cells, numeric: at(numeric, index), text, interval, stacked: false, width };
  });
}

/** Takes room from headings first, then from long text, then by stacking intervals, until the columns fit. */
function squeezed(natural: readonly Column[], room: number): Column[] {
  const columns = natural.map((column) => ({ ...column }));
  const word = (column: Column): number => Math.min(NARROWEST_TEXT, widest(column.head.split(' ')));
  const narrow = (content: (column: Column) => number): void => {
    while (total(columns) > room) {
      const loose = columns.filter((column) => column.width > Math.max(word(column), content(column)));
      if (loose.length === 0) return;
      loose.reduce((a, b) => (b.width > a.width ? b : a)).width--;
    }
  };
  const whole = ({ text, interval }: Column): number => text + (interval && interval + 1);
  narrow(whole);
  narrow((column) => (column.interval ? whole(column) : Math.min(column.text, 2 * NARROWEST_TEXT)));
  if (total(columns) > room) {
    for (const column of columns.filter(({ interval }) => interval > 0)) {
      column.stacked = true;
      column.width = Math.max(word(column), column.text, column.interval);
    }
  }
  narrow((column) => (column.interval ? column.width : Math.min(column.text, NARROWEST_TEXT)));
  return columns;
}

/** A table that is still too wide continues below, with the columns that name its rows repeated. */
function parts(columns: readonly Column[], room: number): Column[][] {
  const names = columns.slice(0, columns[0]?.numeric && columns[1]?.numeric === false ? 2 : 1);
  const groups = [[...names]];
  for (const column of columns.slice(names.length)) {
    const group = at(groups, groups.length - 1);
    if (group.length === names.length || total(squeezed([...group, column], room)) <= room) group.push(column);
    else groups.push([...names, column]);
  }
  return groups.map((group) => squeezed(group, room));
}

function cellLines(column: Column, { text, interval, strong }: CellText, pen: Pen): string[] {
  const ink = strong ? pen.bold : String;
  const side = column.numeric ? 'right' : 'left';
  if (column.interval && !column.stacked) {
    const value = padded(text, column.width - column.interval - 1, 'right');
    return [`${ink(value)} ${pen.faint(padded(interval, column.interval))}`];
  }
  const lines = wrapped(text, column.width).map((line) => ink(padded(line, column.width, side)));
  return interval ? [...lines, pen.faint(padded(interval, column.width, side))] : lines;
}

function sideBySide(columns: readonly Column[], cells: readonly string[][], foot = false): string[] {
  const height = Math.max(...cells.map((lines) => lines.length));
  return Array.from({ length: height }, (_, line) =>
    cells
      .map((lines, index) => lines[foot ? line - height + lines.length : line] ?? ' '.repeat(at(columns, index).width))
      .join(GAP)
      .trimEnd(),
  );
}

export function tableLines(table: Table, pen: Pen): string[] {
  if (table.columns.length === 0) return [];
  return parts(columnsOf(table), pen.width).flatMap((columns, part) => {
    const heads = columns.map(({ head, width, numeric }) =>
      wrapped(head, width).map((line) => padded(line, width, numeric ? 'right' : 'left')),
    );
    const rule = pen.faint(columns.map(({ width }) => '─'.repeat(width)).join(GAP));
    const rows = table.rows.flatMap((_, row) =>
      sideBySide(
        columns,
        columns.map((column) => cellLines(column, at(column.cells, row), pen)),
      ),
    );
    return [...(part > 0 ? [''] : []), ...sideBySide(columns, heads, true), rule, ...rows];
  });
}
