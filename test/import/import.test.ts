import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { importData } from '../../api/data/import.js';
import { openDatabase } from '../../src/store/database.js';
import { omni, omniJson, readJson, scratch, TEST_DATA } from '../support/omni.js';
import { hour, video, writeTraces } from '../support/traces.js';
import { BASE, file, type ImportOptions, imported } from './support.js';

const OPTIONS = { ...BASE, item: 'item', flags: ['liked'], amounts: ['spent'], hide: ['note'] };
const CLEAN = `user,time,item,title,genres,price,liked,spent,note
007,2024-03-15 10:00:00,01,Café,Drama|War,4.5,1,1234.5,x
007,2024-03-05 09:00:00,02,Up,Comedy,12,0,0,
9007199254740993,2024-04-25 11:30:00,01,Café,Drama|War,4.5,,,y
`;
const cafe = { item: '01', title: 'Café', genres: 'Drama|War', price: 4.5 };
const EVENTS = [
  {
    user: '007',
    time: Date.UTC(2024, 2, 5, 9),
    item: '02',
    context: { item: '02', title: 'Up', genres: 'Comedy', price: 12 },
    outcomes: { liked: 0, spent: 0 },
  },
  { user: '007', time: Date.UTC(2024, 2, 15, 10), item: '01', context: cafe, outcomes: { liked: 1, spent: 1234.5 } },
  { user: '9007199254740993', time: Date.UTC(2024, 3, 25, 11, 30), item: '01', context: cafe, outcomes: {} },
].map((event) => ({ ...event, scenario: 'log' }));

test('a table becomes events and a taxonomy; a gap is unknown, and a hidden column is only in extra', async () => {
  const { events, taxonomy, extras, summary } = await imported(file(CLEAN), OPTIONS);
  expect(events).toEqual(EVENTS);
  expect(extras).toEqual([{ note: 'x' }, {}, { note: 'y' }]);
  const [{ fields, questions }] = taxonomy.scenarios as [(typeof taxonomy.scenarios)[0]];
  expect(fields).toEqual([
    { key: 'title', role: 'title' },
    { key: 'genres', role: 'category', separator: '|' },
    { key: 'item' },
    { key: 'price' },
  ]);
  expect(questions).toMatchObject([
    { key: 'liked', component: 'log_binary' },
    { key: 'spent', component: 'log_continuous', scale: 1234.5 },
  ]);
  expect(Object.keys(questions[1]!)).not.toEqual(expect.arrayContaining(['min']));
  expect(Object.keys(questions[1]!)).not.toEqual(expect.arrayContaining(['max']));
  expect(summary).toMatchObject({
    users: 2,
    events: 3,
    from: '2024-03-05T09:00:00.000Z',
    questions: [{ known: 2, mean: 0.5 }, { mean: 617.25 }],
  });
});

const GERMAN = `Export März;;;\r\n\r\nUSER;Time;Item;Title;Genres;Price;Liked;Spent;Note\r
007;15.03.2024 11:00:00;01;Café;Drama|War;4,5;ja;1.234,50 €;x\r
;;;;;;;;\r
007;05.03.2024 10:00:00;02;Up;Comedy;12;nein;0;\r
9007199254740993;25.04.2024 13:30:00;01;Café;Drama|War;4,5;;;y\r\n`;

test.each<[string, string | Buffer, Partial<ImportOptions>]>([
  ['a German spreadsheet in UTF-16', Buffer.from(`\ufeff${GERMAN}`, 'utf16le'), { timeZone: 'Europe/Berlin' }],
  ['Windows-1252', Buffer.from(CLEAN, 'latin1'), { encoding: 'windows-1252' }],
  ['UTF-16 with no byte-order mark', Buffer.from(CLEAN, 'utf16le').swap16(), { encoding: 'utf-16be' }],
  ['a byte-order mark that belies --encoding', `\ufeff${CLEAN}`, { encoding: 'windows-1252' }],
  ['no header', CLEAN.slice(CLEAN.indexOf('\n') + 1), { columns: CLEAN.split('\n')[0]!.split(',') }],
  [
    'gzipped JSON Lines with Unix milliseconds',
    gzipSync(
      EVENTS.map(({ user, time, context, outcomes }) =>
        JSON.stringify({ user, time, note: null, ...context, ...outcomes }).replace(
          '"9007199254740993"',
          '9007199254740993',
        ),
      ).join('\n'),
    ),
    {},
  ],
])('%s gives the same events', async (_, content, options) => {
  expect((await imported(file(content), { ...OPTIONS, ...options })).events).toEqual(EVENTS);
});

test('Parquet in a folder of parts gives the same events', async () => {
  const folder = join(scratch(), 'log [2]');
  const db = await openDatabase();
  await db.run(`COPY (SELECT * REPLACE (time::TIMESTAMPTZ AS time, liked::BOOLEAN AS liked, spent::DECIMAL(9, 2) AS spent), month(time::DATE) AS month
    FROM read_csv('${file(CLEAN.replace(/:00,/g, ':00Z,'))}', all_varchar = true)) TO '${folder}' (FORMAT parquet, PARTITION_BY (month))`);
  db.close();
  expect((await imported(folder, OPTIONS)).events).toEqual(EVENTS);
});

test('each scenario asks what it has answers for, and sees the fields that it fills', async () => {
  const log = `user,time,where,query,caption,clicked,watch_seconds,did
a,2024-01-01,Search,boots,,1,,buy
a,2024-01-02,feed,,A cat,0,7,View
a,2024-01-03,FEED,,A dog,1,9,report
a,2024-01-04,feed,,A hen,1,3,`;
  const { taxonomy, events } = await imported(file(log), {
    ...BASE,
    scenario: 'where',
    flags: ['clicked'],
    amounts: ['watch_seconds'],
    action: 'did',
  });
  expect(taxonomy.scenarios).toMatchObject([
    {
      key: 'feed',
      fields: [{ key: 'caption' }],
      questions: [
        { key: 'report', polarity: 'negative' },
        { key: 'view', polarity: 'neutral' },
        { key: 'feed_clicked', component: 'feed_binary' },
        { key: 'watch_seconds', unit: 'seconds' },
        { key: 'feed_did', kind: 'choice' },
      ],
    },
    {
      key: 'search',
      fields: [{ key: 'query' }],
      questions: [{ key: 'buy', funnel: 'conversion' }, { key: 'search_clicked' }],
    },
  ]);
  expect(events.map(({ outcomes }) => outcomes)).toEqual([
    { buy: 1, search_clicked: 1 },
    { report: 0, view: 1, feed_clicked: 0, watch_seconds: 7 },
    { report: 1, view: 0, feed_clicked: 1, watch_seconds: 9 },
    { feed_clicked: 1, watch_seconds: 3 },
  ]);
});

test('items and profiles join by id, and a query can join and derive', async () => {
  const folder = scratch();
  const log = file('user,time,item,stars\n1,2024-01-01,5,4.5\n2,2024-01-02,6,2\n', 'log.csv', folder);
  const items = file('id;name\n5.0;O\'Hara "5"\n', 'things.csv', folder);
  const profiles = file('{"user":1,"Age":30,"home town":"Hull"}\n', 'people.jsonl');
  const joined = await imported(log, { ...BASE, item: 'item', flags: ['good=stars>=4'], items, profiles });
  expect(joined.people.map(({ profile }) => profile)).toEqual(['age: 30\nhome town: Hull', '']);
  expect(joined.events.map(({ context, outcomes }) => [context, outcomes])).toEqual([
    [{ item: '5', name: 'O\'Hara "5"' }, { good: 1 }],
    [{ item: '6' }, { good: 0 }],
  ]);
  expect(joined.notices.join()).toMatch(/no row for 1 of the 2 items.*no row for 1 of the 2 users/);
  const sql = 'SELECT user, time, item, name, stars >= 4 AS good FROM log LEFT JOIN things ON item = id;';
  expect((await imported(folder, { ...BASE, item: 'item', flags: ['good'], sql })).events).toEqual(joined.events);
});

test('a taxonomy can be written, edited and given back', async () => {
  const [log, path] = [file(CLEAN), join(scratch(), 'taxonomy.json')];
  await imported(log, { ...OPTIONS, writeTaxonomy: path });
  const taxonomy = readJson(path);
  const [liked, spent] = taxonomy.scenarios[0].questions;
  Object.assign(spent, { key: 'euros', min: 0 });
  const again = () =>
    imported(log, { ...BASE, hide: ['note'], taxonomy: file(JSON.stringify(taxonomy), 'edited.json') });
  expect((await again()).events.map(({ outcomes }) => outcomes)).toEqual([
    { liked: 0, euros: 0 },
    { liked: 1, euros: 1234.5 },
    {},
  ]);
  liked.truth = { action: ['liked'] };
  await expect(again()).rejects.toThrow(/"liked" can be unknown/);
  taxonomy.scenarios[0].fields.push({ key: 'spent' });
  await expect(again()).rejects.toThrow(/"spent" is no column of the scene/);
});

test.each<[string, Partial<ImportOptions>, RegExp]>([
  ['a,01/02/2024,1', {}, /"01\/02\/2024" in "time" could be day first or month first. Give --date-order/],
  ['a,45356.5,1', {}, /line 2 has a time that cannot be read \("45356.5"\).*--time-format/],
  ['a,2024-01-01,3', {}, /line 2 has a value in "y" that is not yes or no \("3"\)/],
  ['a,2024-01-01,"1,234"', { flags: [], amounts: ['y'] }, /could be a decimal or thousands. Give --decimal/],
  ['1.23457E+17,2024-01-01,1', {}, /a spreadsheet has rounded/],
  ['a,2024-01-01,', {}, /Every outcome is empty/],
  [',2024-01-01,1', { skipBad: true }, /no good row.*no user/],
  ['a,2024-01-01,1', { flags: ['z'] }, /no column "z". Its columns are: user, time, y/],
  ['a,2024-01-01,1', { flags: [] }, /needs an outcome/],
  ['a,2024-01-01,1', { amounts: ['y'] }, /in both --flags and --amounts/],
  ['a,2024-01-01,1', { sql: 'SELECT nope FROM source' }, /--sql failed.*nope/],
  ['a,2024-01-01,1', { timeZone: 'CST' }, /such as Asia\/Shanghai/],
  ['a,2024-01-01,1', { timeFormat: '%Q' }, /not a strptime pattern/],
  ['a,2024-01-01,1', { preset: 'netflix' }, /kuairand, locomo, mind, movielens, taobao/],
])('refuses %j with %j', async (row, options, message) => {
  const out = join(scratch(), 'data');
  const done = importData(file(`user,time,y\n${row}\n`), { out, ...BASE, flags: ['y'], ...options });
  await expect(done).rejects.toMatchObject({ exitCode: 2, message: expect.stringMatching(message) });
  expect(existsSync(out)).toBe(false);
});

test('a scene column with a stray word stays text, and says so', async () => {
  const log = file('user,time,y,price\n,,-,$\na,2024-01-01,1,4.5\na,2024-01-02,0,about 3\n');
  const { events, notices } = await imported(log, { ...BASE, flags: ['y'] });
  expect(events.map(({ context }) => context.price)).toEqual(['4.5', 'about 3']);
  expect(notices.join()).toMatch(/line 2 is a row of units.*"price" is kept as text/);
});

test('the command stops at a bad row, or with --skip-bad gives each one a reason', async () => {
  const log = file('user,time,y\na,2024-01-01,1\n\n,2024-01-02,0\nb,soon,1\nb,2024-01-03\nb,2024-01-04,0\n');
  const args = ['import', log, '--out', 'data', '--user', 'user', '--time', 'time', '--flags', 'y'];
  expect(await omni(args)).toEqual({
    code: 2,
    stdout: '',
    stderr: `omni: ${log}, line 4 has no user. Mend it, or leave out 3 bad rows with --skip-bad.\n`,
  });
  const { stdout } = await omni([...args, '--skip-bad']);
  for (const part of [
    '2 users and 2 events',
    '50.0%',
    'line 4: no user',
    'line 5: a time that cannot be read ("soon")',
    'line 6: too few cells',
  ]) {
    expect(stdout).toContain(part);
  }
});

test('with no flags for columns, the source is OmniBehavior JSON', async () => {
  expect(
    (await imported(writeTraces({ ann: [video(hour(1), 'a', 'like')] }), {})).events[0]?.outcomes.video_liked,
  ).toBe(1);
  await expect(imported(file(CLEAN), {})).rejects.toThrow(/needs --user/);
});

test("Taobao's file has no header, and times outside its nine days are left out", async () => {
  const log = file('1,20,7,pv,1511544070\n1,21,7,buy,1511561733\n2,20,8,cart,-1553\n', 'UserBehavior.csv');
  const { events, summary } = await imported(dirname(log), { preset: 'taobao' });
  expect(events.map(({ context, outcomes }) => [context.category_id, outcomes])).toEqual([
    ['7', { pv: 1, buy: 0 }],
    ['7', { pv: 0, buy: 1 }],
  ]);
  expect(summary.skippedRows).toMatchObject([{ value: '-1553' }]);
});

test("KuaiRand's own layout shows no outcome, and none of its statistics of the future", async () => {
  const folder = scratch();
  const header =
    'user_id,video_id,date,hourmin,time_ms,is_click,is_like,is_follow,is_comment,is_forward,is_hate,long_view,play_time_ms,duration_ms,profile_stay_time,comment_stay_time,is_profile_enter,is_rand,tab';
  file(
    `${header}\n0,9,20220408,1200,1649389926479,1,1,0,0,0,0,1,9000,8000,5,7,0,0,1\n`,
    'data/log_standard_4_08_to_4_21_pure.csv',
    folder,
  );
  file(
    `${header}\n0,9,20220423,1200,1650689926479,0,0,0,0,0,1,0,500,8000,0,0,0,1,1\n`,
    'data/log_random_4_22_to_5_08_pure.csv',
    folder,
  );
  file('video_id,author_id,visible_status,tag\n9,3,0,"39,68"\n', 'data/video_features_basic_pure.csv', folder);
  file('video_id,like_cnt\n9,100\n', 'data/video_features_statistic_pure.csv', folder);
  const { events } = await imported(folder, { preset: 'kuairand' });
  expect(events).toMatchObject([{ outcomes: { is_like: 1, play_time_ms: 9000 } }, { outcomes: { is_hate: 1 } }]);
  expect(events[0]?.context).toEqual({ video_id: '9', author_id: '3', tag: '39,68', duration_ms: 8000, tab: 1 });
});

describe.skipIf(!TEST_DATA)('published data', () => {
  test.each([
    ['movielens', 'movielens', 305, 55_913, ['title', 'genres', 'movieid'], 'liked'],
    ['kuairand', 'kuairand/log.tsv', 337, 20_440, ['duration_ms', 'video_id'], 'long_view'],
  ])('%s goes from file to report in two commands', async (preset, path, users, events, fields, question) => {
    const cwd = scratch();
    const summary = await omniJson(['import', join(TEST_DATA, 'data', path), '--preset', preset, '--out', 'data'], {
      cwd,
    });
    expect(summary).toMatchObject({
      users,
      events,
      leaks: [],
      scenarios: [{ fields: fields.map((key) => ({ key })) }],
    });
    const scores = await omniJson(['eval', 'data', '--users', '12', '--model', 'baseline:user-rate', '--out', 'run'], {
      cwd,
    });
    expect(JSON.stringify(scores)).toContain(`"${question}"`);
    expect(existsSync(join(cwd, 'run/report.html'))).toBe(true);
  });

  test('locomo has one user for each speaker', async () => {
    const summary = await importData(join(TEST_DATA, 'data/locomo'), {
      preset: 'locomo',
      out: join(scratch(), 'data'),
    });
    expect(summary).toMatchObject({ users: 20, events: 5882, synthetic: true });
  });
});
