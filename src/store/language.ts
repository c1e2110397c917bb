import type { JsonObject } from '../base/json.js';
import { textIn } from '../trace/content.js';
import type { Language } from '../trace/event.js';
import type { Database } from './database.js';
import { partFile, usersFile } from './layout.js';
import { readParquet } from './sql.js';

/** Chinese where the first profiles and events hold more Chinese characters than Latin words. */
export async function detectLanguage(db: Database, folder: string): Promise<Language> {
  const rows = await db.query<{ text: string }>(`
    (SELECT to_json([left(profile, 2000)]) AS text FROM ${readParquet(usersFile(folder))} LIMIT 50)
    UNION ALL (SELECT context FROM ${readParquet(partFile(folder, 0))} WHERE strlen(context) < 20000 LIMIT 300)`);
  const values = rows.flatMap(({ text }) => Object.values(JSON.parse(text) as JsonObject));
  const text = textIn(values.filter((value) => typeof value === 'string'));
  const count = (pattern: RegExp): number => text.match(pattern)?.length ?? 0;
  return count(/\p{Script=Han}/gu) > count(/[a-z]{2,}/gi) ? 'zh' : 'en';
}
