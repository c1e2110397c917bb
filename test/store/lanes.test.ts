import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { inLanes } from '../../src/store/lanes.js';

async function turns(count: number): Promise<void> {
  for (let turn = 0; turn < count; turn++) await setImmediate();
}

test('runs every job, as many at once as there are lanes', async () => {
  const seen = { running: 0, most: 0, ended: 0 };
  await inLanes(2, async (start) => {
    for (const length of [5, 1, 3, 1, 4]) {
      await start(async () => {
        seen.most = Math.max(seen.most, ++seen.running);
        await turns(length);
        seen.running--;
        seen.ended++;
      });
    }
  });
  expect(seen).toEqual({ running: 0, most: 2, ended: 5 });
});

test.each([2, 3])('with %i lanes, waits for every job and throws the earliest one’s failure', async (lanes) => {
  const ended: string[] = [];
  const failing = (name: string, length: number) => async () => {
    await turns(length);
    ended.push(name);
    throw new Error(name);
  };
  const work = inLanes(lanes, async (start) => {
    await start(failing('first', 3));
    await start(failing('second', 6));
    await start(failing('third', 1));
    throw new Error('the feed');
  });
  await expect(work).rejects.toThrow('first');
  expect(ended).toEqual(lanes === 2 ? ['first', 'second'] : ['third', 'first', 'second']);
});
