// The least that an evaluation could cost: it opens DuckDB, loads zod, and sends prompts of the real size through the SDK.
//
//     node bench/bare.mjs BASE_URL REQUESTS CHARACTERS
import { openDatabase } from '../dist/src/store/database.js';

const [baseURL, requests, characters] = process.argv.slice(2);
const db = await openDatabase({ threads: 1 });
await db.run('SELECT 1');
await import('zod');
const { OpenAI } = await import('openai');
const client = new OpenAI({ baseURL, apiKey: 'none' });
const text = 'A line of a made-up event.\n'.repeat(characters / 27);
let sent = 0;
const send = async () => {
  while (sent++ < Number(requests))
    await client.chat.completions.create({ model: 'm', messages: [{ role: 'user', content: text + sent }] });
};
await Promise.all(Array.from({ length: 8 }, send));
db.close();
