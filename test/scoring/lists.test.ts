import fc from 'fast-check';
import { expect, it } from 'vitest';
import { groupBy } from '../../src/base/collections.js';
import { changed, grouped, joined, reversed, sliced, sortedBy, viewOf } from '../../src/base/lists.js';
import { numberColumns } from '../../src/base/number-column.js';

const SEEDED = { seed: 1, numRuns: 60 };
const items = fc.array(fc.record({ key: fc.integer({ min: -3, max: 3 }), tag: fc.nat() }), { maxLength: 30 });
const asView = <T>(array: T[]) => viewOf(array.length, (index) => array[index]!);

it('gives through a view what the same steps give on an array', () => {
  fc.assert(
    fc.property(fc.array(items, { maxLength: 5 }), (parts) => {
      const [array, view] = [parts.flat(), joined(parts.map(asView))];
      const isEven = ({ key }: { key: number }) => key % 2 === 0;
      expect([...view]).toEqual(array);
      expect(JSON.stringify(view)).toBe(JSON.stringify(array));
      expect([view.at(-1), view.at(array.length), view.some(isEven), view.every(isEven)]).toEqual([
        array.at(-1),
        undefined,
        array.some(isEven),
        array.every(isEven),
      ]);
      expect([...reversed(view.filter(isEven))]).toEqual(array.filter(isEven).reverse());
      expect([...sliced(view, array.length >> 1)]).toEqual(array.slice(array.length >> 1));
      expect([...changed(view, ({ tag }, index) => tag + index)]).toEqual(array.map(({ tag }, index) => tag + index));
      expect([...sortedBy(view, ({ key }) => key)]).toEqual(array.toSorted((a, b) => a.key - b.key));
      expect([...grouped(view, ({ key }) => key)].map(([key, group]) => [key, [...group]])).toEqual([
        ...groupBy(array, ({ key }) => key),
      ]);
    }),
    SEEDED,
  );
});

it('gives back each number of a column exactly, even one that marks an absent number in a narrower block', () => {
  const odd = fc.constantFrom(undefined, 255, 256, -0, -1, 0.5, 0.1, -(2 ** 127), Number.NaN, Infinity, 2 ** 53);
  fc.assert(
    fc.property(fc.array(fc.tuple(odd, fc.constantFrom(undefined, 1), fc.nat(1500)), { maxLength: 4 }), (runs) => {
      const values = runs.flatMap(([first, usual, length]) => [first, ...Array(length).fill(usual)]);
      const { column } = numberColumns('column');
      for (const value of values) column.push(value);
      expect(values.findIndex((value, index) => !Object.is(column.get(index), value))).toBe(-1);
    }),
    SEEDED,
  );
});
