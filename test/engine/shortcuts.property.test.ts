import fc from 'fast-check';
import Mustache from 'mustache';
import { expect, test } from 'vitest';
import { significant } from '../../src/base/significant.js';
import { keywordsOf } from '../../src/base/words.js';
import { clipped } from '../../src/text/compact.js';
import { loadTemplates } from '../../src/text/templates.js';

const holds = (property: fc.IProperty<any>) => fc.assert(property, { seed: 23, numRuns: 4000 });
const textOf = (...pieces: string[]) =>
  fc
    .array(fc.oneof(fc.constantFrom(...pieces), fc.string({ unit: 'binary-ascii', maxLength: 3 })), { maxLength: 30 })
    .map((parts) => parts.join(''));

test('ASCII text has the keywords that it would have beside a letter of another script', () => {
  const text = textOf(' ', 'The', 'it', "'s", "'LL", "'", '_', '…', 'Tea', 'twelveletter', 'thirteenletter', '42');
  holds(fc.property(text, (plain) => void expect([...keywordsOf(plain), 'é']).toEqual(keywordsOf(`${plain} é`))));
  expect(keywordsOf("It's the BAKER'S 2nd loaf…")).toEqual(["baker's", '2nd', 'loaf']);
});

test('a text is clipped alike, however much of it has to be tidied', () => {
  const text = textOf(' ', 'word ', 'longer-word', ', ', '中文', '👩‍👩‍👧', 'é');
  holds(
    fc.property(text, fc.constantFrom(30, 48, 120 / 7), (plain, width) => {
      expect(clipped(plain, width)).toBe(clipped(`\t${plain}`, width));
    }),
  );
});

test('a number is rounded as toPrecision rounds it', () => {
  const nearTies = fc
    .tuple(fc.integer({ min: -1e8, max: 1e8 }), fc.nat(12))
    .map(([whole, power]) => (5 * whole) / 10 ** power);
  holds(
    fc.property(fc.oneof(fc.double(), fc.maxSafeInteger(), nearTies), fc.constantFrom(2, 4, 6), (value, digits) => {
      expect(significant(value, digits)).toBe(Number(value.toPrecision(digits)) + 0);
    }),
  );
});

test('a template is filled as Mustache fills it', () => {
  const templates = loadTemplates('simulator', 'en');
  const part = fc.constantFrom('', 'a <b> {{c}}', 0, 7, true, false, undefined);
  const list = fc.array(fc.record({ label: part, value: part, mine: part, text: part }, { requiredKeys: [] }));
  const view = fc.record(
    { clock: part, text: part, label: part, idle: part, titles: fc.array(fc.string()), texts: list, turns: list },
    { requiredKeys: [] },
  );
  holds(
    fc.property(view, (values) => {
      const theirs = Mustache.render(templates.source('event-compact'), values, undefined, { escape: String });
      expect(templates.render('event-compact', values)).toBe(theirs.trim());
    }),
  );
});
