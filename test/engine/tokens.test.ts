import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { get_encoding } from 'tiktoken';
import { describe, expect, test } from 'vitest';
import { loadTokenizer } from '../../src/text/tokenizer.js';
import { TEST_DATA } from '../support/omni.js';

const PIECES = [
  ' ',
  '  ',
  '\n',
  '\r',
  '\t',
  '\u00a0',
  '\u0085',
  '\u3000',
  '\ufeff',
  "'s",
  "'LL",
  "'ſ",
  '/',
  '.',
  ':',
  '7',
  '2025',
  '²',
  'A',
  'Ab',
  'word',
  '_',
  '…',
  '×',
  ' "',
  '\u0001',
  'internationalisation',
  'é',
  '\u0301',
  '中文',
  '👩‍👩‍👧',
  '\ud800',
  '<|endoftext|>',
];

describe.each(['o200k_base', 'cl100k_base'] as const)("%s counts as tiktoken's own encoder does", async (name) => {
  const oracle = get_encoding(name);
  const { count } = await loadTokenizer(name);
  const exact = (text: string) => oracle.encode_ordinary(text).length;

  test('on any text', () => {
    const parts = fc.array(
      fc.oneof(
        fc.constantFrom(...PIECES),
        fc.string({ unit: 'binary-ascii', maxLength: 4 }),
        fc.string({
          unit: fc.integer({ min: 0xa0, max: 0x52f }).map((code) => String.fromCodePoint(code)),
          maxLength: 3,
        }),
      ),
      { maxLength: 25 },
    );
    fc.assert(
      fc.property(parts, (some) => count(some.join('')) === exact(some.join(''))),
      { seed: 5, numRuns: 6000 },
    );
  });

  test('on long clauses of Chinese, and on a text that outgrows the kept buffer', () => {
    const clause = fc.string({
      unit: fc.constantFrom(...'我们今天在村里的集市上看到新鲜便宜夏冬安静朋友哈龘，'),
      maxLength: 400,
      size: 'max',
    });
    fc.assert(
      fc.property(clause, (text) => count(text) === exact(text)),
      { seed: 6, numRuns: 200 },
    );
    const long = 'One more word, 12 times.\n'.repeat(2000);
    expect(count(long)).toBe(exact(long));
  });

  test('on a long run of like characters, a little high and never low', () => {
    for (const unit of ['a', 'A', ' ', '\n', '!', '哈', 'ab', '😀']) {
      const text = `so ${unit.repeat(3000)} there`;
      expect(count(text) - exact(text), unit).toSatisfy((excess: number) => excess >= 0 && excess < 50);
    }
  });

  test.skipIf(!TEST_DATA).each(['data/omnibehavior/demo.json', 'data/politeness/chinese.csv'])('on %s', (file) => {
    const text = readFileSync(join(TEST_DATA, file), 'utf8').slice(0, 150_000);
    expect(count(text)).toBe(exact(text));
  });
});
