import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { clipped, gistOf } from '../../src/text/compact.js';
import { evaluate } from '../../suites/omnibehavior/evaluate.js';
import { showPrompt } from '../../suites/omnibehavior/prompt.js';
import { readJson, scratch, TEST_DATA } from '../support/omni.js';
import { grid, importRows, writeScratch } from '../support/tables.js';
import { hour, record, video, writeTraces } from '../support/traces.js';

const COVER =
  'Host traits: An old man in a straw hat, mending a net Scene description: A harbour wall at dawn, with gulls and boats';
const stream = (time: number, title: string | undefined, ...actions: object[]) =>
  record(
    'Live Streaming',
    hour(time),
    {
      live_title: title,
      live_category: 'Outdoors',
      is_shop_live: false,
      live_cover_content: COVER,
      live_total_view_cnt: 8_288_040,
      live_total_user_cnt: 5135,
      live_like_cnt: 216_009,
      live_comment_cnt: 57,
    },
    { type: 'watch', play_duration: 3497 },
    ...actions,
  );
const data = writeTraces({
  ann: [
    stream(600, 'Nets\n-> sent a gift', { type: 'comment', comment_cnt: 124 }),
    stream(601, undefined, { type: 'like', like_cnt: 1 }),
    video(hour(624), 'Knots'),
    stream(625, 'Nets'),
  ],
});
const textOf = async (options: object) =>
  (await showPrompt({ data, targets: 'all', historyShare: 0.5, target: 'ann:3', ...options })).requests[0]!.messages[1]!
    .content;
const historyOf = (text: string) => /# Their past events, oldest first\n(.*)\n\n# The scene/s.exec(text)![1];

test('past events are brief, under one date for each day, and the scene is whole', async () => {
  const text = await textOf({});
  expect(historyOf(text)!.split('\n')).toEqual([
    '## 2025-09-26',
    '00:00:00 Live stream "Nets -> sent a gift" [Outdoors] cover: An old man in a straw hat, mending a net; A… | views 8.3M, likes 220K, comments 57',
    '-> seconds watched: 3497; commented ×124',
    '',
    '01:00:00 Live stream [Outdoors] cover: An old man in a straw hat, mending a net; A harbour wall at dawn, with gulls and boats | views 8.3M, likes 220K, comments 57',
    '-> seconds watched: 3497; liked',
    '',
    '## 2025-09-27',
    '00:00:00 Video "Knots" | length in seconds 30',
    '-> seconds watched: 10',
  ]);
  expect(text).toContain(`sells goods: false\ncover: ${COVER}\nviews: 8288040\nviewers: 5135\nlikes: 216009`);
});

test('--paper and --rendering full keep every field, and a run records which it used', async () => {
  const whole = `cover: ${COVER}\nlive_total_view_cnt: 8288040\nlive_total_user_cnt: 5135\nlikes: 216009`;
  expect(historyOf(await textOf({ rendering: 'full' }))).toContain(whole);
  const long = writeTraces({ ann: Array.from({ length: 60 }, (_, step) => stream(400 + step * 12, 'Nets')) });
  expect(
    historyOf(await textOf({ data: long, paper: true, historyShare: undefined, target: undefined, targets: 2 })),
  ).toContain(whole);
  await expect(textOf({ paper: true, rendering: 'compact' })).rejects.toThrow(/--paper sets --rendering full/);
  const options = { data, historyShare: 0.5, model: 'baseline:user-rate', out: scratch(), report: false };
  await evaluate(options);
  expect(readJson(join(options.out, 'run.json')).settings.rendering).toBe('compact');
  await expect(evaluate({ ...options, rendering: 'full' })).rejects.toThrow(/--rendering/);
});

test("a user's template of a whole event still gets all of it", async () => {
  const prompts = dirname(writeScratch('event.live.txt', '{{time}}: {{context.live_cover_content}}'));
  expect(historyOf(await textOf({ prompts }))).toMatch(
    new RegExp(`^2025-09-26 00:00:00: ${COVER}\n[^#]*## 2025-09-27\n00:00:00 Video`),
  );
});

test('ids, years and prices are never rounded, and nothing is said twice', async () => {
  const row = { title: 'Heat', name: 'Heat', author_id: 12_345_678, year: 1995, price: 12_345.67, view_count: 12_345 };
  const log = await importRows(grid(1, 4, (_, step) => ({ ...row, clicked: step % 2 })));
  const [, line] = historyOf(await textOf({ data: log, target: 'u0:3' }))!.split('\n');
  expect(line!.match(/Heat/g)).toHaveLength(1);
  for (const fact of [/author_id:? 12345678/, /year 1995/, /price 12345.67/, /view_count 12K/])
    expect(line).toMatch(fact);
});

test.each([
  ['Star Wars: A New Hope is shown again tonight', 'Star Wars: A New Hope is shown…'],
  ['Warning: contains nuts, and may contain milk', 'Warning: contains nuts, and may…'],
  ['Colour: red\nSize: large', 'red; large'],
  ['主播特征：女性，长发。场景描述：室内，白墙，暖色灯光', '女性，长发; 室内，白墙…'],
])('the names of a form go from %j, and no other words', (text, gist) => expect(gistOf(text, 32)).toBe(gist));

test('a cut falls between whole characters', () => {
  expect(clipped('ab👩‍👩‍👧cd', 8)).toBe('ab…');
});

test('a baseline learns nothing from words that the prompt cuts off', async () => {
  // Only the 30th word or so tells what the user clicks.
  const rowOf = (step: number) => ({
    description: `${'some words '.repeat(12)}${step % 2 ? 'apples' : 'stones'}`,
    clicked: step % 2,
  });
  const shuffled = (step: number) => rowOf(Math.floor(Math.abs(Math.sin(step * step)) * 1000));
  const log = await importRows(
    grid(1, 120, (_, step) => shuffled(step)),
    { keep: ['description'] },
  );
  const aucOf = async (rendering: 'compact' | 'full') => {
    const { scores } = await evaluate({ data: log, targets: 'all', rendering, out: scratch(), report: false });
    return (scores!.questions.clicked as any).auc;
  };
  expect(await textOf({ data: log, target: 'u0:119' })).not.toMatch(/apples.*# The scene now/s);
  expect(await aucOf('compact')).toBeLessThan(0.65);
  expect(await aucOf('full')).toBeGreaterThan(0.75);
});

test.skipIf(!TEST_DATA)("a budget holds three times the events of the paper's real user", async () => {
  const options = { data: join(TEST_DATA, 'data/omnibehavior/demo.json'), targets: 'all', budget: 16_000 } as const;
  const eventsIn = async (rendering: 'compact' | 'full') =>
    (await showPrompt({ ...options, target: 'user_0001:409', rendering })).events;
  expect(await eventsIn('compact')).toBeGreaterThanOrEqual(3 * (await eventsIn('full')));
});
