import { at } from '../base/collections.js';
import type { Taxonomy } from '../trace/taxonomy.js';
import type { Database } from './database.js';
import { partFile, ROW_GROUP_EVENTS } from './layout.js';
import { withOutcomes } from './outcomes-sql.js';
import { literal, readParquet } from './sql.js';

/** Whole users, as two SELECT statements. Events of anyone who is not in `users` are left out. */
export interface Rows {
  /** `user_id`, `profile`, and `extra`: a JSON object or NULL. */
  users: string;
  /**
   * `user_id`, `scenario` (its key), `time`, `time_text`, `time_precision`, `item` (or NULL), `context` (a JSON
   * object), `actions` (a JSON array), `extra` (a JSON object or NULL) and `position`, which orders ties.
   */
  events: string;
}

const PARQUET = `FORMAT parquet, COMPRESSION snappy, ROW_GROUP_SIZE ${ROW_GROUP_EVENTS}, WRITE_BLOOM_FILTER false`;

function digestOf(columns: string): string {
  return `('0x' || left(sha1(concat_ws(chr(31), ${columns})), 15))::BIGINT`;
}

export const CREATE_USERS = `
  CREATE TABLE written_users (user_id VARCHAR, profile VARCHAR, events BIGINT, extra JSON, part INTEGER, digest HUGEINT)`;

/** Sorted by user and time, with `event_index`. A window for each user would sort them a second time. */
function indexed(events: string): string {
  // A date sorts first in its day, as its text does.
  const sorted = `FROM (${events}) ORDER BY user_id, time, time_precision <> 'day', position`;
  return `
    SELECT *, (place - max(CASE WHEN is_first THEN place END) OVER (ROWS UNBOUNDED PRECEDING))::INTEGER AS event_index
    FROM (SELECT *, row_number() OVER () AS place, user_id IS DISTINCT FROM lag(user_id) OVER () AS is_first FROM (${sorted}))`;
}

/** Writes one part, and notes its users in `written_users`. Several parts may be written at once. */
export async function writePart(
  db: Database,
  folder: string,
  part: number,
  taxonomy: Taxonomy,
  rows: Rows,
): Promise<void> {
  const file = partFile(folder, part);
  const users = `users_of_part_${part}`;
  const events = `
    SELECT user_id::VARCHAR AS user_id, scenario::VARCHAR AS scenario, time::TIMESTAMP AS time,
      time_text::VARCHAR AS time_text, time_precision::VARCHAR AS time_precision, item::VARCHAR AS item,
      context::VARCHAR AS context, actions::VARCHAR AS actions, extra::VARCHAR AS extra, position::BIGINT AS position
    FROM (${rows.events}) WHERE user_id::VARCHAR IN (SELECT user_id FROM ${users})`;
  await db.run(`
    CREATE TABLE ${users} AS
    SELECT user_id::VARCHAR AS user_id, coalesce(profile::VARCHAR, '') AS profile, extra::JSON AS extra FROM (${rows.users})`);
  await db.run(`
    COPY (
      SELECT user_id, event_index, scenario, time, time_text, time_precision, item,
        context, actions, outcomes, tags, extra, position
      FROM (${withOutcomes(indexed(events), taxonomy)})
    ) TO ${literal(file)} (${PARQUET})`);
  await db.run(`
    INSERT INTO written_users
    SELECT user_id, profile, coalesce(events, 0), extra, ${part},
      coalesce(digest, 0) + ${digestOf('user_id, profile, extra')}
    FROM ${users} LEFT JOIN (
      SELECT user_id, count(*) AS events,
        sum(${digestOf('user_id, event_index, scenario, epoch_ms(time), time_text, item, context, actions, extra')}) AS digest
      FROM ${readParquet(file)} GROUP BY user_id
    ) USING (user_id);
    DROP TABLE ${users}`);
}

/** Ids of users written so far that differ only in letter case, such as `ann` and `ANN`: one set of them. */
export async function lookalikeUsers(db: Database): Promise<string[] | undefined> {
  const [found] = await db.query<{ ids: string[] }>(`
    SELECT list(user_id ORDER BY user_id) AS ids FROM written_users GROUP BY lower(user_id) HAVING count(*) > 1 ORDER BY 1 LIMIT 1`);
  return found?.ids;
}

interface Totals {
  users: number;
  events: number;
  /** A sum of each row's hash, which the order of files and the cut into parts cannot change. */
  digest: string;
}

export async function writeUsers(db: Database, file: string): Promise<Totals> {
  await db.run(
    `COPY (SELECT * EXCLUDE (digest) FROM written_users ORDER BY user_id) TO ${literal(file)} (FORMAT parquet)`,
  );
  const totals = await db.query<Totals>(`
    SELECT count(*) AS users, coalesce(sum(events), 0) AS events, sum(digest)::VARCHAR AS digest FROM written_users`);
  return at(totals, 0);
}
