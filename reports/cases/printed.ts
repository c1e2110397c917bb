// Cases for a format that cannot filter them.
import { withCommas } from '../../src/base/strings.js';
import { labelOf, tallyOf } from '../page/catalogue.js';
import { indented } from '../page/text.js';
import type { Block, Explorer } from '../report.js';
import type { Entry, Guide } from './types.js';

const MOST_PRINTED = 1000;

function blocksOf(guide: Guide, { scene, answers, turns = [] }: Entry): Block[] {
  const { headings = ['Question', 'Answer', 'Truth'], words: [hit, miss] = ['hit', 'miss'] } = guide;
  const results = { hit, miss, unanswered: 'unanswered', ungraded: 'not graded', open: '' };
  const named = (cells: readonly string[]): string[] => cells.filter((_, column) => headings[column] !== '');
  const rows = answers.map(([key, answer, truth, outcome]) =>
    named([labelOf(guide, key), answer, truth, results[outcome]]),
  );
  const lines = turns.flatMap(({ side, who, text, result, note }) => [
    `${who}: ${side === 'tool' ? indented(text) : text}`,
    ...(result === undefined ? [] : [`Result: ${indented(result)}`]),
    ...(note ? [`(${note})`] : []),
  ]);
  return [
    ...scene.map(([name, text]): Block => ({ kind: 'text', text: `${name}: ${text.replaceAll('\n', '; ')}` })),
    ...(rows.length > 0 ? [{ kind: 'table', columns: named([...headings, 'Result']), rows } as const] : []),
    ...(lines.length > 0 ? [{ kind: 'code', text: lines.join('\n') } as const] : []),
  ];
}

export function printedCases(explorer: Explorer): Block[] {
  if (!explorer.isPrinted) return [];
  const { about, entries } = explorer;
  const cut = entries.length > MOST_PRINTED ? ` These are the first ${withCommas(MOST_PRINTED)}.` : '';
  return [
    { kind: 'text', text: about + cut },
    ...entries.slice(0, MOST_PRINTED).map(
      (entry): Block => ({
        kind: 'folded',
        summary: [entry.title, ...tallyOf(entry).map(([text]) => text)].join(' · '),
        blocks: blocksOf(explorer, entry),
      }),
    ),
  ];
}
