// The viewer's pages. Each is a frame whose parts the page fetches, and fetches again while it is open.
import { VERSION } from '../../src/base/paths.js';
import { cardIn } from '../card.js';
import type { Lead } from '../cases/types.js';
import { blocksHtml } from '../render/html.js';
import { cardHtml } from '../render/html-card.js';
import { withLeads } from '../render/html-leads.js';
import { plain, prose } from '../render/html-parts.js';
import { EXPLORER_MODULES, pageModule, styleSheet } from '../render/page-assets.js';
import type { Report } from '../report.js';
import { type Standing, standingHtml } from './standing.js';

/** A run in the list. One that cannot be read has a `problem`. */
export interface Listed {
  name: string;
  standing?: Standing;
  summary?: Report;
  problem?: string;
}

export const viewerScript = (): string => pageModule(...EXPLORER_MODULES, 'served');
export const viewerStyles = (): string => styleSheet('page', 'card', 'cases', 'viewer');

const addressOf = (page: string, name: string): string => plain(`/${page}?${new URLSearchParams({ name })}`);

function frame(title: string, body: string): string {
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>${plain(title)} · omni view</title>
<link rel="stylesheet" href="/viewer.css">
<script type="module" src="/viewer.js"></script>
</head>
<body>
<p role="alert"></p>
<noscript><p>The viewer needs JavaScript.</p></noscript>
<main>
${body}
</main>
<footer>omni-eval ${VERSION}. The viewer changes nothing, and answers only this machine.</footer>
</body>
</html>
`;
}

const LOADING = '<p class="status">Loading…</p>';

export function listPage(folder: string, runs: string): string {
  return frame(folder, `<h1>Runs</h1><p class="subtitle">${plain(folder)}</p>\n<div data-follows="runs">${runs}</div>`);
}

export function runPage(name: string): string {
  return frame(
    name,
    `<p class="ways"><a href="/">All runs</a> <a href="${addressOf('report', name)}">Full report</a></p>
<h1>${plain(name)}</h1>
<div data-follows="standing"></div>
<div data-follows="verdict">${LOADING}</div>
<section><h2>Cases</h2><p></p><div class="explorer"></div></section>`,
  );
}

const subtitleHtml = ({ title, subtitle }: Report): string =>
  `<p class="subtitle">${plain([title, subtitle].filter(Boolean).join(' · '))}</p>`;

export function runsHtml(runs: readonly Listed[]): string {
  if (runs.length === 0)
    return '<p>There are no runs here yet. One that starts in this folder will appear by itself.</p>';
  const items = runs.map(({ name, standing, summary, problem }) =>
    [
      `<h2><a href="${addressOf('run', name)}">${plain(name)}</a></h2>`,
      summary ? `${subtitleHtml(summary)}<p>${prose(summary.tally?.headline ?? summary.verdict[0] ?? '')}</p>` : '',
      standing ? standingHtml(standing) : '',
      problem ? `<p class="problem">${plain(problem)}</p>` : '',
    ].join(''),
  );
  return `<ul class="runs">${items.map((item) => `<li>${item}</li>`).join('\n')}</ul>`;
}

/** A run that is still going has no summary. */
export function verdictHtml(summary: Report | undefined, leads: readonly Lead[] = []): string {
  if (!summary) return '<p>It gets a verdict once it has ended.</p>';
  const { card, more } = cardIn(summary);
  const rest = blocksHtml(more, 'Verdict', { kinds: new Set(), figures: [] });
  return subtitleHtml(summary) + withLeads(cardHtml(summary, card, rest), leads);
}
