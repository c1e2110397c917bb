import { resolve } from 'node:path';
import { messageOf } from '../base/errors.js';
import { openCrowds } from './crowd.js';
import { openDatabase } from './database.js';
import { damaged, datasetViews, partFile, partFiles, readManifest, usersFile } from './layout.js';
import { readParquet } from './sql.js';
import { strangersAmong } from './strangers.js';
import { openTimelines, type StoredUser } from './timeline.js';
import type { Dataset } from './types.js';

/** A query of fewer events is one task, and a second thread would only spin while it waits for the first. */
const SMALL_DATASET = 100_000;

/** Opens a folder that `writeDataset` wrote. */
export async function openImported(path: string): Promise<Dataset> {
  const folder = resolve(path);
  const manifest = readManifest(folder);
  const views = datasetViews(folder);
  // Timelines are such queries, and several are read at once. Only those over a large dataset gain by threads.
  const reader = await openDatabase({ threads: 1 });
  const db = manifest.events < SMALL_DATASET ? reader : await openDatabase();
  const databases = new Set([reader, db]);
  const close = (): void => {
    for (const each of databases) each.close();
  };
  let users: StoredUser[];
  try {
    for (const each of databases) await each.run('SET GLOBAL parquet_metadata_cache = true');
    await db.run(views);
    users = await db.query(`SELECT user_id AS id, profile, events, part FROM ${readParquet(usersFile(folder))}`);
    const files = new Set(partFiles(folder));
    const lost = users.map(({ part }) => partFile(folder, part)).find((file) => !files.has(file));
    if (lost) throw new Error(`${lost} is missing`);
  } catch (error) {
    close();
    throw damaged(path, messageOf(error).split('\n', 1).join(''));
  }

  const { timeline, outline } = openTimelines(reader, folder, users);
  const strangers = strangersAmong(users);
  const crowds = openCrowds({ db, taxonomy: manifest.taxonomy, strangers, timeline });
  return {
    folder,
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
}
