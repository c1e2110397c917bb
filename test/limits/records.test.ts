import { expect, it } from 'vitest';
import { z } from 'zod';
import { readRecords } from '../../src/base/records.js';
import { readWordList } from '../../src/curate/word-list.js';
import { lines, saved } from './damage.js';

const rows = [
  { id: 1, note: 'NaN\u2028# kept', more: [{ a: null }] },
  { id: 2, note: '', more: [] },
];
const read = (text: string) => readRecords(saved(text), z.unknown());

it.for([
  ['JSON Lines', `\n${lines(...rows)}\n`],
  ['a list', JSON.stringify(rows, null, 2)],
  ['objects over several lines', rows.map((row) => JSON.stringify(row, null, 2)).join('\n\n')],
  ['lines with remarks, in a fence', `\`\`\`jsonl\n// Exported\n${lines(...rows)}# End\n\`\`\`\n`],
  ['Python’s lines', lines(...rows).replace('null', '-Infinity')],
])('records are read from %s', ([, text = '']) => {
  expect(read(text)).toEqual(rows);
});

it('a torn line is named by its number', () => {
  expect(() => read(`// Exported\n{"id": 1,\n${lines(...rows)}`)).toThrow(/line 2 is not valid JSON/);
});

it('a list of words may come from a spreadsheet or a document, and several on a line are refused', () => {
  const isListed = readWordList(saved('scam,,\n,,\n- Buy followers\n"no, no";\n'));
  expect(['A scam.', 'buy followers', 'No, no!', 'no, scampi'].map(isListed)).toEqual([true, true, true, false]);
  expect(() => readWordList(saved('fraud\nscam, spam\n'))).toThrow(/line 2 may hold several words/);
});
