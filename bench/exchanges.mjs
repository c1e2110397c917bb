// What it costs to keep a run's exchanges: their size against their text, and the CPU. Run `npm run build` first.
//
//     node bench/exchanges.mjs [DATA [flags of omni eval]...]
//
// DATA is 4 made-up users by default, and the metering server gives short replies. Each memory is run once to fill the cache, and then from the cache with and
// without its exchanges, so that the difference in CPU is theirs alone.

import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { brotliDecompressSync } from 'node:zlib';
import { measure, rounded } from './measure.mjs';
import { scratchFolder, startMeter } from './tools.mjs';
import { writeTraces } from './traces.mjs';

const memories = (process.env.MEMORIES ?? 'truncate,rag,ledger').split(',');
const scratch = scratchFolder();
const [data = writeTraces(join(scratch, 'traces'), 4, 8143), ...flags] = process.argv.slice(2);

const server = await startMeter();
const model = ['--model', 'openai:m', '--base-url', `${server.url}/v1`];

const total = (sizes) => sizes.reduce((sum, size) => sum + size, 0);
const rows = [];
for (const memory of memories) {
  const out = (name) => join(scratch, `${memory}-${name}`);
  const args = (name) => [
    'eval',
    data,
    '--protocol',
    'official',
    ...model,
    '--memory',
    memory,
    ...flags,
    '--no-report',
    '--out',
    out(name),
  ];
  measure(scratch, args('live'));
  const [off, on] = [measure(scratch, [...args('off'), '--no-exchanges']), measure(scratch, args('on'))];

  const folder = join(out('live'), 'exchanges');
  const files = readdirSync(folder).map((name) => join(folder, name));
  const stored = total(files.map((file) => statSync(file).size));
  const parts = files.filter((file) => file.endsWith('.br'));
  const text = total(parts.map((part) => brotliDecompressSync(readFileSync(part)).length));
  const index = files.filter((file) => file.endsWith('.index')).map((file) => readFileSync(file, 'utf8'));
  const entries = index.join('').trim().split('\n');
  const show = measure(scratch, ['show', out('live'), JSON.parse(entries.at(-1))[1]]);
  const sql = measure(scratch, ['sql', out('live'), 'SELECT sum(strlen(request)) FROM exchanges']);
  rows.push({
    memory,
    exchanges: entries.length,
    'text MB': rounded(text / 1e6),
    'stored MB': rounded(stored / 1e6),
    'text / stored': rounded(text / stored),
    'CPU s off, on': [off.cpuSeconds, on.cpuSeconds],
    'peak MB off, on': [off.megabytes, on.megabytes],
    'show s': show.seconds,
    'sql s, MB': [sql.seconds, sql.megabytes],
  });
}
server.stop();
console.table(rows);
