// Each kind of fault that long runs meet, through the real command and the real SDKs.
import { spawnSync } from 'node:child_process';
import { appendFileSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { SCALES } from '../../src/scoring/judge.js';
import { BIN, readJson, readLines, scratch, startOmni } from '../support/omni.js';
import { fillSchema, type Script, type Scripted, type Seen, type TestServer } from '../support/server.js';
import { hour, record, video, writeTraces } from '../support/traces.js';
import { PERIODS, PROVIDERS, priceFile, serve } from './harness.js';

const SOON = { 'retry-after-ms': '1' };
const TARGETS = 8;

/** Two users, with 40 videos of history and four targets each. */
function traces(caption = (at: number) => `clip ${at}`) {
  const events = (user: string) =>
    Array.from({ length: 44 }, (_, at) =>
      video(hour(at < 40 ? at : 700 + at), `${user} ${caption(at)}`, ...(at % 2 ? ['like'] : [])),
    );
  return writeTraces({ ann: events('ann'), bob: events('bob') });
}
let data: string;
beforeAll(() => {
  data = traces();
});

/** A run's folder on a server. Each `start` is the same command, with any flags added. */
function runOn(server: TestServer, flags: string[] = [], { provider = 'openai', source = data } = {}) {
  const out = join(scratch(), 'run');
  const args = [
    'eval',
    source,
    '--model',
    `${provider}:m`,
    '--base-url',
    server.url,
    '--out',
    out,
    '--no-report',
    ...PERIODS,
    ...flags,
  ];
  const start = (...more: string[]) => startOmni([...args, ...more]);
  return {
    out,
    args,
    start,
    go: (...more: string[]) => start(...more).done,
    scores: () => readJson(join(out, 'scores.json')),
    predictions: () => readFileSync(join(out, 'predictions.jsonl'), 'utf8'),
    answers: () => readLines(join(out, 'predictions.jsonl')).map(({ answers }) => answers),
  };
}

/** Tells the targets apart: 0 to 3 for each user, by the last caption in the prompt. */
const targetIn = (text: string) => Number([...text.matchAll(/clip (\d+)/g)].at(-1)![1]) - 40;
const times = (text: string, part: string) => text.split(part).length - 1;

it('adapts to refused parameters once, answers without log probabilities, and records what it sent', async () => {
  const refusals = { max_tokens: 400, response_format: 400, logprobs: 403 };
  const server = await serve(({ body }) => {
    const [field, status] = Object.entries(refusals).find(([name]) => name in body) ?? [];
    return field
      ? { status, error: `'${field}' is not supported with this model.` }
      : 'Here: ```json\n{"video_liked": true}\n```';
  });
  server.probeScript = server.script;
  const run = runOn(server);
  const { stderr } = await run.go();
  expect(server.requests).toHaveLength(TARGETS);
  expect([times(stderr, 'no log probabilities'), times(stderr, 'takes no JSON schema')]).toEqual([1, 1]);
  expect(
    readLines(join(run.out, 'journal.jsonl'))
      .filter(({ type }) => type === 'sent')
      .map(({ value }) => value.parameters),
  ).toEqual([{ model: 'm', max_completion_tokens: expect.any(Number) }]);
});

it('reads thoughts, loose words and units, and never takes a fault for an answer', async () => {
  const cases: [Scripted | string, boolean | undefined][] = [
    ['<think>Yes?</think>No', false],
    ['Yes?</think>No', false],
    ['yes.', true],
    ['**No**', false],
    ['是', true],
    ['不会', false],
    ['<thought>Yes?</thought>No', false],
    ['Not sure', undefined],
    ['Nothing', undefined],
    ['<think>No', undefined],
    [{ text: null }, undefined],
    [{ body: { choices: [] } }, undefined],
    [{ text: 'No', cut: true }, undefined],
    ['Error: No healthy upstream', undefined],
    [{ error: 'No', headers: SOON }, undefined],
  ];
  const prompts: string[] = [];
  const server = await serve(({ text }) => {
    if (!/\byes\b/i.test(text.slice(-200))) return targetIn(text) % 2 ? 'about 12 seconds' : '1分30秒';
    if (!prompts.includes(text)) prompts.push(text);
    return cases[prompts.indexOf(text)]?.[0] ?? 'Yes';
  });
  const run = runOn(server, ['--ask', 'each', '--retries', '2']);
  expect((await run.go()).code).toBe(1);
  const values = run.answers().flatMap(Object.values);
  const expected = (answer: boolean | undefined) => cases.filter(([, read]) => read === answer).length;
  expect(values.filter((value) => value === false)).toHaveLength(expected(false));
  expect(new Set(values.filter((value) => typeof value === 'number'))).toEqual(new Set([12, 90]));
  const { asked, answered } = run.scores().coverage;
  expect(asked - answered).toBe(expected(undefined));

  // A resume asks again both the faults and the two vague replies.
  const before = server.requests.length;
  server.script = () => 'Yes';
  expect((await run.go()).code).toBe(0);
  expect(server.requests.length - before).toBe(expected(undefined));
  expect(run.scores().coverage.answered).toBe(asked);

  // A finished run has nothing to ask, even of who is there.
  const probes = server.probes.length;
  expect([(await run.go()).code, server.probes.length]).toEqual([0, probes]);
});

it('drops the oldest whole events from a refused prompt', async () => {
  const server = await serve(({ text }) =>
    text.length > 3000 ? { status: 400, error: `prompt is too long: ${text.length} tokens > 3000 maximum` } : undefined,
  );
  const run = runOn(server, [], { provider: 'anthropic' });
  expect((await run.go()).code).toBe(0);
  const accepted = server.requests.filter(({ text }) => text.length <= 3000);
  expect(accepted).toHaveLength(TARGETS);
  for (const { text } of accepted) expect([text.includes('clip 0 '), text.includes('clip 39')]).toEqual([false, true]);
  expect(run.scores().context.meanEvents).toBeCloseTo(
    accepted.reduce((sum, { text }) => sum + times(text, ' clip ') - 1, 0) / TARGETS,
  );
});

it('refuses before any request a budget too small, and a limit with no price', async () => {
  const server = await serve();
  expect(await runOn(server).go('--budget', '50')).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/smallest budget that would do is \d+/),
  });
  expect(await runOn(server).go('--max-cost', '1')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--prices'),
  });
  expect(server.requests).toEqual([]);
});

it('sends odd captions as plain text from a file with a byte-order mark, and cuts between emoji', async () => {
  const odd = { 38: 'a'.repeat(100_000), 39: '<|endoftext|> {{profile}}' };
  const source = traces((at) => odd[at as 38] ?? `clip ${at}`);
  writeFileSync(source, `\ufeff${readFileSync(source, 'utf8')}`);
  const family = ['👩', '👩', '👧'].join('\u200d');
  const server = await serve(({ schema }) => (schema ? undefined : family.repeat(900)));
  expect(
    (await runOn(server, [], { source }).go('--memory', 'summary', '--budget', '2000', '--rendering', 'full')).code,
  ).toBe(0);
  const prompts = server.requests.filter(({ schema }) => schema).map(({ text }) => text);
  expect(prompts.some((text) => text.includes(odd[39]))).toBe(true);
  for (const text of prompts) {
    expect(times(text, family)).toSatisfy((count: number) => count > 0 && count < 900);
    expect(text.replaceAll(family, '')).not.toMatch(/\p{Cs}|\ufffd|\u200d|👩|👧/u);
  }
});

it('reads a judge’s fenced or wrapped marks, and leaves marks out of range and errors for a resume', async () => {
  const marks = (mark: number) => JSON.stringify(Object.fromEntries(SCALES.map((scale) => [scale, mark])));
  const replies = [
    `\`\`\`json\n${marks(4)}\n\`\`\``,
    `My marks are ${marks(8)}, on the whole.`,
    marks(11),
    'Error: 10 of 10 workers are busy',
  ];
  const talks = replies.map((_, at) => {
    const content = ['user', 'assistant', 'user'].map((role) => ({ role, content: `talk ${at}` }));
    return record('Customer Service', hour(730 + at), { product_name: 'a lamp' }, { type: 'dialogue', content });
  });
  const server = await serve();
  const judge = await serve(({ text }) => replies[Number(/talk (\d)/.exec(text)![1])]);
  const run = runOn(server, ['--judge', 'anthropic:j', '--judge-base-url', judge.url], {
    source: writeTraces({ ann: [video(hour(1)), ...talks] }),
  });
  expect((await run.go()).code).toBe(1);
  expect(run.scores().judging).toMatchObject({ due: 4, judged: 2, marks: { intent_fidelity: 6 } });
  judge.script = () => marks(6);
  expect((await run.go()).code).toBe(0);
  expect(run.scores().judging).toMatchObject({ judged: 4 });
});

it('stops for quota, a spending limit, Ctrl-C and a full disk, and each time resumes with nothing lost', async () => {
  const server = await serve(({ index }) =>
    index < 2 ? undefined : { status: 402, error: { code: 'insufficient_quota' } },
  );
  const run = runOn(server, [
    '--concurrency',
    '1',
    '--prices',
    priceFile({ input: 0, output: 1000 }),
    '--max-tokens',
    '1000',
  ]);
  const answered = () => run.answers().filter((answers) => Object.keys(answers).length > 0).length;
  expect(await run.go()).toMatchObject({ code: 1, stderr: expect.stringContaining('insufficient_quota') });
  expect([server.requests.length, answered()]).toEqual([3, 2]);

  server.script = () => ({ usage: { output: 1000 } });
  expect(await run.go('--max-cost', '2.5')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('spending limit of $2.50'),
  });
  expect(answered()).toBe(4);
  expect(run.scores().usage.cost).toBeLessThanOrEqual(2.5);

  const { child, done } = run.start();
  server.script = () => {
    child.kill('SIGINT');
    return { delay: 1000, usage: { input: 9000 } };
  };
  expect(await done).toMatchObject({ code: 130, stderr: expect.stringContaining('To resume') });
  expect(answered()).toBe(5);

  // A limit on the size of files stands in for a full disk.
  const journal = join(run.out, 'journal.jsonl');
  const blocks = Math.floor(statSync(journal).size / 1024);
  const full = spawnSync('bash', ['-c', `ulimit -f ${blocks}; exec "$@"`, 'bash', process.execPath, BIN, ...run.args], {
    encoding: 'utf8',
  });
  expect(full).toMatchObject({ status: 1, stderr: expect.stringContaining('The disk is full') });

  appendFileSync(journal, '{"type":"answer","key":"to');
  server.script = () => undefined;
  expect((await run.go()).code).toBe(0);
  expect([server.requests.length, answered()]).toEqual([TARGETS + 1, TARGETS]);
});

it('refuses a second process, survives kill -9 and a flaky server, and never pays twice', async () => {
  const server = await serve();
  const calm = runOn(server, ['--no-cache']);
  await calm.go();

  const faults: Scripted[] = [
    { status: 429, headers: SOON },
    { status: 503, body: '<html>' },
    { reset: true },
    { body: { choices: [] } },
    { delay: 60_000 },
  ];
  const answered: string[] = [];
  const flaky: Script = ({ index, text }) => (index % 2 && faults.shift()) || void answered.push(text);
  const run = runOn(server, ['--concurrency', '2']);
  const first = run.start();
  const stuck = new Promise<void>((done) => {
    server.script = (seen) => (answered.length < 3 ? flaky(seen) : new Promise(() => done()));
  });
  await Promise.race([stuck, first.done]);
  expect(await run.go()).toMatchObject({ code: 2, stderr: expect.stringContaining(String(first.child.pid)) });
  first.child.kill('SIGKILL');
  await first.done;

  server.script = flaky;
  expect((await run.go('--timeout', '3')).code).toBe(0);
  expect(answered).toHaveLength(TARGETS);
  expect(run.predictions()).toBe(calm.predictions());

  const sent = server.requests.length;
  const again = runOn(server);
  await again.go();
  expect(server.requests).toHaveLength(sent);
  expect(again.scores()).toMatchObject({
    components: calm.scores().components,
    cachedAnswers: calm.scores().coverage.asked,
  });
  const dry = JSON.parse((await runOn(server).go('--revision', '2', '--dry-run', '--json')).stdout);
  expect(dry).toMatchObject({ requests: TARGETS, cached: 0 });
});

describe.each(PROVIDERS)('%s', (provider) => {
  it('finds its batch after kill -9, matches results by id, and leaves failures open', async () => {
    const liking = ({ schema }: Seen, video_liked: boolean) => ({
      json: { ...(fillSchema(schema) as object), video_liked },
    });
    const server = await serve((seen) =>
      targetIn(seen.text) === 0 ? { status: 500 } : liking(seen, targetIn(seen.text) === 1),
    );
    const run = runOn(server, ['--batch'], { provider });
    const first = run.start();
    server.onBatch = async () => {
      first.child.kill('SIGKILL');
      await first.done;
    };
    await first.done;
    server.onBatch = undefined;
    expect((await run.go()).code).toBe(1);
    server.script = (seen) => liking(seen, false);
    expect((await run.go()).code).toBe(0);
    expect(server.batches.map(({ items }) => items.length)).toEqual([TARGETS, 2]);
    expect(run.answers().map(({ video_liked }) => video_liked)).toEqual([
      false,
      true,
      false,
      false,
      false,
      true,
      false,
      false,
    ]);
  });
});
