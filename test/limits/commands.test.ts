// Each input is far past its limit and larger than the heap, so a command that held it whole would crash.
import { appendFileSync, existsSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { beforeAll, expect, it, onTestFinished } from 'vitest';
import { omni, ROOT, scratch, startOmni } from '../support/omni.js';
import { startServer } from '../support/server.js';
import { hour, video, writeTraces } from '../support/traces.js';

const cwd = scratch();
const MB = 2 ** 20;
const env = { NODE_OPTIONS: '--max-old-space-size=96' };
const capped = (line: string, ...more: string[]) => omni([...line.split(' '), ...more], { cwd, env });

function write(name: string, ...parts: (string | Buffer)[]): void {
  for (const part of parts) appendFileSync(join(cwd, name), part);
}

const huge = Buffer.alloc(100 * MB, 'a');
const deep = Buffer.alloc(15 * MB, '[');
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
  write('results.jsonl', '{"custom_id": "a", "error": "', huge.subarray(0, 17 * MB), '"}\n');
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
  [
    'a line of results',
    `${EVAL} --model openai:m --out refused --results-in results.jsonl`,
    /results.jsonl, line 1.*limit of 16 MB/,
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

const nested = `${'['.repeat(7 * MB)}${']'.repeat(7 * MB)}`;

it.for([
  ['openai', 'size', { text: huge.toString('latin1') }, 'limit of 16 MB'],
  ['anthropic', 'nesting', { body: nested, headers: { 'content-type': 'application/json' } }, 'limit of 200 levels'],
  ['openai --batch', 'size', { text: huge.toString('latin1') }, 'not among the results'],
  ['anthropic --batch', 'size', { text: huge.toString('latin1') }, 'not among the results'],
] as const)('with %s, refuses a reply past the limit on %s, and keeps the others', async ([way, , reply, message]) => {
  const server = await startServer(({ index }) => (index === 1 ? reply : undefined));
  onTestFinished(() => server.close());
  const flags = `--model ${way.replace(/\w+/, '$&:m')} --base-url ${server.url} --retries 0 --repeats 2 --no-cache`;
  const { code, stderr } = await capped(`${EVAL} ${flags} --out ${way.replace(' ', '')}`);
  expect(stderr).toContain('1 piece of work failed');
  expect(stderr).toContain(message);
  expect(code).toBe(1);
});

it('ends an MCP server whose answer is past the limit', async () => {
  const server = join(ROOT, 'test/agent/programs/faulty-server.mjs');
  const { code, stderr } = await capped('agent traverse --', process.execPath, server, 'flood');
  expect(stderr).toContain('limit of 16 MB on a call to look');
  expect(code).toBe(1);
});

it('leaves an MCP client whose message is past the limit', async () => {
  const { child, done } = startOmni(['agent', 'serve'], { env });
  child.stdin!.on('error', () => {}).end(huge);
  expect(await done).toMatchObject({ code: 2, stderr: expect.stringContaining('limit of 16 MB') });
});

it.for(['stdout', 'stderr'])('ends a plug-in whose line on %s never does', async (stream) => {
  const program = `const { writeSync } = require('node:fs');
    const block = Buffer.alloc(2 ** 20, 'a');
    for (let count = 0; count < 200; count++) writeSync(${stream === 'stdout' ? 1 : 2}, block);`;
  writeFileSync(join(cwd, `${stream}.cjs`), program);
  const { code, stderr } = await capped(`${EVAL} --model`, `exec:${process.execPath} ${stream}.cjs`);
  expect(stderr).toMatch(stream === 'stdout' ? /line over the limit of 16 MB/ : /ended early/);
  expect(code).toBe(1);
});
