import type { Block, Folded, Report, Section, Table } from './report.js';

function kept(blocks: readonly Block[], keep: (block: Block) => boolean): Block[] {
  return blocks.filter(keep).flatMap((block): Block[] => {
    if (block.kind !== 'folded') return [block];
    const inner = kept(block.blocks, keep);
    return inner.length > 0 ? [{ ...block, blocks: inner }] : [];
  });
}

/** The report with only some of its blocks. A section or a fold that is left empty goes too. */
export function keepBlocks(report: Report, keep: (block: Block) => boolean): Report {
  const sections = report.sections.map((section) => ({ ...section, blocks: kept(section.blocks, keep) }));
  return { ...report, sections: sections.filter((section) => section.blocks.length > 0) };
}

/** The report with none of its users' text or ids, for sharing. */
export function withoutText(report: Report): Report {
  return keepBlocks(report, (block) => !block.private && block.kind !== 'explorer');
}

/** Gives each name it is asked for as one that is safe in a path or a link, and that it has not given before. */
export function uniqueNames(longest = 80): (name: string) => string {
  const taken = new Set<string>();
  return (name) => {
    const stem = (name.toLowerCase().match(/[a-z0-9]+/g) ?? ['part']).join('-').slice(0, longest);
    let unique = stem;
    for (let count = 2; taken.has(unique); count++) unique = `${stem}-${count}`;
    taken.add(unique);
    return unique;
  };
}

export const SYNTHETIC_NOTICE = 'The data is synthetic: these figures say nothing about real people.';

/** Each section folded under its title, to stand inside another. */
export function folds(sections: readonly Section[]): Folded[] {
  return sections.map(({ title, ...section }) => ({ kind: 'folded', summary: title, ...section }));
}

/** How to repeat a suite's run. A command can hold a path, and a warning a program's own words, so those are private. */
export function reproduceSection(
  { command, warnings }: { command: string; warnings: readonly string[] },
  settings: Pick<Table, 'rows' | 'private'>,
): Section {
  const hidden = { private: true, detail: true };
  const blocks: Block[] = [
    ...(command ? [{ kind: 'code', text: command, ...hidden } as const] : []),
    { kind: 'table', columns: ['Setting', 'Value'], ...settings, detail: true },
    ...warnings.map((text): Block => ({ kind: 'text', text: `Warning: ${text}`, ...hidden })),
  ];
  return { title: 'Reproduce', blocks };
}
