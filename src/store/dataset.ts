import { resolve } from 'node:path';
import { InputError, messageOf } from '../base/errors.js';
import type { Person } from '../trace/event.js';
import { openCrowds } from './crowd.js';
import { openDatabase } from './database.js';
import { damaged, datasetViews, partFile, partFiles, readManifest, usersFile } from './layout.js';
import { readParquet } from './sql.js';
import { readOutline, readTimeline, rowsOf } from './timeline.js';
import type { Dataset } from './types.js';

type User = Person & { events: number };

/** Opens a folder that `writeDataset` wrote. */
export async function openImported(path: string): Promise<Dataset> {
  const folder = resolve(path);
  const manifest = readManifest(folder);
  const views = datasetViews(folder);
  const db = await openDatabase();
  const people: User[] = [];
  const parts = new Map<string, number>();
  try {
    await db.run(`SET GLOBAL parquet_metadata_cache = true; ${views}`);
    const users = `SELECT user_id AS id, profile, events, part FROM ${readParquet(usersFile(folder))}`;
    for (const { part, ...person } of await db.query<User & { part: number }>(users)) {
      people.push(person);
      parts.set(person.id, part);
    }
    const files = new Set(partFiles(folder));
    const lost = [...new Set(parts.values())].map((part) => partFile(folder, part)).find((file) => !files.has(file));
    if (lost) throw new Error(`${lost} is missing`);
  } catch (error) {
    db.close();
    throw damaged(path, messageOf(error).split('\n', 1).join(''));
  }

  async function rows(user: string): Promise<string> {
    const part = parts.get(user);
    if (part === undefined) throw new InputError(`${manifest.name} has no user "${user}". Check the id.`);
    return rowsOf(partFile(folder, part), user);
  }

  const timeline: Dataset['timeline'] = async (user, indexes) => readTimeline(db, await rows(user), indexes);
  const crowds = openCrowds({
    db,
    taxonomy: manifest.taxonomy,
    people: async () => people,
    timeline,
    // For someone new, the crowd is everyone.
    rowsOf: async (user) => (parts.has(user) ? rows(user) : '(FROM events LIMIT 0)'),
  });
  return {
    folder,
    manifest,
    people: async () => [...people],
    timeline,
    outline: async (user) => readOutline(db, await rows(user)),
    crowd: crowds.crowd,
    query: db.query,
    close() {
      crowds.close();
      db.close();
    },
  };
}
