import { sumBy } from '../../src/base/collections.js';
import { counted, shellWord, shorten } from '../../src/base/strings.js';
import { leakWarnings } from '../../src/store/shown-leaks.js';
import type { Preview } from '../../src/store/tables/preview.js';
import type { ImportSummary, QuestionSummary } from '../../src/store/tables/summary.js';
import { isRate, kindOf } from '../../src/trace/taxonomy.js';
import { SYNTHETIC_NOTICE } from '../blocks.js';
import { percentOf } from '../format.js';
import type { Block, Cell, Report } from '../report.js';

const ROWS_SHOWN = 20;

const meanCell = (each: QuestionSummary): Cell => (isRate(each) ? percentOf(each.mean) : { value: each.mean });

function sceneBlocks({ scenarios, hidden }: ImportSummary): Block[] {
  const rows = scenarios.map(({ key, events, fields }) => {
    const shown = fields.map((field) => (field.role ? `${field.key} (${field.role})` : field.key));
    return [key, events, shown.join(', ') || 'nothing but the time'];
  });
  const note = hidden.length > 0 ? { note: `Kept, and never shown to a simulator: ${hidden.join(', ')}.` } : {};
  return [{ kind: 'table', columns: ['Scenario', 'Events', 'What a simulator sees'], rows, ...note }];
}

function skippedBlocks({ skipped, skippedRows }: ImportSummary): Block[] {
  const total = sumBy(Object.values(skipped), Number);
  if (total === 0) return [];
  const reasons: Block = { kind: 'table', columns: ['Reason', 'Rows'], rows: Object.entries(skipped) };
  if (skippedRows.length === 0) return [reasons];
  const lines = skippedRows
    .slice(0, ROWS_SHOWN)
    .map(({ place, reason, value }) => `${place}: ${reason}${value === undefined ? '' : ` ("${shorten(value, 40)}")`}`);
  if (total > lines.length)
    lines.push(`… and ${counted(total - lines.length, 'more row')}; --json lists up to 10,000.`);
  return [reasons, { kind: 'code', text: lines.join('\n'), private: true }];
}

export function previewReport({ source, rows, columns, command, missing }: Preview): Report {
  const table: Block = {
    kind: 'table',
    columns: ['Column', 'Holds', 'Suggested use', 'Examples'],
    rows: columns.map(({ name, holds, use, examples }) => [
      name,
      holds,
      use,
      examples.map((cell) => shorten(cell, 24)).join(' · '),
    ]),
    private: true,
  };
  const advice = [
    missing.length > 0 && 'Fill in the words in capitals.',
    missing.some((flag) => flag.startsWith('--flags')) &&
      'An outcome may also be named in --amounts, --texts or --action. With none, and an --item, it asks which item comes next.',
    'The uses are guesses. Add to --hide whatever else is known only after the user acts.',
  ];
  const next: Block[] = [{ kind: 'code', text: command }];
  const size =
    rows === null
      ? 'OmniBehavior JSON, which needs no flags for columns'
      : `${counted(rows, 'row')} and ${counted(columns.length, 'column')}`;
  return {
    title: source,
    verdict: [`${size}. Nothing was imported.`],
    notices: [],
    sections:
      rows === null
        ? [{ title: 'To import it', blocks: next }]
        : [
            { title: 'Columns', blocks: [table] },
            { title: 'To import it', blocks: [...next, { kind: 'text', text: advice.filter(Boolean).join(' ') }] },
          ],
  };
}

export function importReport(summary: ImportSummary): Report {
  const { users, events, from, to, questions, folder } = summary;
  const moment = (time: string): string => time.slice(0, 16).replace('T', ' ');
  const constant = questions.filter(({ kind, mean }) => isRate({ kind }) && (mean === 0 || mean === 1));
  const shown = summary.leaks.filter((leak) => leak.shown).map(({ column, question }) => ({ field: column, question }));
  const asked: Block = {
    kind: 'table',
    columns: ['Question', 'Scenario', 'Kind', 'Known', 'Rate or mean'],
    rows: questions.map((each) => [each.key, each.scenario, kindOf(each).label, each.known, meanCell(each)]),
    ...(constant.length > 0 && { note: `Always the same answer: ${constant.map(({ key }) => key).join(', ')}.` }),
  };
  const sections = [
    { title: 'Scenes', blocks: sceneBlocks(summary) },
    { title: 'Questions', blocks: [asked] },
    { title: 'Left out', blocks: skippedBlocks(summary) },
    { title: 'Next', blocks: [{ kind: 'code', text: `omni eval ${shellWord(folder)}` } as const] },
  ];
  return {
    title: `Imported ${summary.name}`,
    verdict: [`${counted(users, 'user')} and ${counted(events, 'event')}, from ${moment(from)} to ${moment(to)} UTC.`],
    notices: [...(summary.synthetic ? [SYNTHETIC_NOTICE] : []), ...leakWarnings({ leaks: shown })],
    sections: sections.filter(({ blocks }) => blocks.length > 0),
  };
}
