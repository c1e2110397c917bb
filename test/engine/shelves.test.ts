import { appendFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { openShelves } from '../../src/runs/shelves.js';
import { scratch } from '../support/omni.js';

it('gives the last value of each record, whether that is in memory or only in the file', () => {
  const put = fc.record({
    type: fc.constantFrom('a', 'b'),
    key: fc.constantFrom('', 'k', '键', '1', '1#0', '1#1', '#0', 'k#x'),
    // Some are longer than a block of the file.
    value: fc.oneof(
      fc.constant(null),
      fc.string({ unit: 'grapheme' }),
      fc.nat(40_000).map((length) => 'é'.repeat(length)),
    ),
    isWritten: fc.boolean(),
  });
  const path = join(scratch(), 'journal.jsonl');
  fc.assert(
    fc.property(fc.array(put, { minLength: 20, maxLength: 40 }), (puts) => {
      writeFileSync(path, '');
      const shelves = openShelves(path, 100);
      const expected = { a: new Map(), b: new Map() };
      for (const { isWritten, ...record } of puts) {
        const start = statSync(path).size;
        if (isWritten) appendFileSync(path, `${JSON.stringify(record)}\n`);
        shelves.set(
          record.type,
          record.key,
          record.value,
          isWritten ? { start, bytes: statSync(path).size - start } : undefined,
        );
        expected[record.type].set(record.key, record.value);
        expect(shelves.get('a', 'k')).toBe(expected.a.get('k'));
      }
      rmSync(path);
      for (const type of ['a', 'b'] as const) {
        expect([...shelves.all(type)].sort()).toEqual([...expected[type]].sort());
        expect([shelves.all(type).size, shelves.has(type, '1')]).toEqual([
          expected[type].size,
          expected[type].has('1'),
        ]);
      }
    }),
    { seed: 1, numRuns: 25 },
  );
});
