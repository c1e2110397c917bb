/** Starts a job, once a lane is free. */
export type Start = (job: () => Promise<void>) => Promise<void>;

/**
 * Runs the jobs that `feed` starts, `count` at a time. It ends only when all have, so that nothing is still writing
 * when the caller tidies up. Of several failures it throws the earliest job's, as if they had run in turn.
 */
export async function inLanes(count: number, feed: (start: Start) => Promise<void>): Promise<void> {
  const running: Promise<void>[] = [];
  const fed = feed(async (job) => {
    if (running.length >= count) {
      await running[0];
      running.shift();
    }
    const started = job();
    started.catch(() => {});
    running.push(started);
  });
  await fed.catch(() => {});
  for (const result of await Promise.allSettled([...running, fed]))
    if (result.status === 'rejected') throw result.reason;
}
