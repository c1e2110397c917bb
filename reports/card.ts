import type { Block, CardLine, Report, Section, Table } from './report.js';

/** The card, as a report's first section. `more` follows its lines. */
export function cardSection(
  lines: readonly CardLine[],
  {
    more = [],
    ...rest
  }: Partial<Pick<Table, 'note' | 'detail' | 'columns' | 'rows'>> & { more?: readonly Block[] } = {},
): Section {
  const rows = lines.map(({ finding, why }) => [finding, why]);
  return { title: 'Verdict', blocks: [{ kind: 'table', columns: ['Finding', 'Why'], rows, lines, ...rest }, ...more] };
}

/** The report's card, if it opens with one, and its other sections. */
export function cardIn({ sections }: Report): { card?: Table; more: readonly Block[]; sections: readonly Section[] } {
  const [card, ...more] = sections[0]?.blocks ?? [];
  return card?.kind === 'table' && card.lines ? { card, more, sections: sections.slice(1) } : { more: [], sections };
}
