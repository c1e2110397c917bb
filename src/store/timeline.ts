import { groupBy, remembered, sumBy } from '../base/collections.js';
import { InputError } from '../base/errors.js';
import type { Event, Outline, Person } from '../trace/event.js';
import type { Database } from './database.js';
import { parseExact } from './exact-json.js';
import { partFile, ROW_GROUP_EVENTS } from './layout.js';
import { literal, readParquet } from './sql.js';
import type { Dataset } from './types.js';

export type StoredUser = Person & { events: number; part: number };

/** One large user, or neighbours that fill about a row group: reading them all costs little more than reading one. */
interface Block {
  part: number;
  first: string;
  last: string;
  events: number;
}

/** The newest blocks are kept, for the next user and for a second look at the same one. */
const KEPT_BLOCKS = 3;
/** A dataset with no more events than this is kept whole. */
const SMALL_DATASET = 50_000;

// JSON, many events to a text, is several times quicker to fetch than columns.
const OUTLINE = `'{"index":', event_index, ',"scenario":', to_json(scenario), ',"time":', epoch_ms(time),
  ',"timeText":', to_json(time_text), ',"precision":"', time_precision, '","tags":', to_json(tags)`;
/** With a closing brace, the arguments of a `concat` that gives an Event as JSON. */
export const EVENT = `${OUTLINE}, ',"item":' || to_json(item), ',"context":', context, ',"actions":', actions,
  ',"outcomes":', to_json(outcomes)`;
const EVENTS_IN_TEXT = 100;

function blocksOf(users: readonly StoredUser[]): Map<string, Block> {
  const blocks = new Map<string, Block>();
  let block: Block | undefined;
  for (const { id, part, events } of users) {
    if (block?.part !== part || block.events + events > ROW_GROUP_EVENTS)
      block = { part, first: id, last: id, events: 0 };
    block.last = id;
    block.events += events;
    blocks.set(id, block);
  }
  return blocks;
}

/** Gives each user's events from some rows, parsed on first use. */
async function fetchRows<T extends Outline>(
  db: Database,
  fields: string,
  rows: string,
): Promise<(user: string) => T[]> {
  const found = await db.query<{ user: string; text: string }>(`
    SELECT user_id AS user, '[' || string_agg(concat(${fields}, '}'), ',') || ']' AS text
    FROM ${rows} GROUP BY user_id, event_index // ${EVENTS_IN_TEXT}`);
  return parsedOnce(groupBy(found, ({ user }) => user));
}

function parsedOnce<T extends Outline>(texts: Map<string, { text: string }[]>): (user: string) => T[] {
  const parsed = new Map<string, T[]>();
  return (user) =>
    remembered(parsed, user, () => {
      const events = (texts.get(user) ?? []).flatMap(({ text }) => parseExact(text) as T[]);
      texts.delete(user);
      return events.sort((a, b) => a.index - b.index);
    }).slice();
}

function recent<T>(kept: Map<Block, T>, most: number, block: Block, make: () => T): T {
  const value = kept.get(block) ?? make();
  kept.delete(block);
  kept.set(block, value);
  for (const old of kept.keys()) if (kept.size > most) kept.delete(old);
  return value;
}

/** `users` are sorted by id, as their events are within a part. */
export function openTimelines(
  db: Database,
  folder: string,
  users: readonly StoredUser[],
): Pick<Dataset, 'timeline' | 'outline'> {
  const blocks = blocksOf(users);
  const most = sumBy(users, ({ events }) => events) <= SMALL_DATASET ? Number.POSITIVE_INFINITY : KEPT_BLOCKS;
  const timelines = new Map<Block, Promise<(user: string) => Event[]>>();
  const outlines = new Map<Block, Promise<(user: string) => Outline[]>>();

  function blockOf(user: string): Block {
    const block = blocks.get(user);
    if (!block) throw new InputError(`The dataset has no user "${user}". Check the id.`);
    return block;
  }

  // The statistics of a part's row groups keep the other users' rows unread.
  const rowsOf = ({ part, first, last }: Block): string =>
    `${readParquet(partFile(folder, part))} WHERE user_id BETWEEN ${literal(first)} AND ${literal(last)}`;

  return {
    async timeline(user, indexes) {
      const block = blockOf(user);
      if (indexes?.length === 0) return [];
      if (indexes && block.first === block.last && indexes.length < block.events / 4 && !timelines.has(block)) {
        const rows = `${rowsOf(block)} AND event_index IN (${indexes.map(Number).join(', ')})`;
        return (await fetchRows<Event>(db, EVENT, rows))(user);
      }
      const events = (await recent(timelines, most, block, () => fetchRows<Event>(db, EVENT, rowsOf(block))))(user);
      const wanted = new Set(indexes);
      return indexes ? events.filter(({ index }) => wanted.has(index)) : events;
    },
    async outline(user) {
      const block = blockOf(user);
      return (await recent(outlines, most, block, () => fetchRows(db, OUTLINE, rowsOf(block))))(user);
    },
  };
}
