import { expect, test } from 'vitest';
import { readManifest } from '../../src/store/layout.js';
import { importRows, START } from '../support/tables.js';

test.each([
  [['ann', 'ANN', 'bo'], 1],
  [['ann', 'anna', 'bo'], 0],
])('the ids %j stay apart, with a notice where only letter case parts them', async (ids, count) => {
  const notices: string[] = [];
  const rows = ids.map((user, step) => ({ user, time: START + step, clicked: step % 2 }));
  const folder = await importRows(rows, { onNotice: (notice: string) => notices.push(notice) });
  expect(readManifest(folder).users).toBe(3);
  expect(notices.filter((notice) => notice.includes('"ANN" and "ann"'))).toHaveLength(count);
});
