import fc from 'fast-check';
import Mustache from 'mustache';
import { expect, test } from 'vitest';
import { compileTemplate } from '../../src/text/mustache.js';

const name = fc.constantFrom('a', 'b', 'c', 'a.b', 'b.c.a');
const { template } = fc.letrec<{ template: string; part: string }>((tie) => ({
  template: fc.array(tie('part'), { maxLength: 4 }).map((parts) => parts.join('')),
  part: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom('text ', '\n', '<&>', '{{.}}', '{{! note }}'),
    name.map((key) => `{{${key}}}`),
    name.map((key) => `{{{${key}}}}`),
    fc
      .tuple(fc.constantFrom('#', '^'), name, tie('template'))
      .map(([kind, key, inner]) => `{{${kind}${key}}}${inner}{{/${key}}}`),
  ),
}));
const { values } = fc.letrec<{ values: object; value: unknown }>((tie) => ({
  values: fc.record({ a: tie('value'), b: tie('value'), c: tie('value') }, { requiredKeys: [], noNullPrototype: true }),
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom<unknown>('', 'x<y', '{{a}}', 0, 7, true, false, null, undefined),
    tie('values'),
    fc.array(fc.oneof(fc.constant('item'), tie('values')), { maxLength: 2 }),
  ),
}));

test("a compiled template gives what Mustache's own renderer does", () => {
  fc.assert(
    fc.property(template, values, (text, view) => {
      expect(compileTemplate(text)(view)).toBe(Mustache.render(text, view, undefined, { escape: String }));
    }),
    { seed: 3, numRuns: 5000 },
  );
});
