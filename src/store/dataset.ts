import { resolve } from 'node:path';
import { messageOf } from '../base/errors.js';
import { openCrowds } from './crowd.js';
import { openDatabase } from './database.js';
import { damaged, datasetViews, partFile, partFiles, readManifest, usersFile } from './layout.js';
import { readParquet } from './sql.js';
import { openTimelines, type StoredUser } from './timeline.js';
import type { Dataset } from './types.js';

/** Below this many events a query is one task, and a second thread would only spin while it waits for the first. */
const SMALL_DATASET = 100_000;

/** Opens a folder that `writeDataset` wrote. */
export async function openImported(path: string): Promise<Dataset> {
  const folder = resolve(path);
  const manifest = readManifest(folder);
  const views = datasetViews(folder);
  const db = await openDatabase();
  let users: StoredUser[];
  try {
    const threads = manifest.events < SMALL_DATASET ? 'SET GLOBAL threads = 1;' : '';
    await db.run(`SET GLOBAL parquet_metadata_cache = true; ${threads} ${views}`);
    users = await db.query(`SELECT user_id AS id, profile, events, part FROM ${readParquet(usersFile(folder))}`);
    const files = new Set(partFiles(folder));
    const lost = users.map(({ part }) => partFile(folder, part)).find((file) => !files.has(file));
    if (lost) throw new Error(`${lost} is missing`);
  } catch (error) {
    db.close();
    throw damaged(path, messageOf(error).split('\n', 1).join(''));
  }

  const { timeline, outline } = openTimelines(db, folder, users);
  const crowds = openCrowds({ db, taxonomy: manifest.taxonomy, users: users.map(({ id }) => id), timeline });
  return {
    folder,
    manifest,
    people: async () => users.map(({ id, profile, events }) => ({ id, profile, events })),
    timeline,
    outline,
    crowd: crowds.crowd,
    query: db.query,
    close() {
      crowds.close();
      db.close();
    },
  };
}
