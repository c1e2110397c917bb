import { oneLine } from '../../src/base/strings.js';
import { printedCases } from '../cases/printed.js';
import { cellText, numericColumns } from '../format.js';
import type { Block, Cell, Chart, Report, Table } from '../report.js';

/** Text that Markdown shows as it is: no tag, link, image, emphasis, formula, heading or list can come of it. */
function plain(text: string): string {
  return oneLine(text)
    .trim()
    .replace(/[\\`*[\]<>|~$&]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|:(?=\/\/)|(?<=www)\.|^[#+=-]/giu, '\\$&')
    .replace(/^(\d+)([.)])(?= |$)/, '$1\\$2');
}

function cell(content: Cell | undefined): string {
  if (typeof content === 'string') return plain(content);
  const { text, interval, strong } = cellText(content);
  return `${strong ? `**${text}**` : text} ${interval}`.trim().replaceAll('$', '\\$');
}

function table(block: Table): string[] {
  const line = (cells: readonly string[]): string => `| ${cells.join(' | ')} |`;
  const lines = [
    line(block.columns.map(plain)),
    line(numericColumns(block).map((numeric) => (numeric ? '---:' : '---'))),
    ...block.rows.map((row) => line(block.columns.map((_, column) => cell(row[column])))),
  ];
  return [block.title ? `**${plain(block.title)}**` : '', lines.join('\n'), plain(block.note ?? '')];
}

function paragraphs(block: Block, figures: ReadonlyMap<Chart, string>): string[] {
  switch (block.kind) {
    case 'text':
      return [plain(block.text)];
    case 'table':
      return table(block);
    case 'chart': {
      const file = figures.get(block);
      if (!file) return [];
      const link = file.split('/').map(encodeURIComponent).join('/');
      return [
        `![${plain(block.title)}](<${link}>)`,
        `**${plain(block.title.replace(/(?<![.?])$/, '.'))}** ${plain(block.caption)}`,
      ];
    }
    case 'code': {
      const fence = `${(block.text.match(/`+/g) ?? []).reduce((a, b) => (b.length > a.length ? b : a), '``')}\``;
      return [`${fence}text\n${block.text.split('\n').map(oneLine).join('\n')}\n${fence}`];
    }
    case 'folded':
      return [`### ${plain(block.summary)}`, ...block.blocks.flatMap((inner) => paragraphs(inner, figures))];
    case 'explorer':
      return printedCases(block).flatMap((inner) => paragraphs(inner, figures));
  }
}

/** `figures` gives the path of each chart's SVG file, from the Markdown file. */
export function renderMarkdown(report: Report, figures: ReadonlyMap<Chart, string>): string {
  const parts = [
    `# ${plain(report.title)}`,
    plain(report.subtitle ?? ''),
    report.verdict.map(plain).join(' '),
    ...report.notices.map((notice) => `> ${plain(notice)}`),
    ...report.sections.flatMap(({ title, blocks }) => {
      const body = blocks.flatMap((block) => paragraphs(block, figures));
      return body.length > 0 ? [`## ${plain(title)}`, ...body] : [];
    }),
  ];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}
