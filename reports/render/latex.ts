import { oneLine } from '../../src/base/strings.js';
import { isSynthetic, uniqueNames } from '../blocks.js';
import { cellText, numericColumns } from '../format.js';
import type { Block, Cell, Report, Table } from '../report.js';

const SPELLED: Readonly<Record<string, string>> = {
  '\\': '\\textbackslash{}',
  '~': '\\textasciitilde{}',
  '^': '\\textasciicircum{}',
  '<': '\\textless{}',
  '>': '\\textgreater{}',
  '|': '\\textbar{}',
  // At the start of a row, these would be read as arguments of the line break before it.
  '[': '{[}',
  ']': '{]}',
  '*': '{*}',
  '≥': '$\\geq$',
  '≤': '$\\leq$',
  '≈': '$\\approx$',
  '−': '$-$',
  '→': '$\\rightarrow$',
  κ: '$\\kappa$',
  ρ: '$\\rho$',
  Δ: '$\\Delta$',
};

/** A column of text with a cell longer than this is set as a paragraph. */
const LONG_CELL = 45;
/** A float cannot pass the end of a page, so a longer table continues in another. */
const MOST_ROWS = 40;

function plain(text: string): string {
  return oneLine(text).replace(/[&%$#_{}\\~^<>|[\]*≥≤≈−→κρΔ]|-(?=-)/g, (sign) =>
    sign === '-' ? '-{}' : (SPELLED[sign] ?? `\\${sign}`),
  );
}

function cell(content: Cell | undefined): string {
  if (typeof content === 'string') return plain(content);
  const { text, interval, strong } = cellText(content);
  const number = (digits: string): string => plain(digits).replaceAll('-', '$-$').replaceAll('∞', '$\\infty$');
  const value = strong ? `\\textbf{${number(text)}}` : number(text);
  return interval ? `${value} {\\scriptsize ${number(interval)}}` : value;
}

function table(block: Table, caption: string, label: string): string {
  const alignments = numericColumns(block).map((numeric, column) => {
    if (numeric) return 'r';
    return block.rows.some((row) => cellText(row[column]).text.length > LONG_CELL) ? 'p{0.5\\linewidth}' : 'l';
  });
  return [
    '\\begin{table}[htbp]',
    '  \\centering\\small',
    `  \\caption{${plain(caption)}}`,
    `  \\label{tab:${label}}`,
    '  \\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%',
    `  \\begin{tabular}{${alignments.join('')}}`,
    '    \\toprule',
    `    ${block.columns.map(plain).join(' & ')} \\\\`,
    '    \\midrule',
    ...block.rows.map((row) => `    ${block.columns.map((_, column) => cell(row[column])).join(' & ')} \\\\`),
    '    \\bottomrule',
    '  \\end{tabular}}',
    '\\end{table}',
  ].join('\n');
}

/** The report's tables, to `\input` or to paste. Its verdict and notices are comments above them. */
export function renderLatex(report: Report): string {
  const labelFor = uniqueNames();
  const synthetic = isSynthetic(report) ? 'The data is synthetic.' : '';
  const tables = (blocks: readonly Block[], heading: string): string[] =>
    blocks.flatMap((block) => {
      if (block.kind === 'folded') return tables(block.blocks, block.summary);
      if (block.kind !== 'table') return [];
      const title = block.title ?? heading;
      const caption = [title.replace(/(?<![.?])$/, '.'), block.note, synthetic].filter(Boolean).join(' ');
      return Array.from({ length: Math.ceil(block.rows.length / MOST_ROWS) }, (_, part) => {
        const rows = block.rows.slice(part * MOST_ROWS, (part + 1) * MOST_ROWS);
        return table({ ...block, rows }, part > 0 ? `Continued. ${caption}` : caption, labelFor(title));
      });
    });
  const comments = [
    report.title,
    ...(report.subtitle ? [report.subtitle] : []),
    ...report.verdict,
    ...report.notices,
    'Needs \\usepackage{booktabs,graphicx}.',
  ].map((line) => `% ${oneLine(line)}`);
  const body = report.sections.flatMap((section) => tables(section.blocks, section.title));
  return `${[comments.join('\n'), ...body].join('\n\n')}\n`;
}
