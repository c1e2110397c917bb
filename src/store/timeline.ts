import type { Event, Outline } from '../trace/event.js';
import type { Database } from './database.js';
import { parseExact } from './exact-json.js';
import { literal, readParquet } from './sql.js';

// One JSON text for each event is several times quicker to fetch than its columns.
const OUTLINE = `'{"index":', event_index, ',"scenario":', to_json(scenario), ',"time":', epoch_ms(time),
  ',"timeText":', to_json(time_text), ',"precision":"', time_precision, '","tags":', to_json(tags)`;
const EVENT = `${OUTLINE}, ',"item":' || to_json(item), ',"context":', context, ',"actions":', actions,
  ',"outcomes":', to_json(outcomes)`;

/** One user's rows. The statistics of the part's row groups keep the others unread. */
export function rowsOf(file: string, user: string): string {
  return `(FROM ${readParquet(file)} WHERE user_id = ${literal(user)})`;
}

async function read<T>(db: Database, fields: string, rows: string): Promise<T[]> {
  const found: T[] = [];
  for await (const batch of db.batches<{ text: string }>(`SELECT concat(${fields}, '}') AS text FROM ${rows}`)) {
    for (const { text } of batch) found.push(parseExact(text) as T);
  }
  return found;
}

export function readOutline(db: Database, rows: string): Promise<Outline[]> {
  return read(db, OUTLINE, rows);
}

export async function readTimeline(db: Database, rows: string, indexes?: readonly number[]): Promise<Event[]> {
  if (indexes?.length === 0) return [];
  const wanted = indexes ? ` WHERE list_contains([${indexes.map(Number).join(', ')}], event_index)` : '';
  return read(db, EVENT, rows + wanted);
}
