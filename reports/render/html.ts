import { createHash } from 'node:crypto';
import { VERSION } from '../../src/base/paths.js';
import { uniqueNames } from '../blocks.js';
import { cardIn } from '../card.js';
import { type Exhibit, figuresOf } from '../exhibits.js';
import type { Block, Report } from '../report.js';
import { cardHtml } from './html-card.js';
import { leadsIn, withLeads } from './html-leads.js';
import { inertJson, packedJson, plain, prose, tableHtml } from './html-parts.js';
import { EXPLORER_MODULES, library, pageModule, styleSheet } from './page-assets.js';

interface Page {
  /** The kinds of block met so far, which decide its scripts. */
  kinds: Set<Block['kind']>;
  figures: readonly Exhibit[];
}

/** A saved chart has the name and the remark that `--figures` would give it. */
function savedAs({ name = 'chart', remark }: Partial<Exhibit> = {}): string {
  return `data-file="${plain(name)}"${remark ? ` data-remark="${plain(remark)}"` : ''}`;
}

export function blocksHtml(blocks: readonly Block[], heading: string, page: Page): string {
  const html = (block: Block, index: number): string => {
    const before = blocks[index - 1];
    page.kinds.add(block.kind);
    switch (block.kind) {
      case 'text':
        return `<p>${block.private ? plain(block.text) : prose(block.text)}</p>`;
      case 'table':
        return tableHtml(block, heading, before?.kind === 'chart' && before.title === block.title);
      case 'chart':
        return `<figure><h3>${plain(block.title)}</h3>
<div class="chart" ${savedAs(page.figures.find((each) => each.block === block))} role="img" aria-label="${plain(block.caption)}">${inertJson(block.spec)}</div>
<figcaption>${prose(block.caption)}</figcaption></figure>`;
      case 'code':
        return `<pre><code>${plain(block.text)}</code></pre>`;
      case 'folded':
        return `<details><summary>${plain(block.summary)}</summary>${blocksHtml(block.blocks, block.summary, page)}</details>`;
      case 'explorer':
        return `<p>${plain(block.about)}</p><div class="explorer">${[block, block.exchanges?.() ?? []].flat().map(packedJson).join('')}</div>`;
    }
  };
  return blocks.map(html).join('\n');
}

function scriptsFor(kinds: ReadonlySet<Block['kind']>): { code: string; module?: boolean }[] {
  const charts = (): { code: string; module?: boolean }[] => [
    { code: library('vega') },
    { code: library('vega-lite') },
    { code: pageModule('theme', 'wrap', 'view', 'csv', 'save', 'draw'), module: true },
  ];
  return [
    ...(kinds.has('table') ? [{ code: pageModule('fit-tables'), module: true }] : []),
    ...(kinds.has('chart') ? charts() : []),
    ...(kinds.has('explorer') ? [{ code: pageModule(...EXPLORER_MODULES, 'offline'), module: true }] : []),
  ];
}

/**
 * One page that needs nothing outside it. Its charts are drawn when it is opened: that costs the writer nothing, and
 * lets them fit the reader's screen.
 */
export function renderHtml(report: Report): string {
  const kinds = new Set<Block['kind']>();
  const page = { kinds, figures: figuresOf(report) };
  const idFor = uniqueNames();
  const { card, more, sections: others } = cardIn(report);
  const opening = withLeads(cardHtml(report, card, blocksHtml(more, 'Verdict', page)), leadsIn(report));
  const sections = others.map(({ title, blocks }) => {
    const id = `on-${idFor(title)}`;
    return {
      link: `<a href="#${id}">${plain(title)}</a>`,
      html: `<section id="${id}"><h2>${plain(title)}</h2>\n${blocksHtml(blocks, title, page)}</section>`,
    };
  });
  const scripts = scriptsFor(kinds);
  const hashes = scripts.map(({ code }) => `'sha256-${createHash('sha256').update(code).digest('base64')}'`);
  // Only these scripts may run, and nothing may be fetched. Vega compiles its expressions, so it needs eval.
  const policy = `default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src 'unsafe-eval' ${hashes.join(' ')}`;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<link rel="icon" href="data:,">
<title>${plain(report.title)}</title>
<style>${styleSheet('page', 'card', 'figures', 'cases')}</style>
</head>
<body>
<header>
<h1>${plain(report.title)}</h1>
${report.subtitle ? `<p class="subtitle">${plain(report.subtitle)}</p>` : ''}
${opening}
</header>
${sections.length > 2 ? `<nav aria-label="Sections"><div>${sections.map(({ link }) => link).join('\n')}</div></nav>` : ''}
<main>
${kinds.has('chart') || kinds.has('explorer') ? '<noscript><p>Charts and filters need JavaScript. The tables do not.</p></noscript>' : ''}
${sections.map(({ html }) => html).join('\n')}
</main>
<footer>Made by omni-eval ${VERSION}. This file works offline and sends nothing anywhere.</footer>
${scripts.map(({ code, module }) => `<script${module ? ' type="module"' : ''}>${code}</script>`).join('\n')}
</body>
</html>
`;
}
