import { basename, extname, join } from 'node:path';
import type { z } from 'zod';
import { InputError } from '../../src/base/errors.js';
import { Flag, optional } from '../../src/base/options.js';
import { checkOwn, type FileKind, jsonKind, REPORT_PAGE, writeOwn } from '../../src/base/own-files.js';
import { keepBlocks, withoutText } from '../blocks.js';
import { type Exhibit, figuresOf } from '../exhibits.js';
import type { Chart, Report } from '../report.js';
import { renderHtml } from './html.js';
import { latexFigure, renderLatex } from './latex.js';
import { renderMarkdown } from './markdown.js';

export const WriteOptions = optional({
  /** With false, all users' text and ids are left out, for sharing. */
  text: Flag,
});
export type WriteOptions = z.infer<typeof WriteOptions>;

type Writer = (report: Report, file: string) => string | Promise<string>;

/** A link definition, which Markdown does not show. */
const MARK = '\n[//]: # (omni-report)\n';

/** Markdown cannot hold a chart, so its figures go in a folder beside it. */
const markdown: Writer = async (report, file) => {
  const folder = `${file.slice(0, -extname(file).length)}-figures`;
  const figures = figuresOf(report);
  for (const figure of figures) await writeFigure(figure, folder, false);
  const links = figures.map(({ block, name }) => [block, `${basename(folder)}/${name}.svg`] as const);
  return renderMarkdown(report, new Map(links)) + MARK;
};

/** The report as it is stored and printed. */
export function reportJson(report: Report): Report & { format: 'omni-report'; version: 1 } {
  return { format: 'omni-report', version: 1, ...report };
}

const json: Writer = (report) => `${JSON.stringify(reportJson(report))}\n`;

export const FIGURE: FileKind = { name: 'a figure', mark: /^<svg xmlns=[^>]* version="1.1" class="marks" width=/ };
export const LATEX_PART: FileKind = {
  name: 'a table or a figure',
  mark: /^% Needs \\usepackage\{[a-z,]+\}\.\n\\begin/,
};
const HTML = { write: renderHtml, kind: REPORT_PAGE };
const MARKDOWN = { write: markdown, kind: { name: 'a report', mark: { test: (ends: string) => ends.endsWith(MARK) } } };

const FORMATS: Readonly<Record<string, { write: Writer; kind: FileKind }>> = {
  '.html': HTML,
  '.htm': HTML,
  '.md': MARKDOWN,
  '.markdown': MARKDOWN,
  '.tex': {
    write: renderLatex,
    kind: { name: 'a report', mark: /^(?:% .*\n)+% Needs \\usepackage\{booktabs,graphicx\}\.\n/ },
  },
  '.json': { write: json, kind: jsonKind('a report', 'omni-report') },
};

function formatOf(file: string): { write: Writer; kind: FileKind } {
  const format = FORMATS[extname(file).toLowerCase()];
  if (!format) throw new InputError(`${file} names no format of a report. End it with .html, .md, .tex or .json.`);
  return format;
}

/** Markdown from 0.1.0 has no mark. It is known by the title and the start of the line under it, as in the new report. */
function kindFor(file: string, report: Report): FileKind {
  const format = formatOf(file);
  if (format !== MARKDOWN) return format.kind;
  const [opening = MARK] = /^.*\n\n\S+/.exec(renderMarkdown({ ...report, sections: [] }, new Map())) ?? [];
  return { ...format.kind, mark: { test: (ends) => ends.endsWith(MARK) || ends.startsWith(opening) } };
}

/** Refuses a file of no known format, or one of the user's. Call it before long work whose report would then be lost. */
export function checkReportFile(file: string): void {
  const format = formatOf(file);
  checkOwn(file, format === MARKDOWN ? { ...format.kind, mark: /^# / } : format.kind);
}

function shown(report: Report, { text = true }: WriteOptions): Report {
  return text ? keepBlocks(report, () => true) : withoutText(report);
}

/** Writes HTML, Markdown, LaTeX tables or JSON, by the file's extension. */
export async function writeReport(report: Report, file: string, options: WriteOptions = {}): Promise<void> {
  const kept = shown(report, options);
  const kind = kindFor(file, kept);
  // Before any figure is written beside it.
  checkOwn(file, kind);
  writeOwn(file, await formatOf(file).write(kept, file), kind);
}

/** Writes a chart as SVG, and with `latex` as a figure to `\input` too. It gives the path of the SVG file. */
async function writeFigure(figure: Exhibit & { block: Chart }, folder: string, latex: boolean): Promise<string> {
  const { renderFigure } = await import('./svg.js');
  const { svg, pgf } = await renderFigure(figure.block, figure.remark);
  const stem = join(folder, figure.name);
  writeOwn(`${stem}.svg`, svg, FIGURE);
  if (latex) writeOwn(`${stem}.tex`, latexFigure(pgf, figure), LATEX_PART);
  return `${stem}.svg`;
}

/** Writes each chart as SVG, and as LaTeX under the same name. It gives the paths of the SVG files. */
export async function writeFigures(report: Report, folder: string, options: WriteOptions = {}): Promise<string[]> {
  const files: string[] = [];
  for (const figure of figuresOf(shown(report, options))) files.push(await writeFigure(figure, folder, true));
  return files;
}
