// The CPU time of the embedding cache with a million texts. Run `npm run build` first.

import { cachedEmbedder } from '../dist/src/models/embeddings/embedder.js';
import { openVectorStore } from '../dist/src/models/embeddings/vector-store.js';
import { cpuSecondsSince, scratchFolder } from './tools.mjs';

const [TEXTS, DIMENSIONS, AT_ONCE] = [1_000_000, 384, 5000];
const folder = scratchFolder();
const vector = new Float32Array(DIMENSIONS).fill(1);

async function pass(name, texts) {
  const before = process.cpuUsage();
  const store = openVectorStore([folder]);
  let made = 0;
  async function make(call) {
    made += call.texts.length;
    return call.texts.map(() => vector);
  }
  const { embed } = cachedEmbedder({ store, countTokens: () => 30, make });
  for (let start = 0; start < texts; start += AT_ONCE) {
    await embed(Array.from({ length: Math.min(AT_ONCE, texts - start) }, (_, at) => `event ${start + at}`));
  }
  store.close();
  return { name, made, cpuSeconds: cpuSecondsSince(before), peakMegabytes: process.resourceUsage().maxRSS >> 10 };
}

console.table([await pass('write all', TEXTS), await pass('open, read one', 1), await pass('read all', TEXTS)]);
