import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readChoice } from '../../suites/persona-feedback/choice.js';
import { memoriesOf, profileOf } from '../../suites/persona-feedback/memories.js';
import { longerCredit } from '../../suites/persona-feedback/pairs.js';
import { readPairs } from '../../suites/persona-feedback/read.js';
import { folderOf } from './support.js';

const row = (user_id: unknown, more = {}) => ({
  user_id,
  question: 'Tea?',
  chosen: 'Green.',
  reject: 'Any kind.',
  ...more,
});
const summary = async (path: string) => {
  const { pairs, personas } = await readPairs(path);
  return pairs.map(({ kind, tier, persona }) => [kind, tier, personas.get(persona)]);
};

test('reads the layout with a file for each persona, whole or one file at a time', async () => {
  const folder = folderOf({
    'general_mid.jsonl': [row('Liu Wei_x')],
    'specific_hard.jsonl': [row('Zoë')],
    'persona_all/Liu Wei_x.json': { Name: 'Liu' },
    [`persona_all/${'Zoë'.normalize('NFD')}.json`]: { Name: 'Zoë' },
  });
  const expected = [
    ['general', 'medium', { Name: 'Liu' }],
    ['specific', 'hard', { Name: 'Zoë' }],
  ];
  expect(await summary(folder)).toEqual(expected);
  expect(await summary(join(folder, 'general_mid.jsonl'))).toEqual(expected.slice(0, 1));
});

test.each(['spedific', 'specific'])(
  'reads the published layout with data/%s, where an id is a line number',
  async (name) => {
    const folder = folderOf({
      'data/general/easy.jsonl': [row(2)],
      [`data/${name}/medium.jsonl`]: [row('1')],
      'persona/all_personas.jsonl': [{ Name: 'First' }, { Name: 'Second' }],
    });
    const expected = [
      ['general', 'easy', { Name: 'Second' }],
      ['specific', 'medium', { Name: 'First' }],
    ];
    expect(await summary(folder)).toEqual(expected);
    expect(await summary(join(folder, 'data'))).toEqual(expected);
  },
);

test('reads a plain file alike as JSON Lines, a JSON list and CSV', async () => {
  const plain = {
    Persona: 'Likes tea.',
    question: 'Tea?',
    chosen: 'Green.',
    rejected: 'Any kind.',
    tier: 'Mid',
    kind: null,
  };
  const folder = folderOf({
    'a.jsonl': `\uFEFF${JSON.stringify(plain)}\r\n\r\n`,
    'b.json': JSON.stringify([plain], null, 2),
    'c.csv': 'persona;question;chosen;rejected;tier\nLikes tea.;Tea?;Green.;Any kind.;mid\n',
  });
  for (const name of ['a.jsonl', 'b.json', 'c.csv'])
    expect(await summary(join(folder, name))).toEqual([[undefined, 'medium', 'Likes tea.']]);
});

test('reads a persona that a CSV cell holds as JSON', async () => {
  const folder = folderOf({ 'a.csv': 'persona,question,chosen,reject\n"{""Age"": 30}",Tea?,Green.,Any kind.\n' });
  expect(await summary(join(folder, 'a.csv'))).toEqual([[undefined, undefined, { Age: 30 }]]);
});

test.each([
  ['a missing persona', JSON.stringify(row('../nobody')), /line 2: the persona "..\/nobody" is missing/],
  ['no persona', JSON.stringify(row(undefined)), /line 2 names no persona/],
  ['an empty answer', JSON.stringify(row('ann', { reject: ' ' })), /line 2, at reject: the text is empty/],
  ['a broken line', '{"user_id": "ann", ', /line 2 is not valid JSON/],
  ['an unknown tier', JSON.stringify(row('ann', { tier: 'brutal' })), /line 2, at tier/],
  ['two personas for one id', JSON.stringify(row('ann', { persona: 'Other' })), /line 2: "ann" had another persona/],
  [
    'a persona nested too deep',
    JSON.stringify(row('bo', { persona: JSON.parse(`${'['.repeat(200)}1${']'.repeat(200)}`) })),
    /line 2.*200 levels/,
  ],
])('names %s by file and line, or leaves it out on request', async (_, line, message) => {
  const folder = folderOf({
    'general_easy.jsonl': `${JSON.stringify(row('ann'))}\n${line}\n`,
    'persona_all/ann.json': { Name: 'Ann' },
  });
  await expect(readPairs(folder)).rejects.toThrow(new RegExp(`general_easy.jsonl, ${message.source}`));
  const notices: string[] = [];
  const { pairs } = await readPairs(folder, { skipBad: true, onNotice: (notice) => notices.push(notice) });
  expect([pairs.length, notices]).toEqual([1, [expect.stringContaining('1 bad row')]]);
});

test('measures length in code points, and gives a tie half', () => {
  expect(['😀😀', '😀😀😀', '😀😀😀😀'].map((chosen) => longerCredit({ chosen, rejected: 'abc' }))).toEqual([
    0, 0.5, 1,
  ]);
});

test('turns a persona of any shape into a profile and into separate memories', () => {
  const persona = { Age: 30, Local_Life: { Food: '爱吃辣。不喝酒。', Sport: ['Runs', 'Swims'] }, Empty: null };
  expect(profileOf(persona)).toBe('Age: 30\nLocal Life / Food: 爱吃辣。不喝酒。\nLocal Life / Sport: Runs; Swims');
  expect(memoriesOf(persona)).toEqual([
    'Age: 30',
    'Local Life / Food: 爱吃辣。',
    'Local Life / Food: 不喝酒。',
    'Local Life / Sport: Runs',
    'Local Life / Sport: Swims',
  ]);
});

test.each([
  [
    'first',
    ['{"choice": "A"}', 'a', '**A**', '[[A]]', 'Answer A is better.', '我选A', 'A. It fits her diet, unlike B.'],
  ],
  [
    'second',
    [
      '```json\n{"choice":"b"}\n```',
      'B.',
      'A is long. Final answer: B',
      '回答B更适合这个人。',
      'The better answer is B, as A ignores it.',
    ],
  ],
  [
    undefined,
    [
      'Not sure',
      'A or B',
      'A, B',
      'A good answer would help.',
      'Both',
      '{"choice": "C"}',
      '{"choice": ["A","B"]}',
      '不选A',
      '我不会选择A。',
      'Answer A, while detailed, ignores her diet.',
      'A is better written, but B suits her.',
      '回答A，虽然详细，却不合适。',
      'Choice: A\nChoice: B',
    ],
  ],
])('reads the verdict %s', (choice, replies) => {
  expect(replies.map((reply) => [reply, readChoice(reply)])).toEqual(replies.map((reply) => [reply, choice]));
});

test('a built set of a later version is refused, and a version of the user’s own is not', async () => {
  const folderWith = (more: object) => folderOf({ 'pairs.jsonl': [row('a', { persona: 'Ann', version: 2, ...more })] });
  await expect(readPairs(folderWith({ labels: 'model' }))).rejects.toThrow('Upgrade omni-eval');
  expect((await readPairs(folderWith({}))).pairs).toHaveLength(1);
});
