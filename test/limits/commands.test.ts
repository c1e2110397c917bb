// Each input is far past its limit and larger than the heap, so a command that held it whole would crash.
import { appendFileSync, existsSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { beforeAll, expect, it } from 'vitest';
import { omni, scratch } from '../support/omni.js';
import { startServer } from '../support/server.js';
import { hour, video, writeTraces } from '../support/traces.js';

const cwd = scratch();
const MB = 2 ** 20;
const capped = (line: string, ...more: string[]) =>
  omni([...line.split(' '), ...more], { cwd, env: { NODE_OPTIONS: '--max-old-space-size=96' } });

function write(name: string, ...parts: (string | Buffer)[]): void {
  for (const part of parts) appendFileSync(join(cwd, name), part);
}

const huge = Buffer.alloc(100 * MB, 'a');
const deep = Buffer.alloc(20 * MB, '[');
const USER = '{"ann": {"user_profile": "Ann.", "action_history": [{"context": ';
const IMPORT = '--out refused --user user --time time --flags clicked';
const EVAL = 'eval traces.json --history-share 0.5 --no-report';

beforeAll(() => {
  writeTraces({ ann: [video(hour(1)), video(hour(2))] }, join(cwd, 'traces.json'));
  write('large.json', USER, '"', huge, '"}]}}');
  write('deep.json', USER, deep);
  write('cell.csv', 'user,time,clicked\n1,2025-09-01,"', huge, '"\n');
  write('wide.csv', `user,time,clicked,${Array.from({ length: 50_000 }, (_, place) => `c${place}`)}\n1,2025-09-01,1\n`);
  write('deep.jsonl', '{"id": "ann:1", "answers": ', deep);
  write('whole.json', '');
  truncateSync(join(cwd, 'whole.json'), 501 * MB);
  write('whole.json.gz', ...Array<Buffer>(501).fill(gzipSync(Buffer.alloc(MB, ' '))));
});

it.for([
  ['an event’s size', 'targets large.json', /large.json, line 1.*limit of 4 MiB/],
  ['an event’s nesting', 'targets deep.json', /deep.json, line 1.*limit of 64 levels/],
  ['a table’s row', `import cell.csv ${IMPORT}`, /cell.csv.*limit of 4 MB/],
  ['a table’s columns', `import wide.csv ${IMPORT}`, /wide.csv.*limit is 1000/],
  [
    'a JSON file’s nesting',
    'score traces.json --history-share 0.5 --predictions deep.jsonl',
    /deep.jsonl, line 1.*limit of 200 levels/,
  ],
  ['a file read whole', `import cell.csv ${IMPORT} --taxonomy whole.json`, /whole.json.*limit of 500 MB/],
  [
    'a file read whole, once unzipped',
    `import cell.csv ${IMPORT} --taxonomy whole.json.gz`,
    /whole.json.gz.*limit of 500 MB/,
  ],
] as const)('refuses past the limit on %s', async ([, line, message]) => {
  const { code, stdout, stderr } = await capped(line);
  expect(stderr.trim().split('\n').at(-1)).toMatch(message);
  expect([code, stdout, existsSync(join(cwd, 'refused'))]).toEqual([2, '', false]);
});

it('refuses past the limit on a model’s reply, and leaves the target open', async () => {
  const server = await startServer(() => 'a'.repeat(20 * MB));
  try {
    const { code, stdout, stderr } = await capped(
      `${EVAL} --model openai:endless --base-url ${server.url} --retries 0`,
    );
    expect(stdout + stderr).toContain('limit of 16 MB');
    expect(code).toBe(1);
  } finally {
    await server.close();
  }
});

it.for(['stdout', 'stderr'])('ends a plug-in whose line on %s never does', async (stream) => {
  const program = `const { writeSync } = require('node:fs');
    const block = Buffer.alloc(2 ** 20, 'a');
    for (let count = 0; count < 200; count++) writeSync(${stream === 'stdout' ? 1 : 2}, block);`;
  writeFileSync(join(cwd, `${stream}.cjs`), program);
  const { code, stderr } = await capped(`${EVAL} --model`, `exec:${process.execPath} ${stream}.cjs`);
  expect(stderr).toMatch(stream === 'stdout' ? /line of over 64 MB/ : /ended early/);
  expect(code).toBe(1);
});
