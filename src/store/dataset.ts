import { resolve } from 'node:path';
import { messageOf } from '../base/errors.js';
import { portable } from '../base/portable.js';
import { openCrowds } from './crowd.js';
import { openDatabase } from './database.js';
import { holdDataset } from './held.js';
import { damaged, partFile } from './layout.js';
import { readParquet } from './sql.js';
import { strangersAmong } from './strangers.js';
import { openTimelines, type StoredUser } from './timeline.js';
import type { Dataset } from './types.js';

/** A query of fewer events is one task, and a second thread would only spin while it waits for the first. */
const SMALL_DATASET = 100_000;

/** Opens a folder that `writeDataset` wrote. */
export async function openImported(path: string): Promise<Dataset> {
  const folder = resolve(path);
  const files = holdDataset(folder);
  const { manifest, check } = files;
  // Timelines are such queries, and several are read at once. Only those over a large dataset gain by threads.
  const reader = await openDatabase({ threads: 1, check });
  const db = manifest.events < SMALL_DATASET ? reader : await openDatabase({ check });
  const databases = new Set([reader, db]);
  const close = (): void => {
    for (const each of databases) each.close();
    files.release();
  };
  let users: StoredUser[];
  try {
    for (const each of databases) await each.run('SET GLOBAL parquet_metadata_cache = true');
    await db.run(files.views);
    users = await db.query(`SELECT user_id AS id, profile, events, part FROM ${readParquet(files.users)}`);
    const lost = users.find(({ part }) => !files.part(part));
    if (lost) throw new Error(`${partFile(folder, lost.part)} is missing`);
  } catch (error) {
    close();
    throw damaged(path, files.named(messageOf(error)).split('\n', 1).join(''));
  }

  const { timeline, outline } = openTimelines(reader, (part) => files.part(part) ?? partFile(folder, part), users);
  const strangers = strangersAmong(users);
  const crowds = openCrowds({ db, taxonomy: manifest.taxonomy, strangers, users, timeline });
  const dataset: Dataset = {
    folder,
    files,
    manifest,
    people: async () => users.map(({ id, profile, events }) => ({ id, profile, events })),
    timeline,
    outline,
    crowd: crowds.crowd,
    strangerOrder: strangers.order,
    query: db.query,
    close() {
      crowds.close();
      close();
    },
  };
  return portable(dataset, { maker: 'dataset', values: [folder], identity: manifest.hash });
}
