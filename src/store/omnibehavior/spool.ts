import { closeSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Taxonomy } from '../../trace/taxonomy.js';
import { filePattern, literal, pointer } from '../sql.js';
import { timeSql } from '../times.js';
import type { Draft } from '../write.js';
import { MAX_RECORD_BYTES } from './cursor.js';
import type { CheckedEvent } from './record.js';

/** Where a record came from. Users and files are numbered in the order that they are met. */
export interface Origin {
  user: number;
  position: number;
  offset: number;
}

export interface UnreadableTimes extends Origin {
  timeText: string;
  count: number;
}

const FLUSH_BYTES = 2 ** 20;

/** Checked records of whole users, as JSON Lines, on their way to DuckDB. */
export class Spool {
  bytes = 0;
  private readonly path: string;
  private readonly file: number;
  private readonly buffer = Buffer.allocUnsafe(FLUSH_BYTES);
  private used = 0;
  private readonly users: string[] = [];

  constructor(
    private readonly draft: Draft,
    private readonly taxonomy: Taxonomy,
    number: number,
  ) {
    this.path = join(draft.scratch, `spool-${number}`);
    this.file = openSync(this.path, 'w');
  }

  addEvent({ user, position, offset }: Origin, { scenario, timeText, json }: CheckedEvent): void {
    this.write(
      `{"n":${user},"position":${position},"start":${offset},"scenario":${JSON.stringify(scenario.key)},"time_text":${JSON.stringify(timeText)},"record":`,
    );
    this.write(json);
    this.write('}\n');
  }

  /** Only the events of users added here are stored. `json` has `user_id`, `profile` and perhaps `extra`. */
  addUser(user: number, json: string): void {
    this.users.push(`{"n":${user},"record":${json}}\n`);
    this.bytes += json.length;
  }

  /** Stores the batch, less the events whose time cannot be read. `onUnreadable` hears of those first. */
  async store(onUnreadable: (first: UnreadableTimes) => Promise<void>): Promise<void> {
    this.flush();
    this.close();
    const { db } = this.draft;
    writeFileSync(`${this.path}-users`, this.users.join(''));
    const read = (
      path: string,
      columns: string,
    ): string => `read_json(${filePattern(path)}, columns = {n: 'INTEGER', ${columns}},
      format = 'newline_delimited', hive_partitioning = false, maximum_object_size = ${4 * MAX_RECORD_BYTES})`;
    const { time, precision } = timeSql('time_text');
    const items = this.taxonomy.scenarios.map(
      ({ key, item }) =>
        `WHEN ${literal(key)} THEN ${item ? `nullif(context ->> ${literal(pointer(item))}, '')` : 'NULL'}`,
    );
    await db.run(`
      CREATE OR REPLACE TABLE spooled_users AS
      SELECT n, record.* FROM ${read(`${this.path}-users`, `record: 'STRUCT(user_id VARCHAR, profile VARCHAR, extra JSON)'`)};
      CREATE OR REPLACE TABLE spooled_events AS
      SELECT * EXCLUDE (record), ${time} AS time, ${precision} AS time_precision,
        coalesce(record.context, '{}') AS context, coalesce(record.action, '[]') AS actions, record.extra
      FROM ${read(
        this.path,
        `position: 'BIGINT', start: 'BIGINT', scenario: 'VARCHAR', time_text: 'VARCHAR',
        record: 'STRUCT(context JSON, action JSON, extra JSON)'`,
      )}`);
    rmSync(this.path);
    const [unreadable] = await db.query<UnreadableTimes>(`
      SELECT n AS user, position, start AS offset, time_text AS timeText, count(*) OVER () AS count
      FROM spooled_events SEMI JOIN spooled_users USING (n) WHERE time IS NULL ORDER BY n, position LIMIT 1`);
    if (unreadable) await onUnreadable(unreadable);
    await this.draft.add(this.taxonomy, {
      users: 'FROM spooled_users',
      events: `SELECT user_id, e.*, CASE scenario ${items.join(' ')} END AS item
        FROM spooled_events e JOIN spooled_users USING (n) WHERE time IS NOT NULL`,
    });
  }

  private open = true;

  close(): void {
    if (this.open) closeSync(this.file);
    this.open = false;
  }

  private write(data: string | Buffer): void {
    const most = typeof data === 'string' ? 3 * data.length : data.length;
    if (this.used + most > FLUSH_BYTES) this.flush();
    if (most > FLUSH_BYTES) writeFileSync(this.file, data);
    else this.used += typeof data === 'string' ? this.buffer.write(data, this.used) : data.copy(this.buffer, this.used);
    this.bytes += data.length;
  }

  private flush(): void {
    writeFileSync(this.file, this.buffer.subarray(0, this.used));
    this.used = 0;
  }
}
