import { cpSync, mkdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { openDataset } from '../../src/store/open.js';
import { omniJson, ROOT, readJson, scratch } from '../support/omni.js';
import { hour, openTraces, record, video, writeTraces } from '../support/traces.js';

const FIXTURE = join(ROOT, 'test/fixtures/formats/0.1.0/dataset');

async function contentOf(path: string, user = 'ann') {
  const dataset = await openDataset(path);
  const [people, events] = [await dataset.people(), await dataset.timeline(user)];
  dataset.close();
  return { folder: dataset.folder, manifest: dataset.manifest, people, events };
}

it('orders events by time, with a date first in its day and ties as the source had them', async () => {
  const times = [
    '2025-09-02 10:00:00',
    '2025-09-02 00:00:00',
    '2025-09-02',
    '2025-09-02 10:00:00',
    '2025-09-02T07:30:00+08:00',
  ];
  const dataset = await openTraces({ ann: times.map((time, place) => video(time, `${place}`)) });
  const events = await dataset.timeline('ann');
  expect(events.map(({ context }) => context.caption)).toEqual(['4', '2', '1', '0', '3']);
  expect(events[1]).toMatchObject({ index: 1, time: Date.UTC(2025, 8, 2), timeText: '2025-09-02', precision: 'day' });
  expect(await dataset.outline('ann')).toMatchObject(
    events.map(({ context: _, actions: _a, outcomes: _o, timeText: _t, item: _i, ...rest }) => rest),
  );
  dataset.close();
});

it('keeps users apart, whatever their ids and sizes', async () => {
  const sizes = { "o'neil": 5000, '007': 3, '7': 0, '😀': 2, '\uff5e': 4200, 'a\u0000b': 1, Zed: 2 };
  const history = (id: string, length: number) => Array.from({ length }, (_, i) => video(hour(length - i), id));
  const dataset = await openTraces(
    Object.fromEntries(Object.entries(sizes).map(([id, size]) => [id, history(id, size)])),
  );
  const people = await dataset.people();
  expect(people.map(({ id }) => id)).toEqual(['007', '7', 'Zed', 'a\u0000b', "o'neil", '\uff5e', '😀']);
  for (const { id, events } of people) {
    const some = await dataset.timeline(id, [4100, 1]);
    const all = await dataset.timeline(id);
    expect(all.map(({ index, timeText, context }) => `${index} ${timeText} ${context.caption}`)).toEqual(
      Array.from({ length: events }, (_, i) => `${i} ${hour(i + 1)} ${id}`),
    );
    expect(some).toEqual(all.filter(({ index }) => index === 1 || index === 4100));
  }
  await expect(dataset.timeline('nobody')).rejects.toThrow('no user "nobody"');
  dataset.close();
});

it('stores the outcomes and tags that the rules give', async () => {
  const watch = (fields: object) => ({ type: 'watch', ...fields });
  const cases: [scenario: string, context: object | null, actions: object[], outcomes: object, tags: string[]][] = [
    [
      'video',
      { caption: '\u3000\n', duration: '12秒' },
      [watch({ play_duration: '12.5秒' }), watch({ play_duration: 1 })],
      { video_watch_seconds: 12.5, video_completed: 1 },
      ['bare'],
    ],
    [
      'video',
      { ocr: 'x', duration: 5 },
      [watch({ play_duration: 9, is_complete_play: null })],
      { video_completed: 0 },
      [],
    ],
    ['video', { asr: 'x', duration: 0 }, [watch({ play_duration: '0秒' })], { video_completed: 0 }, ['official_noise']],
    ['video', null, [{ type: 'like' }], { video_watch_seconds: 0, video_liked: 1 }, ['bare', 'high_value']],
    [
      'live',
      { live_like_cnt: 0, live_comment_cnt: 0 },
      [],
      { live_clicked_cart: undefined },
      ['bare', 'own_counters', 'official_noise'],
    ],
    [
      'live',
      { live_title: 'x', is_shop_live: true, live_total_a: null },
      [{ type: 'click_cart' }],
      { live_clicked_cart: 0 },
      [],
    ],
    [
      'ads',
      { show_cnt: 0 },
      [
        { type: 'submit', form_submit_total_cnt: 0 },
        { type: 'submit', form_submit_total_cnt: '2' },
      ],
      { ad_form_submitted: 1, ad_activated: 0 },
      ['noise', 'high_value'],
    ],
    [
      'shop',
      {},
      [
        { type: 'purchase', is_pay: 'False', paid: 0 },
        { type: 'cart', is_add_to_cart: 'yes' },
      ],
      { shop_order_success: 0, shop_added_to_cart: 1 },
      ['high_value'],
    ],
  ];
  const dataset = await openTraces({
    ann: cases.map(([type, context, actions], i) => record(type, hour(i), context, ...actions)),
  });
  const events = await dataset.timeline('ann');
  for (const [i, [, , , outcomes, tags]] of cases.entries()) {
    for (const [key, value] of Object.entries(outcomes)) expect(events[i]!.outcomes[key], `${i} ${key}`).toBe(value);
    expect(events[i]!.tags, `${i}`).toEqual(tags);
  }
  dataset.close();
});

it('warns of actions that the taxonomy does not know', async () => {
  const notices: string[] = [];
  const file = writeTraces({ ann: [video(hour(1), '', 'liek', 'like'), video(hour(2), '', 'liek')] });
  (await openDataset(file, { onNotice: (notice) => notices.push(notice) })).close();
  expect(notices).toEqual([expect.stringContaining('2 actions ("liek")')]);
});

describe('a file as people save it', () => {
  const event = `{"type":"Video Browsing","timestamp":"2025-09-01 10:00:00","context":{"caption":"{[\\"好\\\\ \ufffd","like_cnt":null,"Id":123456789012345678901},"action":[{"type":"watch","play_duration":"2.5"}]}`;
  const clean = `{"ann":{"user_profile":"She is 30.","action_history":[${event}]}}`;
  const save = (content: string | Buffer) => {
    const file = join(scratch(), 'in.json');
    writeFileSync(file, content);
    return file;
  };

  it('keeps every digit of a long integer', async () => {
    const { events } = await contentOf(save(clean));
    expect(events[0]!.context).toEqual({ caption: '{["好\\ \ufffd', like_cnt: null, Id: '123456789012345678901' });
  });

  it.each([
    ['a byte-order mark and CRLF', `\ufeff${clean.replaceAll(',"', ' ,\r\n\t"')}\r\n`],
    ['gzipped UTF-16', gzipSync(Buffer.from(`\ufeff${clean}`, 'utf16le'))],
    [
      'NaN, escapes and half an emoji',
      clean.replace('null', 'NaN').replace('好', '\\u597d').replace('\ufffd', '\\ud83d'),
    ],
    [
      'other letter case',
      clean.replace(/"(type|caption|like_cnt|watch|user_profile|action_history|Video Browsing)"/g, (name) =>
        name.toUpperCase(),
      ),
    ],
    [
      'a repeated key',
      clean.replace('"context"', '"context":1,"context"').replace('"caption"', '"caption":"","caption"'),
    ],
    ['full-width letters and a full stop', clean.replace('watch', 'ｗａｔｃｈ.')],
    ['a decimal comma', clean.replace('2.5', '2,5')],
  ])('has the same hash with %s', async (_, content) => {
    expect((await contentOf(save(content))).manifest.hash).toBe((await contentOf(save(clean))).manifest.hash);
  });
});

describe('the cache', () => {
  it('imports again only when the source changed, even to the same size and date', async () => {
    const folder = join(scratch(), "a=b [1]*?'");
    mkdirSync(join(folder, 'en'), { recursive: true });
    const file = writeTraces({ ann: [video(hour(1), 'cats')] }, join(folder, 'en', 'a.json'));
    const first = await contentOf(join(folder, 'en'));
    const made = statSync(join(first.folder, 'users.parquet')).ctimeMs;
    expect((await contentOf(join(folder, 'en'))).folder).toBe(first.folder);
    expect(statSync(join(first.folder, 'users.parquet')).ctimeMs).toBe(made);
    const { atime, mtime } = statSync(file);
    writeFileSync(file, readFileSync(file, 'utf8').replace('cats', 'dogs'));
    utimesSync(file, atime, mtime);
    writeFileSync(join(folder, 'seed_offsets.json'), '{"ann": 5, "bob": 6}');
    const second = await contentOf(join(folder, 'en'));
    expect(second.events[0]!.context.caption).toBe('dogs');
    expect(second.manifest.hash).not.toBe(first.manifest.hash);
    expect(second.manifest.source).toEqual({ format: 'omnibehavior', folder: true, seedOffsets: { ann: 5 } });
    rmSync(join(second.folder, 'manifest.json'));
    expect((await contentOf(join(folder, 'en'))).events).toEqual(second.events);
    cpSync(second.folder, join(folder, 'copy'), { recursive: true });
    expect((await contentOf(join(folder, 'copy'))).events).toEqual(second.events);
  });

  it('is safe when several processes fill it at once', async () => {
    const file = writeTraces({ ann: [video(hour(1))] });
    const env = { OMNI_CACHE_DIR: join(scratch(), 'a=b [1]') };
    const counts = await Promise.all(
      [1, 2, 3].map(() => omniJson(['sql', file, 'SELECT count(*) AS n FROM events'], { env })),
    );
    expect(counts.flat()).toEqual([{ n: 1 }, { n: 1 }, { n: 1 }]);
  });
});

describe('format version 1', () => {
  it('still opens', async () => {
    const { manifest, people, events } = await contentOf(FIXTURE, 'sample_002');
    expect(manifest).toMatchObject({ version: 1, synthetic: true, users: 2, events: 32 });
    expect(people.map(({ events }) => events)).toEqual([16, 16]);
    expect(events.map(({ index }) => index)).toEqual([...Array(16).keys()]);
    expect(events.find(({ scenario }) => scenario === 'video')!.outcomes).toHaveProperty('video_liked');
  });

  it('is told from a later version and from a damaged copy', async () => {
    const copy = scratch();
    cpSync(FIXTURE, copy, { recursive: true });
    writeFileSync(join(copy, 'users.parquet'), 'PAR1');
    await expect(openDataset(copy)).rejects.toThrow('is damaged');
    rmSync(join(copy, 'events'), { recursive: true });
    await expect(openDataset(copy)).rejects.toThrow('is damaged');
    writeFileSync(
      join(copy, 'manifest.json'),
      JSON.stringify({ ...readJson(join(copy, 'manifest.json')), version: 2 }),
    );
    await expect(openDataset(copy)).rejects.toThrow('Upgrade omni-eval');
  });
});
