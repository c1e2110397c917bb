import { oneLine } from '../../src/base/strings.js';
import { type Exhibit, exhibitsOf } from '../exhibits.js';
import { cellText, numericColumns } from '../format.js';
import type { Cell, Report, Table } from '../report.js';
import { FIT, needs, plain } from './latex-text.js';

/** A column of text with a cell longer than this is set as a paragraph. */
const LONG_CELL = 45;
/** A float cannot pass the end of a page, so a longer table continues in another. */
const MOST_LINES = 40;
/** With more columns of intervals than this, each goes under its figure, or the table would shrink past reading. */
const MOST_BESIDE = 3;

type Row = readonly Cell[];

const number = (digits: string): string => plain(digits).replaceAll('-', '$-$').replaceAll('$$', '');

function partsOf(content: Cell | undefined): { value: string; interval: string } {
  if (typeof content === 'string') return { value: plain(content), interval: '' };
  const { text, interval, strong } = cellText(content);
  return {
    value: strong ? `\\textbf{${number(text)}}` : number(text),
    interval: interval && `{\\scriptsize ${number(interval)}}`,
  };
}

function headingOf(row: Row, { columns }: Table): string | undefined {
  return columns.length > 1 && row.length === 1 && typeof row[0] === 'string' ? row[0] : undefined;
}

/** For each row, its lines. */
function bodyOf(block: Table): string[][] {
  const { columns, rows } = block;
  const isStacked =
    columns.filter((_, column) => rows.some((row) => cellText(row[column]).interval)).length > MOST_BESIDE;
  const line = (cells: readonly string[]): string => `${cells.join(' & ')} \\\\`;
  return rows.map((row, place) => {
    const heading = headingOf(row, block);
    if (heading !== undefined) {
      const rule = place > 0 && headingOf(rows[place - 1] ?? [], block) === undefined ? '\\midrule ' : '';
      return [`${rule}\\multicolumn{${columns.length}}{l}{\\emph{${plain(heading)}}} \\\\`];
    }
    const cells = columns.map((_, column) => partsOf(row[column]));
    if (!isStacked || cells.every(({ interval }) => !interval))
      return [line(cells.map(({ value, interval }) => `${value} ${interval}`.trim()))];
    return [`${line(cells.map(({ value }) => value))}[-2pt]`, line(cells.map(({ interval }) => interval))];
  });
}

function inPages(body: readonly string[][]): string[][] {
  const pages: string[][] = [];
  for (const lines of body) {
    const last = pages.at(-1);
    if (last && last.length + lines.length <= MOST_LINES) last.push(...lines);
    else pages.push([...lines]);
  }
  return pages;
}

/** `wide` spans both columns of a paper that has two. */
export function latexTable(block: Table, { name, caption }: Exhibit, wide = false): string {
  const rows = block.rows.filter((row) => headingOf(row, block) === undefined);
  const alignments = numericColumns(block).map((numeric, column) => {
    if (numeric) return 'r';
    if (rows.every((row) => cellText(row[column]).text.length <= LONG_CELL)) return 'l';
    return `p{${block.columns.length === 1 ? 0.95 : block.columns.length > 4 ? 0.3 : 0.5}\\linewidth}`;
  });
  const float = wide ? 'table*' : 'table';
  const tables = inPages(bodyOf(block)).map((lines, page) => [
    `\\begin{${float}}[htbp]`,
    '  \\centering\\small\\setlength{\\tabcolsep}{4pt}',
    `  \\caption{${page > 0 ? 'Continued. ' : ''}${plain(caption)}}`,
    `  \\label{tab:${name}${page > 0 ? `:${page + 1}` : ''}}`,
    `  ${FIT}`,
    `  \\begin{tabular}{${alignments.join('')}}`,
    '    \\toprule',
    `    ${block.columns.map(plain).join(' & ')} \\\\`,
    '    \\midrule',
    ...lines.map((line) => `    ${line}`),
    '    \\bottomrule',
    '  \\end{tabular}}',
    `\\end{${float}}`,
  ]);
  return tables.map((lines) => lines.join('\n')).join('\n\n');
}

/** `picture` is the chart, in PGF. */
export function latexFigure(picture: string, { name, caption }: Exhibit): string {
  return [
    needs('graphicx,pgf'),
    '\\begin{figure*}[htbp]',
    '  \\centering',
    `  ${FIT}`,
    '  \\resizebox{!}{\\ifdim\\height>0.8\\textheight 0.8\\textheight\\else\\height\\fi}{%',
    `${picture}}}`,
    `  \\caption{${plain(caption)}}`,
    `  \\label{fig:${name}}`,
    '\\end{figure*}\n',
  ].join('\n');
}

/** The report's tables, to `\input` or to paste. Its verdict and notices are comments above them. */
export function renderLatex(report: Report): string {
  const comments = [report.title, ...(report.subtitle ? [report.subtitle] : []), ...report.verdict, ...report.notices];
  const head = [...comments.map((line) => `% ${oneLine(line)}`), needs('booktabs,graphicx')].join('\n');
  const tables = exhibitsOf(report).map((each) => (each.block.kind === 'table' ? latexTable(each.block, each) : ''));
  return `${[head, ...tables.filter(Boolean)].join('\n\n')}\n`;
}
