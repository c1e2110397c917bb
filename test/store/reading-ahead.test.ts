import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { readingAhead } from '../../src/base/collections.js';
import { ROOT } from '../support/omni.js';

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

test('a database that is closed under reads in flight lets them finish', () => {
  const program = `import { openDatabase } from './dist/src/store/database.js';
let rows = 0;
for (let round = 0; round < 10; round++) {
  const db = await openDatabase({ threads: 1 });
  const reads = Array.from({ length: 32 }, () => db.query('SELECT 1'));
  db.close();
  rows += (await Promise.all(reads)).flat().length;
}
console.log(rows);`;
  const { status, stdout } = spawnSync(process.execPath, ['--input-type=module', '-e', program], { cwd: ROOT });
  expect([status, String(stdout)]).toEqual([0, '320\n']);
});
