import { sumBy } from '../../base/collections.js';
import type { Stop } from '../../base/errors.js';
import { counted, withCommas } from '../../base/strings.js';
import type { Halt } from '../halt.js';
import type { GatewayOptions } from '../types.js';
import type { Queue } from './queue.js';
import { type Batch, sizeOf } from './remote.js';

const FIRST_POLL_MS = 250;
const LONGEST_POLL_MS = 60_000;

/** Submits what has gathered, then collects what has ended. Unless `wait` is false, it stays until all has. */
export async function flushQueues(
  queues: readonly Queue[],
  halt: Halt,
  { wait = true, notice }: GatewayOptions,
): Promise<'again' | 'waiting' | 'done'> {
  const open = (): { queue: Queue; batch: Batch }[] =>
    queues.flatMap((queue) => queue.open().map((batch) => ({ queue, batch })));
  const earlier = open();
  let leftOver: Stop | undefined;
  for (const queue of queues) leftOver = (await queue.submit()) ?? leftOver;
  const due = open().length;
  if (due === 0 && leftOver) throw halt.stop(leftOver);
  if (due === 0) return 'done';

  let told = '';
  for (let pause = FIRST_POLL_MS; ; pause = Math.min(pause * 2, LONGEST_POLL_MS)) {
    const done = new Map<string, number>();
    for (const { queue, batch } of wait ? open() : earlier) done.set(batch.tag, await queue.check(batch));
    const left = open().map(({ batch }) => batch);
    if (left.length === 0 || (!wait && left.length < due)) return 'again';
    const state = `${withCommas(sumBy(left, ({ tag }) => done.get(tag) ?? 0))} of ${counted(sumBy(left, sizeOf), 'request')} done in ${counted(left.length, 'open batch', 'open batches')}`;
    if (state !== told)
      notice(`${state}. ${wait ? 'It is safe to stop here: the' : 'The'} same command collects them later.`);
    told = state;
    if (!wait) return 'waiting';
    await halt.pause(pause);
  }
}
