import fc from 'fast-check';
import { expect, it } from 'vitest';
import { jsonIn } from '../../src/models/json-reply.js';

it.each([
  ['{"a": 1}', { a: 1 }],
  ['```json\n{"a": "```"}\n```', { a: '```' }],
  ['Marks run over [0, 10] :-[ so {here}: {"a": "}"} Done.', { a: '}' }],
  ['{"a": 1, "b": 2} or, again, {"b": 2, "a": 1}', { a: 1, b: 2 }],
  ['The list is [1, 2].', [1, 2]],
  ['{"a": 1} or perhaps {"a": 2}', undefined],
  ['{"scores": {"a": 1}, "reas', undefined],
  ['No JSON here.', undefined],
  ['', undefined],
])('reads %j', (text, value) => expect(jsonIn(text)).toEqual(value));

it('finds any object inside prose, and never throws', () => {
  const prose = fc.stringMatching(/^[a-z .,:"'\n]*$/);
  fc.assert(
    fc.property(prose, fc.dictionary(fc.string(), fc.jsonValue()), prose, (before, value, after) => {
      const json = JSON.stringify(value);
      expect(jsonIn(`So ${before}${json}${after}`)).toEqual(JSON.parse(json));
    }),
    { seed: 1 },
  );
  fc.assert(
    fc.property(fc.stringMatching(/^[{}[\]"\\:,1a` ]*$/), (text) => void jsonIn(text)),
    { seed: 1, numRuns: 500 },
  );
  const deep = `${'['.repeat(1e5)}${']'.repeat(1e5)}`;
  for (const text of ['{"'.repeat(5e5), '['.repeat(1e6), deep, `${deep} ${deep}`, `\`\`\`${'a'.repeat(1e6)}`])
    expect(jsonIn(text)).toBeUndefined();
});
