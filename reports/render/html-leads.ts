import { escapeRegExp } from '../../src/base/strings.js';
import type { Lead } from '../cases/types.js';
import type { Report } from '../report.js';
import { plain } from './html-parts.js';

/** Those of the report's first explorer. A report for sharing has none. */
export function leadsIn({ sections }: Report): readonly Lead[] {
  return sections.flatMap(({ blocks }) => blocks).find((block) => block.kind === 'explorer')?.leads ?? [];
}

function linked(html: string, leads: readonly Lead[]): string {
  if (leads.length === 0) return html;
  const ids = new Map(leads.map(({ text, id }) => [plain(text), plain(encodeURIComponent(id))]));
  const told = new RegExp([...ids.keys()].map(escapeRegExp).join('|'), 'g');
  return html.replace(
    told,
    (text) => `<a class="to-cases" href="#fault=${ids.get(text)}" title="See the cases">${text}</a>`,
  );
}

/** Makes each fault that a card tells a link to the cases behind it. */
export function withLeads(card: string, leads: readonly Lead[]): string {
  const leadsFor = (line: string): Lead[] =>
    leads.filter(({ of }) => !of || line.includes(`<strong>${plain(of)}</strong>`));
  return card
    .split(/(?=<li )/)
    .map((line) => linked(line, leadsFor(line)))
    .join('');
}
