import { appendFileSync, cpSync, readdirSync, renameSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { evaluateAgent, runDialogues } from '../../api/agent/index.js';
import { audit, auditDialogues, evaluate, evaluatePersona, predict, runExperiment } from '../../api/index.js';
import { costText } from '../../src/base/strings.js';
import { play, worldOf } from '../sessions/support.js';
import { omni, ROOT, readJson, scratch } from '../support/omni.js';
import { startServer } from '../support/server.js';
import { grid, importRows, writeScratch } from '../support/tables.js';
import { keen, keenRun, REFUSAL, rightRun, shop, THOUGHT, view } from './runs.js';

const home = scratch();
const folder = join(home, 'runs');
const [data, server] = await Promise.all([shop(), startServer(keen)]);
await keenRun(folder, data, server, { report: false });
await rightRun(folder, data);
const viewer = await view([], home);
afterAll(async () => {
  await server.close();
  expect((await viewer.stop()).code).toBe(0);
});

/** Unlike `fetch`, it sends any path and header as they are. */
function raw(path: string, headers = {}, method = 'GET'): Promise<{ status?: number; body: string }> {
  return new Promise((done, fail) => {
    const sent = request(viewer.url, { path, method, headers, agent: false }, async (response) =>
      done({ status: response.statusCode, body: Buffer.concat(await response.toArray()).toString() }),
    );
    sent.on('error', fail).end();
  });
}

async function api(path: string, name = '', more: Record<string, string> = {}): Promise<any> {
  const { status, body } = await raw(`/api/${path}?${new URLSearchParams({ name, ...more })}`);
  if (status !== 200) throw new Error(`${status}: ${body}`);
  return JSON.parse(body);
}

const found = async (name: string, filters: Record<string, string> = {}): Promise<string[]> =>
  (await api('cases', name, { filters: String(new URLSearchParams(filters)), count: '500' })).rows.map(
    (row: any) => row.title,
  );
const usersOf = (titles: string[]) => [...new Set(titles.map((title) => title.split(':')[0]))];
const listing = async (name: string): Promise<string> =>
  (await api('runs')).split('<li>').find((item: string) => item.includes(`>${name}</a>`)) ?? '';

test('lists each run with its verdict and its spend', async () => {
  const { usage } = readJson(join(folder, 'keen/scores.json'));
  expect(await listing('keen')).toMatch(/not fit for.*69 of 72 answered · 3 failed/);
  expect(await listing('keen')).toContain(`${costText(usage.cost)} spent`);
  expect(await listing('more/right')).toMatch(/No fault was.*Done.*no model calls/);
  expect((await raw('/report?name=keen')).body).toContain('class="explorer"');
});

test('a fault leads to just the cases behind it, the surest first', async () => {
  const { leads } = (await api('outline', 'keen')).guide;
  const titles = await found('keen', { fault: leads.find(({ sign }: any) => sign === 1).id });
  const wrong = Array.from({ length: 24 }, (_, user) => 23 - user).filter((user) => user % 4 && user !== 1);
  expect([titles.length, usersOf(titles)]).toEqual([3 * wrong.length, wrong.map((user) => `u${user}`)]);
});

test('a case has its timeline, truth, reasoning, prompt and raw reply, and a refusal says why', async () => {
  const [first, title = '', last] = await found('keen', { user: 'u2' });
  const { sides, earlier, later } = await api('case', 'keen', { title });
  expect([earlier, later]).toEqual([first, last]);
  expect(sides[0].entry).toMatchObject({
    answers: [['clicked', 'yes (72.0%)', 'no', 'miss', 0.72]],
    reasoning: 'Shopper 2 seems eager.',
  });
  const step = Number(title.split(':')[1]);
  expect(sides[0].entry.before.at(-1)).toContain(`code-2-${step - 1}`);
  const [{ parts }, ...others] = await api('exchanges', 'keen', { title });
  const textOf = (kind: string) => parts.findLast((part: string[]) => part[0] === kind)[2];
  expect([others, textOf('reasoning')]).toEqual([[], THOUGHT]);
  expect(textOf('prompt')).toContain(`code-2-${step}`);
  expect(JSON.parse(textOf('response')).choices[0].message.content).toBe(textOf('reply'));

  const refused = await found('keen', { result: 'No usable reply' });
  expect(usersOf(refused)).toEqual(['u1']);
  expect(JSON.stringify(await api('exchanges', 'keen', { title: refused[0]! }))).toContain(REFUSAL);
});

test('two runs pair by case, and filter by where they differ', async () => {
  const beside = 'more/right';
  expect((await api('outline', 'keen')).others).toEqual([beside]);
  expect(await found('keen', { beside, result: 'Missed here, not there' })).toEqual(
    await found('keen', { result: 'Any miss' }),
  );
  expect(await found('keen', { beside, result: 'Missed there, not here' })).toEqual([]);
  expect(await found('keen', { beside, result: 'Results differ' })).toHaveLength(3 * 18);
});

test('a message that no judge marked is not "No miss", and search takes words and question names in any order', async () => {
  const notes = grid(2, 8, (_, step) => ({ clicked: 0, note: `Thought number ${step}` }));
  const wordy = await importRows(notes, { texts: ['note'] });
  await evaluate({
    data: wordy,
    model: 'baseline:repeat-last',
    report: false,
    workers: 1,
    out: join(folder, 'sample'),
  });
  const ungraded = await found('sample', { result: 'Not graded' });
  expect(ungraded.length).toBeGreaterThan(0);
  expect((await found('sample', { result: 'No miss' })).filter((title) => ungraded.includes(title))).toEqual([]);
  expect(usersOf(await found('keen', { search: 'eager CLICKED code-17-' }))).toEqual(['u17']);
  expect(await found('keen', { search: '"eager seems"' })).toEqual([]);
});

test('follows a live run: its count, its spend, its cases, and then its verdict', async () => {
  const live = join(folder, 'live');
  let release = (): void => {};
  const held = new Promise<void>((resolve) => (release = resolve));
  server.script = async (seen) => (/code-9-/.test(seen.text) ? held.then(() => keen(seen)) : keen(seen));
  const running = keenRun(folder, data, server, { out: live, report: false, concurrency: 1 });
  try {
    const standing = () => api('standing', 'live').catch(String);
    await expect
      .poll(standing, { timeout: 60_000 })
      .toMatch(/Running.* \d+ of 72 answered.* \$0\.0\d*[1-9]\d* spent, and up to/);
    expect((await api('runs')).split('<li>')[1]).toContain('>live</a>');
    await expect.poll(() => found('live', { result: 'Any miss' }), { timeout: 60_000 }).not.toEqual([]);
    expect(await found('live', { result: 'No answer yet', user: 'u9' })).toHaveLength(3);
    expect(await api('verdict', 'live')).toContain('once it has ended');
  } finally {
    release();
    await running;
  }
  expect(await found('live', { result: 'No answer yet' })).toEqual([]);
  expect(await api('verdict', 'live')).toContain('not fit for');

  // As a kill leaves it. The spend is then summed from the journal.
  rmSync(join(live, 'scores.json'));
  appendFileSync(join(live, 'journal.jsonl'), '{"type":"answer","ke');
  expect(await api('standing', 'live')).toBe(await api('standing', 'keen'));
});

describe('opens the cases of', () => {
  const into = (name: string) => ({ out: join(folder, name), report: false, workers: 1 });
  const table = () =>
    writeScratch(
      'a.csv',
      `who,real,twin\n${Array.from({ length: 30 }, (_, row) => `p${row % 10},${row % 2},1\n`).join('')}`,
    );
  const arms = () =>
    writeScratch('arms.json', JSON.stringify([0, 5].map((price) => ({ name: `at ${price}`, scene: { price } }))));
  const talks = (words: string) =>
    writeScratch(
      't.jsonl',
      `${JSON.stringify({
        messages: [
          { role: 'user', content: words },
          { role: 'assistant', content: 'Hello.' },
        ],
      })}\n`.repeat(3),
    );
  const sessions = () => worldOf({ users: 4 });

  test.each<[string, (options: any) => Promise<unknown>, object]>([
    [
      'a forecast',
      (options) => predict({ data, scenes: writeScratch('s.csv', 'id,price\ncheap,1\n'), ...options }),
      { keys: ['u0', 'cheap'] },
    ],
    [
      'an experiment',
      (options) => runExperiment({ data, arms: arms(), users: 3, targets: 1, ...options }),
      { tags: [['Control', 'open']] },
    ],
    [
      'a table',
      ({ workers, ...options }) => audit(table(), { user: 'who', real: 'real', simulated: 'twin', ...options }),
      { answers: [expect.arrayContaining(['yes', 'no', 'miss'])] },
    ],
    [
      'sessions',
      async (options) => play(await sessions(), { sessions: 1, ...options }),
      { turns: expect.arrayContaining([expect.objectContaining({ who: 'Step 1' })]) },
    ],
    [
      'dialogues',
      (options) => runDialogues({ limit: 2, ...options }),
      { turns: expect.arrayContaining([expect.objectContaining({ who: 'User' })]) },
    ],
    [
      'dialogues held elsewhere',
      ({ workers, ...options }) => auditDialogues({ real: talks('hi'), simulated: talks('Good day.'), ...options }),
      { turns: expect.arrayContaining([expect.objectContaining({ text: 'Good day.' })]) },
    ],
    [
      'pairs',
      (options) => evaluatePersona(options),
      { scene: expect.arrayContaining([['Better answer', expect.any(String)]]) },
    ],
    [
      'an agent',
      (options) => evaluateAgent({ limit: 2, model: 'baseline:idle', ...options }),
      { tags: expect.arrayContaining([['Failed', 'miss']]) },
    ],
  ])('%s', async (name, make, entry) => {
    await make(into(name));
    const [title = ''] = await found(name);
    expect((await api('case', name, { title })).sides[0].entry).toMatchObject(entry);
    await expect.poll(() => listing(name), { timeout: 60_000 }).toMatch(/class="subtitle".*>Done</);
  });

  test('a run of 0.1.0', async () => {
    cpSync(join(ROOT, 'test/fixtures/formats/0.1.0/run'), join(folder, 'old'), { recursive: true });
    expect((await found('old')).length).toBeGreaterThan(0);
    await expect.poll(() => listing('old'), { timeout: 60_000 }).toMatch(/class="subtitle".*>Done</);
  });
});

describe('its guards', () => {
  test('it answers on loopback, to its own name and its own pages, and only to reading', async () => {
    const { host, hostname } = new URL(viewer.url);
    const status = async (headers: object, method?: string) =>
      (await raw('/api/cases?name=keen', headers, method)).status;
    expect(hostname).toBe('127.0.0.1');
    for (const headers of [
      { host: 'localhost:9000' },
      { origin: `http://${host}` },
      { 'sec-fetch-site': 'cross-site', 'sec-fetch-dest': 'document' },
    ])
      expect(await status(headers)).toBe(200);
    for (const headers of [
      { host: 'example.test' },
      { host: '127.0.0.1.example.test' },
      { origin: 'http://example.test' },
      { origin: 'http://127.0.0.1:1' },
      { origin: 'null' },
      { 'sec-fetch-site': 'cross-site', 'sec-fetch-dest': 'script' },
      { 'sec-fetch-site': 'same-site', 'sec-fetch-dest': 'iframe' },
    ])
      expect([headers, await status(headers)]).toEqual([headers, 403]);
    for (const method of ['POST', 'PUT', 'DELETE', 'OPTIONS']) expect(await status({}, method)).toBe(405);
  });

  test('it serves no file, and no run outside its folder', async () => {
    const outside = join(home, 'outside');
    cpSync(join(folder, 'keen'), outside, { recursive: true });
    symlinkSync(outside, join(folder, 'linked'));
    for (const path of [
      '/keen/run.json',
      '/../outside/run.json',
      '/%2e%2e/outside/run.json',
      '//viewer.js',
      '/api/constructor',
    ])
      expect((await raw(path)).status).toBe(404);
    for (const name of ['../outside', outside, 'linked', 'keen/../../outside', '\0']) {
      await expect(api('cases', name)).rejects.toThrow('404');
      await expect(found('keen', { beside: name })).rejects.toThrow('404');
    }
    const sent = join(folder, 'sent');
    cpSync(outside, sent, { recursive: true });
    for (const file of ['run.json', 'journal.jsonl', 'scores.json', 'exchanges']) {
      expect(await found('sent')).toHaveLength(72);
      renameSync(join(sent, file), join(home, 'kept'));
      symlinkSync(join(outside, file), join(sent, file));
      await expect(found('sent')).rejects.toThrow(`sent/${file} is a link that leads out`);
      rmSync(join(sent, file));
      renameSync(join(home, 'kept'), join(sent, file));
    }
  });

  test('it writes nothing, and a damaged run spoils no other', async () => {
    const broken = join(folder, '<b>broken');
    cpSync(join(folder, 'keen'), broken, { recursive: true });
    writeFileSync(join(broken, 'run.json'), '{');
    const files = () =>
      readdirSync(folder, { recursive: true }).map((name) => [name, statSync(join(folder, String(name))).mtimeMs]);
    const before = files();
    await expect.poll(() => listing('&#60;b&#62;broken'), { timeout: 60_000 }).toMatch(/class="problem".*run\.json/);
    for (const path of ['/', '/run?name=keen', '/report?name=more/right']) expect((await raw(path)).status).toBe(200);
    expect(files()).toEqual(before);
  });

  test('a missing folder or a taken port is refused with the fix', async () => {
    expect(await omni(['view', 'nowhere'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('nowhere does not exist'),
    });
    expect(await omni(['view', '--port', new URL(viewer.url).port])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('0 for any free one'),
    });
  });
});
