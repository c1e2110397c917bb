import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { remembered } from '../base/collections.js';
import type { Feedback } from '../base/feedback.js';
import { MAX_RECORD_BYTES } from '../store/omnibehavior/cursor.js';
import { type LineFile, lineFile } from '../store/omnibehavior/line-file.js';
import { filePattern } from '../store/sql.js';
import type { Draft } from '../store/write.js';
import type { Taxonomy } from '../trace/taxonomy.js';
import { DETAIL_KINDS, type DetailKind } from './details/spans.js';
import { pseudonymOf } from './pseudonyms.js';
import { type Changes, curatorOf, type RecordSteps } from './records.js';
import type { SourceRow } from './source-rows.js';

/** Counts over the records that were kept, and of those dropped as harmful. */
export interface Tally {
  harm: { byWords: number; byModel: number; profiles: number };
  unchecked: { dropped: number; profiles: number };
  details: { replaced: Record<DetailKind, number>; records: number; profiles: number };
  fields: Map<string, { field: string; changed: number; before: number; after: number }>;
  mentions: number;
  items: number;
}

/** Users are stored in batches of about this many characters, so that memory does not grow with their number. */
const BATCH_LENGTH = 24 * 2 ** 20;

function count(tally: Tally, changes: Changes, isEvent: boolean): void {
  if (changes.harm) {
    if (changes.harm === 'unchecked') tally.unchecked[isEvent ? 'dropped' : 'profiles']++;
    else tally.harm[isEvent ? changes.harm : 'profiles']++;
    return;
  }
  for (const kind of changes.details) tally.details.replaced[kind]++;
  if (changes.details.length > 0) tally.details[isEvent ? 'records' : 'profiles']++;
  for (const { field, before, after } of changes.transcripts) {
    const total = remembered(tally.fields, field, () => ({ field, changed: 0, before: 0, after: 0 }));
    total.changed += Number(before !== after);
    total.before += before;
    total.after += after;
  }
  tally.mentions += changes.mentions;
  tally.items += changes.items;
}

type Batch = Record<'users' | 'events', LineFile>;

async function store(draft: Draft, taxonomy: Taxonomy, batch: Batch): Promise<void> {
  for (const file of Object.values(batch)) file.flush();
  const read = (
    name: keyof Batch,
    columns: string,
  ): string => `read_json(${filePattern(batch[name].path)}, format = 'newline_delimited',
    columns = {user_id: 'VARCHAR', extra: 'JSON', ${columns}}, hive_partitioning = false, maximum_object_size = ${4 * MAX_RECORD_BYTES})`;
  const events = `scenario: 'VARCHAR', position: 'BIGINT', time: 'BIGINT', time_text: 'VARCHAR', time_precision: 'VARCHAR',
    item: 'VARCHAR', context: 'JSON', actions: 'JSON'`;
  await draft.add(taxonomy, {
    users: `FROM ${read('users', `profile: 'VARCHAR'`)}`,
    events: `SELECT * REPLACE (epoch_ms(time) AS time) FROM ${read('events', events)}`,
  });
  for (const { path } of Object.values(batch)) rmSync(path);
}

/** Curates each record into a draft. A harmful event is dropped, and a harmful profile is emptied. */
export async function rewriteRecords(
  draft: Draft,
  rows: AsyncIterable<SourceRow[]>,
  total: number,
  steps: RecordSteps,
  { onProgress, signal }: Feedback,
): Promise<Tally> {
  const replaced = Object.fromEntries(DETAIL_KINDS.map((kind) => [kind, 0])) as Record<DetailKind, number>;
  const tally: Tally = {
    harm: { byWords: 0, byModel: 0, profiles: 0 },
    unchecked: { dropped: 0, profiles: 0 },
    details: { replaced, records: 0, profiles: 0 },
    fields: new Map(),
    mentions: 0,
    items: 0,
  };
  const curate = curatorOf(steps);
  const newFile = (): LineFile => lineFile(join(draft.scratch, randomUUID()));
  let lines: Batch = { users: newFile(), events: newFile() };
  let done = 0;
  let start = '';
  let storing = Promise.resolve();
  // DuckDB stores one batch on its own threads while the next is curated on this one.
  const endBatch = async (): Promise<void> => {
    await storing;
    storing = store(draft, steps.taxonomy, lines);
    storing.catch(() => {});
    lines = { users: newFile(), events: newFile() };
  };
  try {
    for await (const batch of rows) {
      signal?.throwIfAborted();
      for (const { user, scenario, json: given } of batch) {
        const { json, changes } = curate(user, given, scenario);
        count(tally, changes, scenario !== undefined);
        if (scenario === undefined) {
          if (lines.events.size() > BATCH_LENGTH) await endBatch();
          start = `{"user_id":${JSON.stringify(steps.ids ? pseudonymOf(steps.salt, 'user', user) : user)},`;
          lines.users.write(start, changes.harm ? '"profile":""}' : json.slice(1), '\n');
        } else if (!changes.harm)
          lines.events.write(`${start}"scenario":${JSON.stringify(scenario)},`, json.slice(1), '\n');
      }
      done += batch.length;
      onProgress?.({ label: 'records', done, total });
    }
    await endBatch();
  } finally {
    await storing;
  }
  return tally;
}
