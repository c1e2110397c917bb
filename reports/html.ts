import { createHash } from 'node:crypto';
import { VERSION } from '../src/base/paths.js';
import { uniqueNames } from './blocks.js';
import { cellText, MISSING, numericColumns } from './format.js';
import { library, pageModule, styleSheet } from './page-assets.js';
import type { Block, Cell, Report, Table } from './report.js';

function plain(text: string): string {
  return text.replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);
}

function inertJson(value: unknown): string {
  return `<script type="application/json">${JSON.stringify(value).replaceAll('<', '\\u003c')}</script>`;
}

function cell(content: Cell | undefined, numeric: boolean): string {
  const { text, interval, strong } = cellText(content);
  if (typeof content === 'string') {
    const look = numeric ? 'number' : text.length > 28 ? 'long' : 'short';
    return `<td class="${look}">${plain(text)}</td>`;
  }
  const value = `${strong ? `<strong>${text}</strong>` : text}${interval && ` <small>${interval}</small>`}`;
  return `<td class="${numeric ? 'number' : 'short'}${text === MISSING ? ' missing' : ''}">${value.replaceAll('-', '−')}</td>`;
}

function table(block: Table, heading: string): string {
  const numeric = numericColumns(block);
  const heads = block.columns.map((name, column) =>
    name ? `<th scope="col"${numeric[column] ? ' class="number"' : ''}>${plain(name)}</th>` : '<td></td>',
  );
  const rows = block.rows.map((row) => `<tr>${numeric.map((is, column) => cell(row[column], is)).join('')}</tr>`);
  return `<figure>
${block.title ? `<h3>${plain(block.title)}</h3>` : ''}
<div class="scroll" tabindex="0" role="group" aria-label="${plain(block.title ?? heading)}">
<table><thead><tr>${heads.join('')}</tr></thead><tbody>${rows.join('\n')}</tbody></table>
</div>
${block.note ? `<figcaption>${plain(block.note)}</figcaption>` : ''}
</figure>`;
}

function blocksHtml(blocks: readonly Block[], heading: string, kinds: Set<Block['kind']>): string {
  const html = (block: Block): string => {
    kinds.add(block.kind);
    switch (block.kind) {
      case 'text':
        return `<p>${plain(block.text)}</p>`;
      case 'table':
        return table(block, heading);
      case 'chart':
        return `<figure><h3>${plain(block.title)}</h3>
<div class="chart" role="img" aria-label="${plain(block.caption)}">${inertJson(block.spec)}</div>
<figcaption>${plain(block.caption)}</figcaption></figure>`;
      case 'code':
        return `<pre><code>${plain(block.text)}</code></pre>`;
      case 'folded':
        return `<details><summary>${plain(block.summary)}</summary>${blocksHtml(block.blocks, block.summary, kinds)}</details>`;
      case 'explorer':
        return `<p>${plain(block.about)}</p><div class="explorer">${inertJson(block)}</div>`;
    }
  };
  return blocks.map(html).join('\n');
}

function scriptsFor(kinds: ReadonlySet<Block['kind']>): { code: string; module?: boolean }[] {
  const charts = (): { code: string; module?: boolean }[] => [
    { code: library('vega') },
    { code: library('vega-lite') },
    { code: pageModule('theme', 'view', 'draw'), module: true },
  ];
  return [
    ...(kinds.has('chart') ? charts() : []),
    ...(kinds.has('explorer') ? [{ code: pageModule('explore'), module: true }] : []),
  ];
}

/**
 * One page that needs nothing outside it. Its charts are drawn when it is opened: that costs the writer nothing, and
 * lets them fit the reader's screen.
 */
export function renderHtml(report: Report): string {
  const kinds = new Set<Block['kind']>();
  const idFor = uniqueNames();
  const sections = report.sections.map(({ title, blocks }) => {
    const id = `on-${idFor(title)}`;
    return {
      link: `<a href="#${id}">${plain(title)}</a>`,
      html: `<section id="${id}"><h2>${plain(title)}</h2>\n${blocksHtml(blocks, title, kinds)}</section>`,
    };
  });
  const scripts = scriptsFor(kinds);
  const hashes = scripts.map(({ code }) => `'sha256-${createHash('sha256').update(code).digest('base64')}'`);
  // Only these scripts may run, and nothing may be fetched. Vega compiles its expressions, so it needs eval.
  const policy = `default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src 'unsafe-eval' ${hashes.join(' ')}`;
  const each = (tag: string, texts: readonly string[]): string =>
    texts.map((text) => `<${tag}>${plain(text)}</${tag}>`).join('\n');
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<link rel="icon" href="data:,">
<title>${plain(report.title)}</title>
<style>${styleSheet()}</style>
</head>
<body>
<header>
<h1>${plain(report.title)}</h1>
${report.subtitle ? `<p class="subtitle">${plain(report.subtitle)}</p>` : ''}
<div class="verdict">${each('p', report.verdict)}</div>
${report.notices.length > 0 ? `<ul class="notices">${each('li', report.notices)}</ul>` : ''}
</header>
${sections.length > 2 ? `<nav aria-label="Sections"><div>${sections.map(({ link }) => link).join('\n')}</div></nav>` : ''}
<main>
${scripts.length > 0 ? '<noscript><p>Charts and filters need JavaScript. The tables do not.</p></noscript>' : ''}
${sections.map(({ html }) => html).join('\n')}
</main>
<footer>Made by omni-eval ${VERSION}. This file works offline and sends nothing anywhere.</footer>
${scripts.map(({ code, module }) => `<script${module ? ' type="module"' : ''}>${code}</script>`).join('\n')}
</body>
</html>
`;
}
