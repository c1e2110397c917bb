import { expect, test } from 'vitest';
import { readingAhead } from '../../src/base/collections.js';

test('reads each item once and a few early, and throws a fault only where it is asked for', async () => {
  const started: string[] = [];
  const resultOf = readingAhead([...'abcde'], 2, async (item) => {
    started.push(item);
    if (item === 'c') throw new Error('unreadable');
    return item.toUpperCase();
  });
  expect([await resultOf('a'), started.join('')]).toEqual(['A', 'abc']);
  expect([await resultOf('b'), started.join('')]).toEqual(['B', 'abcd']);
  await expect(resultOf('c')).rejects.toThrow('unreadable');
  expect([await resultOf('e'), await resultOf('d'), started.join('')]).toEqual(['E', 'D', 'abcde']);
});
