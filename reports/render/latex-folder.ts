// A file for each table and figure, and a document that shows them all.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { listFolder } from '../../src/base/files.js';
import { checkOwn, type FileKind, hasMark, writeOwn } from '../../src/base/own-files.js';
import { type Exhibit, exhibitsOf } from '../exhibits.js';
import type { Report } from '../report.js';
import { latexFigure, latexTable } from './latex.js';
import { needs } from './latex-text.js';
import { FIGURE, LATEX_PART } from './write.js';

export interface LatexFolder {
  /** The document that shows every table and figure, and the program that compiles it. */
  document: string;
  engine: 'pdflatex' | 'xelatex';
  exhibits: { kind: 'table' | 'figure'; file: string; label: string; caption: string }[];
  /** Tables and figures that an earlier command left there. */
  stale: string[];
}

const OPENING = '% The tables and figures of omni paper.';
const DOCUMENT: FileKind = { name: 'a paper’s document', mark: { test: (ends) => ends.startsWith(OPENING) } };
const FOLDERS = ['tables', 'figures'];

/** What pdfLaTeX sets with its default fonts. Anything else stops it. */
const BEYOND_PDFLATEX = /[^\n -~¡-ª¬-º¼-ÏÑ-Ýß-ïñ-ýÿ]/;
const CHINESE = /\p{Script=Han}/u;

const documentIn = (folder: string): string => join(folder, 'all.tex');

/** Call it before long work. */
export function checkLatexFolder(folder: string): void {
  checkOwn(documentIn(folder), DOCUMENT);
}

interface Part {
  exhibit: Exhibit;
  stem: string;
  latex: string;
  svg?: string;
}

async function partOf(exhibit: Exhibit): Promise<Part> {
  const { block, name, remark } = exhibit;
  if (block.kind === 'table')
    return {
      exhibit,
      stem: `tables/${name}`,
      latex: `${needs('booktabs,graphicx')}\n${latexTable(block, exhibit, true)}\n`,
    };
  const { svg, pgf } = await (await import('./svg.js')).renderFigure(block, remark);
  return { exhibit, stem: `figures/${name}`, latex: latexFigure(pgf, exhibit), svg };
}

function documentOf(parts: readonly Part[], engine: LatexFolder['engine']): string {
  return [
    `${OPENING} Compile it with: ${engine} all.tex`,
    '\\documentclass{article}',
    '\\usepackage[margin=1in]{geometry}',
    '\\usepackage{booktabs,graphicx,pgf}',
    ...(parts.some(({ latex }) => CHINESE.test(latex)) ? ['\\usepackage{xeCJK}'] : []),
    '\\setlength{\\belowcaptionskip}{6pt}',
    '\\begin{document}',
    // LaTeX holds only so many floats that wait for a page.
    ...parts.map(({ stem }, place) => `\\input{${stem}}${place % 6 === 5 ? '\\clearpage' : ''}`),
    '\\end{document}\n',
  ].join('\n');
}

export async function writeLatexFolder(reports: readonly Report[], folder: string): Promise<LatexFolder> {
  const parts: Part[] = [];
  for (const exhibit of reports.flatMap(exhibitsOf)) parts.push(await partOf(exhibit));
  const engine = parts.some(({ latex }) => BEYOND_PDFLATEX.test(latex)) ? 'xelatex' : 'pdflatex';
  const files = new Map<string, [string, FileKind]>();
  for (const { stem, latex, svg } of parts) {
    files.set(join(folder, `${stem}.tex`), [latex, LATEX_PART]);
    if (svg) files.set(join(folder, `${stem}.svg`), [svg, FIGURE]);
  }
  files.set(documentIn(folder), [documentOf(parts, engine), DOCUMENT]);
  // A refusal halfway would leave old numbers among new ones.
  for (const [file, [, kind]] of files) checkOwn(file, kind);
  for (const [file, [content, kind]] of files) writeOwn(file, content, kind);
  const stale = FOLDERS.map((inner) => join(folder, inner))
    .flatMap((inner) => (existsSync(inner) ? listFolder(inner).map((name) => join(inner, name)) : []))
    .filter((file) => !files.has(file) && (hasMark(file, LATEX_PART) || hasMark(file, FIGURE)));
  return {
    document: documentIn(folder),
    engine,
    exhibits: parts.map(({ exhibit: { block, name, caption }, stem }) => ({
      kind: block.kind === 'table' ? 'table' : 'figure',
      file: join(folder, `${stem}.tex`),
      label: `${block.kind === 'table' ? 'tab' : 'fig'}:${name}`,
      caption,
    })),
    stale,
  };
}
