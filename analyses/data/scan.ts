import { at, groupBy, sumBy } from '../../src/base/collections.js';
import { interruption } from '../../src/base/errors.js';
import type { Feedback } from '../../src/base/feedback.js';
import { drawFor } from '../../src/base/hash.js';
import { DEFAULT_SEED } from '../../src/base/random.js';
import { EVENTS, PACK, type Pack, unpacked } from '../../src/store/packed-events.js';
import { literal, literals } from '../../src/store/sql.js';
import type { Dataset } from '../../src/store/types.js';
import type { Event } from '../../src/trace/event.js';

interface Member {
  id: string;
  events: number;
}

/** Some users of a dataset, in its order. */
export interface Cohort {
  dataset: Dataset;
  users: readonly Member[];
  events: number;
}

export interface Scanned {
  user: string;
  /** In time order. */
  events: Event[];
  /** The indexes of those where `mark` held. */
  marked: ReadonlySet<number>;
}

/** Conditions in SQL. An event is read if `where` holds, and either `mark` (which may use a window) or `unmarked`. */
interface Choice {
  where: string;
  mark?: string;
  unmarked?: string;
}

/** Enough to make a query worth its cost, and little enough to hold. A larger user is read alone. */
const BATCH_EVENTS = 20_000;

/** At most `count` of the ids. A larger count keeps those of a smaller one. */
export function someUsers(ids: Iterable<string>, count: number, seed: number): Set<string> {
  const ranked = Array.from(ids, (id) => ({ id, rank: drawFor('study', seed, id) })).sort((a, b) => a.rank - b.rank);
  return new Set(ranked.slice(0, count).map(({ id }) => id));
}

export async function cohortOf(dataset: Dataset, limit: { users?: number; seed?: number } = {}): Promise<Cohort> {
  let users: Member[] = (await dataset.people()).filter(({ events }) => events > 0);
  if (limit.users !== undefined && limit.users < users.length) {
    const chosen = someUsers(
      users.map(({ id }) => id),
      limit.users,
      limit.seed ?? DEFAULT_SEED,
    );
    users = users.filter(({ id }) => chosen.has(id));
  }
  return { dataset, users, events: sumBy(users, ({ events }) => events) };
}

function batchesOf(users: readonly Member[]): string[][] {
  const batches: string[][] = [];
  let size = Number.POSITIVE_INFINITY;
  for (const { id, events } of users) {
    size += events;
    if (size > BATCH_EVENTS) {
      batches.push([]);
      size = events;
    }
    batches.at(-1)?.push(id);
  }
  return batches;
}

type Row = Pack & { user_id: string; marked: boolean };

function queryFor(ids: readonly string[], { where, mark = 'true', unmarked = 'false' }: Choice): string {
  // The range lets DuckDB pass over the other users' row groups.
  return `
    SELECT user_id, marked, ${EVENTS.columns}
    FROM (
      SELECT *, ${mark} AS marked FROM events
      WHERE user_id BETWEEN ${literal(at(ids, 0))} AND ${literal(at(ids, ids.length - 1))}
        AND user_id IN (SELECT unnest(${literals(ids)})) AND ${where})
    WHERE marked OR ${unmarked}
    GROUP BY user_id, marked, ${PACK}`;
}

function scannedFrom(user: string, rows: readonly Row[]): Scanned {
  const marked = unpacked(
    EVENTS,
    rows.filter((row) => row.marked),
  );
  const events = marked.concat(
    unpacked(
      EVENTS,
      rows.filter((row) => !row.marked),
    ),
  );
  return { user, events: events.sort((a, b) => a.index - b.index), marked: new Set(marked.map(({ index }) => index)) };
}

/** The chosen events of a cohort, some whole users at a time. DuckDB filters the next batch while this one is used. */
export async function* scan(cohort: Cohort, choice: Choice, feedback: Feedback = {}): AsyncGenerator<Scanned[]> {
  const batches = batchesOf(cohort.users);
  const start = (ids: readonly string[] | undefined): Promise<Row[]> => {
    const rows = ids ? cohort.dataset.query<Row>(queryFor(ids, choice)) : Promise.resolve([]);
    // Its fault is thrown where it is awaited, which may be much later.
    rows.catch(() => {});
    return rows;
  };
  let done = 0;
  let next = start(batches[0]);
  try {
    for (const [place, ids] of batches.entries()) {
      const byUser = groupBy(await next, (row) => row.user_id);
      if (feedback.signal?.aborted) throw interruption();
      next = start(batches[place + 1]);
      yield ids.map((user) => scannedFrom(user, byUser.get(user) ?? []));
      done += ids.length;
      feedback.onProgress?.({ label: 'users', done, total: cohort.users.length });
    }
  } finally {
    await next.catch(() => {});
  }
}
