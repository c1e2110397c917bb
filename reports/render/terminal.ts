import { oneLine } from '../../src/base/strings.js';
import { keepBlocks } from '../blocks.js';
import { cellText, formatNumber } from '../format.js';
import type { Block, Chart, Report } from '../report.js';
import { tableLines } from './terminal-table.js';
import { type Pen, padded, penFor, widthOf, wrapped } from './terminal-text.js';

interface TerminalOptions {
  /** In columns. By default that of stdout, up to 120, or 100 where stdout is no terminal. */
  width?: number;
  /** By default, on where stdout is a terminal that shows colour. */
  color?: boolean;
}

function paragraph(text: string, pen: Pen): string[] {
  return wrapped(oneLine(text), Math.min(pen.width, 100));
}

/** Each figure as a point with its interval, on one scale. */
function sketchLines({ title, sketch = [] }: Chart, pen: Pen): string[] {
  const ends = sketch.flatMap(({ figure }) =>
    figure.value === null ? [] : [figure.value, ...(figure.interval ?? [])],
  );
  if (ends.length === 0) return [];
  const [low, high] = [Math.min(...ends), Math.max(...ends)];
  const rows = sketch.map(({ label, figure }) => ({ label: oneLine(label), figure, value: cellText(figure).text }));
  const labelWidth = Math.min(Math.floor(pen.width / 2), Math.max(...rows.map((row) => widthOf(row.label))));
  const valueWidth = Math.max(...rows.map((row) => row.value.length));
  const span = Math.max(10, Math.min(50, pen.width - labelWidth - valueWidth - 4));
  const place = (value: number): number => Math.round((high > low ? (value - low) / (high - low) : 0.5) * (span - 1));
  const lines = rows.flatMap(({ label, figure, value }) => {
    const track = Array<string>(span).fill(' ');
    if (figure.value !== null) {
      if (figure.interval) track.fill('─', place(figure.interval[0]), place(figure.interval[1]) + 1);
      track[place(figure.value)] = '●';
    }
    const [first = '', ...rest] = wrapped(label, labelWidth);
    const line = `${padded(first, labelWidth)}  ${padded(value, valueWidth, 'right')}  ${track.join('')}`.trimEnd();
    return [figure.strong ? pen.bold(line) : line, ...rest];
  });
  const [from = '', to = ''] = [low, high].map((end) => formatNumber(end, sketch[0]?.figure));
  const scale = `${' '.repeat(labelWidth + valueWidth + 4)}${from}${padded(to, span - from.length, 'right')}`;
  return [...paragraph(title, pen), ...lines, ...(high > low ? [pen.faint(scale)] : [])];
}

function blockLines(block: Block, pen: Pen): string[] {
  switch (block.kind) {
    case 'text':
      return paragraph(block.text, pen);
    case 'table':
      return [
        ...(block.title ? paragraph(block.title, pen) : []),
        ...tableLines(block, pen),
        ...(block.note ? paragraph(block.note, pen).map(pen.faint) : []),
      ];
    case 'chart':
      return sketchLines(block, pen);
    case 'code':
      // Not wrapped, so that a command can be copied.
      return block.text.split('\n').map((line) => `  ${oneLine(line)}`.trimEnd());
    default:
      return [];
  }
}

function showsInTerminal(block: Block): boolean {
  if (block.detail || block.kind === 'folded' || block.kind === 'explorer') return false;
  return block.kind !== 'chart' || !!block.sketch;
}

/** The report as text that ends in a newline. Details, folds and charts with no sketch are left to files. */
export function renderTerminal(report: Report, options: TerminalOptions = {}): string {
  const { stdout } = process;
  const width = options.width ?? Math.min(120, stdout.columns || 100);
  const pen = penFor(Math.max(40, width), options.color ?? (stdout.isTTY === true && stdout.hasColors()));
  const sections = keepBlocks(report, showsInTerminal).sections.flatMap(({ title, blocks }) => {
    const [first = [], ...rest] = blocks.map((block) => blockLines(block, pen));
    return [[...(title ? paragraph(title, pen).map(pen.bold) : []), ...first], ...rest];
  });
  const groups = [
    [...paragraph(report.title, pen).map(pen.bold), ...(report.subtitle ? paragraph(report.subtitle, pen) : [])],
    report.verdict.flatMap((sentence) => paragraph(sentence, pen)),
    report.notices.flatMap((notice) => paragraph(`Note: ${notice}`, pen).map(pen.warn)),
    ...sections,
  ];
  return `${groups
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n')}\n`;
}
