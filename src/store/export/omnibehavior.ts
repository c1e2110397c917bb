import { mkdirSync } from 'node:fs';
import { appendFile } from 'node:fs/promises';
import { join } from 'node:path';
import { groupBy } from '../../base/collections.js';
import { writeJson } from '../../base/files.js';
import type { Database } from '../database.js';
import { SEED_OFFSETS } from '../omnibehavior/files.js';
import { SYNTHETIC } from '../omnibehavior/user.js';
import { literal } from '../sql.js';
import type { Manifest } from '../types.js';

/** The members of the JSON object `extra`, each after a comma. */
const EXTRA = `CASE WHEN extra <> '{}' THEN ',' || (extra::VARCHAR)[2:-2] END`;
const TIMESTAMP = `left(strftime(time, '%Y-%m-%d %H:%M:%S.%g'),
  CASE time_precision WHEN 'day' THEN 10 WHEN 'minute' THEN 16 WHEN 'second' THEN 19 ELSE 23 END)`;

function eventsSql({ taxonomy, language }: Manifest): string {
  const names = taxonomy.scenarios.map(({ key, names }) => {
    const name = names.find((each) => /\p{Script=Han}/u.test(each) === (language === 'zh')) ?? key;
    return `WHEN ${literal(key)} THEN ${literal(JSON.stringify(name))}`;
  });
  return `SELECT user_id AS user, concat('{"type":', CASE scenario ${names.join(' ')} END, ',"timestamp":"', ${TIMESTAMP},
    '","context":', context, ',"action":', actions, ${EXTRA}, '}') AS text FROM events`;
}

/** Each user's member of the top object, in pieces. `first` marks the piece that opens a user. */
async function* usersText(db: Database, manifest: Manifest): AsyncIterable<{ first: boolean; text: string }> {
  const rows = await db.query<{ user: string; text: string; events: number }>(`
    SELECT user_id AS user, events, concat(to_json(user_id), ':{"user_profile":', to_json(profile), ${EXTRA},
      '${manifest.synthetic ? `,${SYNTHETIC}` : ''},"action_history":[') AS text FROM users`);
  const users = new Map(rows.map((row) => [row.user, { ...row, left: row.events }]));
  for (const { text, events } of rows) if (events === 0) yield { first: true, text: `${text}]}` };
  for await (const batch of db.batches<{ user: string; text: string }>(eventsSql(manifest))) {
    for (const [id, events] of groupBy(batch, ({ user }) => user)) {
      const user = users.get(id);
      if (!user) continue;
      const first = user.left === user.events;
      user.left -= events.length;
      const lines = events.map(({ text }) => text).join(',\n');
      yield { first, text: `${first ? user.text : ','}\n${lines}${user.left === 0 ? '\n]}' : ''}` };
    }
  }
}

/** A dataset as one JSON file in the OmniBehavior layout. */
export async function* omniBehaviorText(db: Database, manifest: Manifest): AsyncIterable<string> {
  let opening = '{';
  for await (const { first, text } of usersText(db, manifest)) {
    yield first ? opening + text : text;
    opening = ',\n';
  }
  yield '}\n';
}

/** One file for each user, as the published data has. Files are numbered, since an id may be no safe name. */
export async function writeOmniBehaviorFolder(db: Database, manifest: Manifest, folder: string): Promise<void> {
  mkdirSync(folder);
  const digits = Math.max(3, String(manifest.users).length);
  const file = (number: number): string => join(folder, `user_${String(number).padStart(digits, '0')}.json`);
  let count = 0;
  for await (const { first, text } of usersText(db, manifest)) {
    if (first && count > 0) await appendFile(file(count), '}\n');
    await appendFile(file(first ? ++count : count), first ? `{${text}` : text);
  }
  await appendFile(file(count), '}\n');
  if (manifest.source.seedOffsets) writeJson(join(folder, SEED_OFFSETS), manifest.source.seedOffsets);
}
