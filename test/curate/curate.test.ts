import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { type CurateOptions, curate } from '../../api/data/curate.js';
import { importData } from '../../api/data/import.js';
import { curateReport } from '../../reports/data/curate.js';
import { renderTerminal } from '../../reports/render/terminal.js';
import { pick, seeded } from '../../src/base/random.js';
import { openDataset } from '../../src/store/open.js';
import { writeSample } from '../../src/trace/sample/index.js';
import { omni, omniJson, ROOT, readJson, scratch } from '../support/omni.js';
import { startServer } from '../support/server.js';
import { hour, record, type Traces, video, writeTraces } from '../support/traces.js';

async function contentOf(folder: string) {
  const dataset = await openDataset(folder);
  const [users, events] = await Promise.all(
    ['users', 'events'].map((view) =>
      dataset.query<any>(`FROM ${view} ORDER BY user_id${view === 'events' ? ', event_index' : ''}`),
    ),
  );
  dataset.close();
  const files = ['manifest.json', 'account.json'].map((name) => readFileSync(join(folder, name), 'utf8'));
  return { users: users!, events: events!, text: JSON.stringify([users, events]) + files.join('') };
}

async function curated(traces: Traces, options: Partial<CurateOptions> = {}) {
  const out = join(scratch(), 'out');
  const { account } = await curate({ data: writeTraces(traces), out, ...options });
  return { account: account!, out, ...(await contentOf(out)) };
}

const chat = (time: string, ...turns: string[]) =>
  record(
    'Customer Service',
    time,
    { ticket_category: 'refund' },
    { type: 'dialogue', content: turns.map((content) => ({ role: 'user', content })) },
  );

test('planted details leave every field, and the account holds none of them', async () => {
  const planted = [
    '13800138000',
    'ann@example.com',
    '4242424242424242',
    '110105194912310021',
    'example.org/me',
    '12 Oak Street',
    '4085550111',
    'Byron',
    'ann_the_user',
    'bob_the_user',
  ];
  const { account, events, users, text } = await curated({
    ann_the_user: {
      user_profile: 'ann_the_user lives at 12 Oak Street.',
      contact: { phoneNumber: 4085550111, last_name: 'Byron' },
      action_history: [
        chat(hour(1), '我的电话13800138000', 'card 4242424242424242'),
        record('Search Behavior', hour(2), null, { type: 'search', keyword: '身份证110105194912310021' }),
        record('Live Streaming', hour(3), {
          live_title: 'hi',
          items: [{ note: ['ann@example.com'] }],
          author_id: 'bob_the_user',
          live_total_view_duration: 13900139000,
        }),
        { ...record('E-commerce', hour(4), { product_id: '4111111111111111' }), referrer: 'example.org/me' },
      ],
    },
    bob_the_user: [video(hour(1))],
  });
  for (const value of planted) expect(text).not.toContain(value);
  expect(account.details).toMatchObject({
    replaced: { phone: 2, email: 1, card: 1, id: 1, link: 1, address: 1, name: 1 },
    records: 4,
    profiles: 1,
  });
  const bob = users.find((user) => user.events === 1).user_id;
  expect(JSON.parse(events.find((event) => event.scenario === 'live').context)).toMatchObject({
    author_id: bob,
    live_total_view_duration: 13900139000,
  });
  expect(events.find((event) => event.scenario === 'shop').item).toBe('4111111111111111');
  expect(account.notCovered.join()).toMatch(/Names in running text were not looked for/);
});

test('details leave keys, roles, items, nested fields, labelled lines and hidden numbers too', async () => {
  const { text, events } = await curated({
    '7654321': {
      user_profile: 'first_name: Ada\nphone_number: 4085550111\nzip: 19901\ntown: Hull',
      name: 'Ada Byron',
      address: { line1: 'Rose Cottage', latitude: 51.50135 },
      contacts: { 'carl@example.com': 1, 'dora@example.com': 2, bob_the_user: 3 },
      action_history: [
        { ...video(hour(1), 'thanks bob_the_user!'), login: 7654321, device_owner_code: '7654321', who: 13800138000 },
        video(hour(2), '{"tel": "4085550122"}'),
        record('E-commerce', hour(3), { product_id: '7654321:wishlist' }),
        record('Customer Service', hour(4), null, {
          type: 'dialogue',
          content: [
            { role: 'eve@example.com', content: 'Hello', type: 'example.org/ticket' },
            { role: 'user', content: 'Where is my parcel?' },
          ],
        }),
      ],
    },
    bob_the_user: [video(hour(1))],
  });
  expect(text).not.toMatch(/7654321|Ada|40855501|\b19901\b|Rose|51\.50135|example\.|bob_the_user|13800138000/);
  expect(text).toContain('town: Hull');
  expect(new Set(text.match(/item_[\da-f]{16}/g)).size).toBe(3);
  expect(JSON.parse(events.find(({ scenario }) => scenario === 'service').actions)).toMatchObject([
    { type: 'dialogue', content: [{ role: '<EMAIL>' }, { role: 'user' }] },
  ]);
});

test("an item is checked like any text, and an action's number is never taken for a user", async () => {
  const [log, data, out, harmfulWords] = ['log.csv', 'data', 'out', 'words'].map((name) => join(scratch(), name));
  writeFileSync(
    log!,
    'user,time,callee,ok\na,2024-01-01,13800138000,1\na,2024-01-02,free money,1\na,2024-01-03,42,0\n',
  );
  writeFileSync(harmfulWords!, 'free money');
  await importData(log!, { out: data!, user: 'user', time: 'time', item: 'callee', flags: ['ok'] });
  await curate({ data, out: out!, harmfulWords });
  const { events, text } = await contentOf(out!);
  expect(events.map(({ item }) => item)).toEqual([expect.stringMatching(/^item_/), '42']);
  expect(text).not.toContain('13800138000');
  const followed = await curated({ 1: [record('Video Browsing', hour(1), {}, { type: 'follow', follow: 1 })] });
  expect(JSON.parse(followed.events[0].actions)).toEqual([{ type: 'follow', follow: 1 }]);
});

test('repeats, outliers and listed words are dropped, and counted', async () => {
  const watched = (i: number, seconds: number) =>
    record('Video Browsing', hour(i), { caption: `clip ${i}` }, { type: 'watch', play_duration: seconds });
  const harmfulWords = join(scratch(), 'words.txt');
  writeFileSync(harmfulWords, '\ufeff# scams\r\nfree  money\r\n赌博\r\nass\r\n');
  const { account, events } = await curated(
    {
      ann: [
        ...Array.from({ length: 199 }, (_, i) => watched(i, i + 1)),
        watched(200, 90_000),
        watched(0, 1),
        watched(0, 1),
      ],
      bob: [
        chat(hour(1), 'FREE money!'),
        chat(hour(2), '来赌博吧'),
        chat(hour(3), 'a first class pass'),
        chat(hour(3), 'same time, other words'),
      ],
    },
    { percentile: 99.5, harmfulWords },
  );
  expect(account).toMatchObject({
    repeats: { dropped: 2 },
    outliers: { dropped: 1, limits: [{ question: 'video_watch_seconds', limit: 199, dropped: 1 }] },
    harm: { byWords: 2 },
    after: { events: 201 },
  });
  expect(events).toHaveLength(201);
});

test('with every step skipped the copy is the same data, and OmniBehavior JSON survives a round trip', async () => {
  const data = writeTraces({
    ann: [video(hour(1)), video('2025-09-01'), record('E-commerce', hour(2), { product_id: 'LONG' })],
    nobody: [],
  });
  writeFileSync(data, readFileSync(data, 'utf8').replace('"LONG"', '6581548508885704311'));
  const out = join(scratch(), 'out');
  const { account } = await curate({ data, out, skip: ['repeats', 'outliers', 'text', 'details', 'ids'] });
  expect(account!.after).toEqual(account!.before);
  const omnibehavior = join(scratch(), 'clean.json');
  const cleaned = await curate({ data, out, omnibehavior });
  expect((await importData(omnibehavior, { out: join(scratch(), 'again') })).hash).toBe(cleaned.account!.after.hash);
  expect((await contentOf(out)).text).toContain('\\"product_id\\":6581548508885704311');
});

test('new ids repeat only with a kept salt', async () => {
  const saltFile = join(scratch(), 'salt');
  const idWith = async (options = {}) => (await curated({ ann: [video(hour(1))] }, options)).users[0].user_id;
  const ids = [await idWith({ saltFile }), await idWith({ saltFile }), await idWith()];
  expect(ids[0]).toMatch(/^user_[\da-f]{16}$/);
  expect(ids[1]).toBe(ids[0]);
  expect(ids[2]).not.toBe(ids[0]);
  const omnibehavior = scratch();
  await expect(idWith({ omnibehavior, saltFile: join(omnibehavior, 'salt') })).rejects.toThrow(/shared with it/);
});

test('planted clusters each give one user, who stands for its size', async () => {
  const random = seeded('clusters');
  const kinds = [
    { name: 'gamer', size: 30, age: 20, topic: 'games', events: 40, live: 0.9 },
    { name: 'cook', size: 14, age: 45, topic: 'food', events: 40, live: 0.5 },
    { name: 'farmer', size: 10, age: 60, topic: 'farming', events: 12, live: 0.9 },
    { name: 'parent', size: 6, age: 33, topic: 'toys', events: 25, live: 0.1 },
  ];
  const users = kinds.flatMap(({ name, size, age, topic, events, live }) =>
    Array.from({ length: size }, (_, i) => {
      const action_history = Array.from({ length: events + Math.floor(random() * 6) }, (_, n) => {
        const about = random() < 0.75 ? topic : pick(kinds, random).topic;
        const isLive = random() < live;
        return record(isLive ? 'Live Streaming' : 'E-commerce', hour(7 * n), {
          [isLive ? 'live_category' : 'category_level1_name']: about,
        });
      });
      return [`${name}${i}`, { user_profile: `Aged ${age + Math.floor(random() * 8)}.`, action_history }];
    }),
  );
  for (const seed of [1, 2]) {
    const { account } = await curated(Object.fromEntries(users), { users: 4, seed, skip: ['ids'] });
    expect(account.users!.chosen.map(({ user, represents }) => [user.replace(/\d+/, ''), represents])).toEqual(
      kinds.map(({ name, size }) => [name, size]),
    );
    expect(account.users!.groups.map(({ group }) => group)).toEqual([
      'demographics',
      'activity',
      'interests',
      'scenarios',
    ]);
    for (const { weighted, random } of account.users!.groups) expect(weighted).toBeLessThan(random / 2);
  }
});

test('users who are all alike still give the number asked for', async () => {
  const alike = Object.fromEntries(
    ['a', 'b', 'c', 'd'].map((id) => [id, { user_profile: '', action_history: [video(hour(1))] }]),
  );
  expect((await curated(alike, { users: 3 })).users).toHaveLength(3);
  await expect(curated(alike, { users: 5 })).rejects.toThrow(/more than the data's 4 users/);
});

test("a table's links stay apart as items, and its hidden columns can go", async () => {
  const [log, data, out] = ['log.csv', 'data', 'out'].map((name) => join(scratch(), name)) as [string, string, string];
  writeFileSync(
    log,
    'user,time,page,device,read\n1,2024-01-01,https://example.com/a,d-77,1\n1,2024-01-02,https://example.com/b,d-77,0\n2,2024-01-03,https://example.com/a,d-78,\n',
  );
  await importData(log, { out: data, user: 'user', time: 'time', item: 'page', flags: ['read'], hide: ['device'] });
  await curate({ data, out, dropExtra: true });
  const { events, text } = await contentOf(out);
  events.sort((a, b) => a.time - b.time);
  expect(text).not.toMatch(/example\.com|d-77/);
  expect(events.map(({ item }) => item === events[0].item)).toEqual([true, false, true]);
  expect(events.map(({ outcomes }) => outcomes[0]?.value)).toEqual([1, 0, undefined]);
  for (const path of [data, join(data, 'inner')])
    await expect(curate({ data, out: path })).rejects.toThrow(/never changed/);
});

test('users who are items to each other get their new ids there too', async () => {
  const [log, data, out] = ['log.csv', 'data', 'out'].map((name) => join(scratch(), name)) as [string, string, string];
  writeFileSync(log, 'member,time,author_id,user_level,followed\n1.0,2024-01-01,2,2,1\n2.0,2024-01-02,1,high,0\n');
  await importData(log, { out: data, user: 'member', time: 'time', item: 'author_id', flags: ['followed'] });
  await curate({ data, out });
  const [first, second] = (await contentOf(out)).events.sort((a, b) => a.time - b.time);
  expect([first.item, JSON.parse(first.context), first.extra]).toEqual([
    second.user_id,
    { author_id: second.user_id, user_level: '2' },
    null,
  ]);
});

test('an account of format 1 still gives its report', () => {
  const account = readJson(join(ROOT, 'test/fixtures/formats/curation-1.json'));
  expect(renderTerminal(curateReport(account))).toMatch(/kept 6 of 24 users.*demographics/s);
});

test('a model is sent each text once, after the rules, and a dry run sends nothing', async () => {
  const server = await startServer(({ text, schema }) => ({
    json: {
      harmful: text.includes('poison'),
      names: text.includes('Ada') ? ['Ada Byron'] : [],
      ...(JSON.stringify(schema).includes('cleaned') && { cleaned: 'Ada Byron cooks' }),
    },
  }));
  const scene = { caption: 'Dinner', ocr: 'Ada Byron c00ks xq' };
  const data = writeTraces({
    ann: [1, 2]
      .map((i) => record('Video Browsing', hour(i), scene))
      .concat(chat(hour(3), 'I am Ada Byron, on 408-555-0111'), chat(hour(4), 'how to poison')),
  });
  const out = join(scratch(), 'out');
  const args = ['curate', data, '--out', out, '--model', 'openai:curator', '--base-url', server.url];
  const dry = await omniJson([...args, '--dry-run']);
  expect([server.requests.length, existsSync(out)]).toEqual([0, false]);
  const prices = join(scratch(), 'prices.json');
  writeFileSync(prices, JSON.stringify({ models: { 'openai:curator': { input: 1000, output: 1000 } } }));
  const stopped = await omni([...args, '--prices', prices, '--max-cost', '0.01']);
  expect([stopped.code, server.requests.length, existsSync(out)], stopped.stderr).toEqual([1, 0, false]);
  const account = await omniJson(args);
  expect(server.requests).toHaveLength(dry.requests);
  expect(dry.requests).toBe(6);
  expect(server.requests.map(({ text }) => text).join()).not.toContain('555');
  expect(account).toMatchObject({
    harm: { byModel: 1 },
    details: { replaced: { name: 3, phone: 1 } },
    after: { events: 3 },
  });
  const { text } = await contentOf(out);
  expect(text).toContain('<NAME> cooks');
  expect(text).not.toMatch(/Byron|poison/);
  await omniJson(args);
  expect(server.requests).toHaveLength(6);
  await server.close();
});

test('a text that the model does not answer for is never let through', async () => {
  const server = await startServer(({ text }) => (text.includes('odd') ? 'I cannot help.' : { json: { names: [] } }));
  const out = join(scratch(), 'out');
  const data = writeTraces({ ann: [video(hour(1), 'odd words'), video(hour(2), 'plain words')] });
  const options = { data, out, model: { model: 'openai:shy', baseUrl: server.url }, modelFor: ['names'] as const };
  expect((await curate(options)).job).toMatchObject({
    state: 'failed',
    reason: expect.stringContaining('--drop-unchecked'),
  });
  expect(existsSync(out)).toBe(false);
  expect((await curate({ ...options, dropUnchecked: true })).account).toMatchObject({
    unchecked: { dropped: 1 },
    after: { events: 1 },
  });
  await server.close();
});

test('a curated dataset evaluates like any other, and its input is untouched', async () => {
  const cwd = scratch();
  writeSample(join(cwd, 'raw'), { users: 5, events: 300 });
  await importData(join(cwd, 'raw'), { out: join(cwd, 'data') });
  const bytes = () =>
    readdirSync(join(cwd, 'data/events')).map((part) =>
      readFileSync(join(cwd, 'data/events', part)).toString('base64'),
    );
  const before = bytes();
  const { code, stdout } = await omni(['curate', 'data', '--out', 'clean', '--users', '3', '--account', 'account.md'], {
    cwd,
  });
  expect([code, stdout]).toEqual([0, expect.stringContaining('not anonymous')]);
  expect(readFileSync(join(cwd, 'account.md'), 'utf8')).toContain('Weighted');
  expect(readJson(join(cwd, 'clean/account.json')).after.users).toBe(3);
  expect(bytes()).toEqual(before);
  const scores = await omniJson(['eval', 'clean', '--no-report'], { cwd });
  expect(scores.coverage.answered).toBeGreaterThan(100);
});
