// The two orders in which cases are asked.

import { at, groupBy } from '../src/base/collections.js';
import { latch } from '../src/models/halt.js';
import type { Due, Preparer, Sitting, Steps } from './steps.js';
import type { Types } from './types.js';

/** Each cluster's cases, in the order that the subject would follow them. */
export function inOrder<T extends Types>({ subject }: Sitting<T>, all: readonly Due<T>[]): Due<T>[][] {
  const groups = groupBy(all, ({ cluster }) => cluster);
  const clusters = [...groups.keys()];
  return (subject.order?.(clusters) ?? clusters).map((cluster) => groups.get(cluster) ?? []);
}

/** A few clusters at a time, each from its first case to its last. It passes over those that it cannot `claim`. */
export async function byCluster<T extends Types>(
  { subject, job }: Sitting<T>,
  groups: readonly (readonly Due<T>[])[],
  steps: Steps<T>,
  claim: (place: number) => boolean = () => true,
): Promise<void> {
  const leaving: Promise<void>[] = [];
  async function inLane(place: number): Promise<void> {
    if (!claim(place)) return;
    const own = at(groups, place);
    const { cluster, isTraining } = at(own, 0);
    const asking: Promise<void>[] = [];
    try {
      const prepare = await subject.follow(cluster, isTraining);
      for (const due of own) asking.push((await steps.start(due, await steps.ready(due, prepare))).done);
    } finally {
      // The lane moves on to another cluster while this one's last outputs come in.
      leaving.push(
        Promise.all(asking)
          .then(() => subject.leave?.(cluster))
          .catch(job.stop),
      );
    }
  }
  try {
    await job.each([...groups.keys()], inLane, { width: subject.lanes ?? 1 });
  } finally {
    await Promise.all(leaving);
  }
  job.signal.throwIfAborted();
}

/** All clusters together, so that nothing that the subject has been shown is later than the case that it is asked. */
export async function byTime<T extends Types>(
  sitting: Sitting<T>,
  all: readonly Due<T>[],
  steps: Steps<T>,
): Promise<void> {
  const { benchmark, settings, subject, job } = sitting;
  const walks = [...groupBy(all, ({ cluster, isTraining }) => `${isTraining} ${cluster}`).values()];
  const latest = new Map<string, number>();
  const timed = walks.flatMap((own) => {
    const walk: { prepare?: Preparer<T>; asking: Promise<void>[] } = { asking: [] };
    return own.map((due) => {
      // A cluster's own order stands, whatever its clock says.
      const stated = subject.timeOf?.(benchmark.partsOf(due.each, settings).input) ?? 0;
      const time = Math.max(stated, latest.get(due.cluster) ?? stated);
      latest.set(due.cluster, time);
      return { due, walk, time, isLast: due === own.at(-1) };
    });
  });
  const turns = new Map<string, Promise<void>>();
  const open = new Set<Promise<void>>();
  let previous: Promise<void> = Promise.resolve();

  async function take({ due, walk, isLast }: (typeof timed)[number]): Promise<void> {
    const { cluster, isTraining } = due;
    const [before, turn, started, ended] = [previous, turns.get(cluster), latch(), latch()];
    previous = started.opened;
    turns.set(cluster, ended.opened);
    try {
      await turn;
      walk.prepare ??= await subject.follow(cluster, isTraining);
      const ask = await steps.ready(due, walk.prepare);
      await before;
      const { done } = await steps.start(due, ask);
      walk.asking.push(done);
      open.add(done);
      void done.then(() => open.delete(done));
      started.open();
      if (subject.inTurn) await done;
      if (!isLast) return;
      walk.prepare = undefined;
      await Promise.all(walk.asking);
      await subject.leave?.(cluster);
    } catch (error) {
      // Before the next case is let go, which must not start out of turn.
      job.stop(error);
    } finally {
      started.open();
      ended.open();
    }
  }

  try {
    await job.each(
      timed.sort((a, b) => a.time - b.time),
      take,
      { width: subject.lanes ?? 1 },
    );
  } finally {
    await Promise.all(open);
  }
}
