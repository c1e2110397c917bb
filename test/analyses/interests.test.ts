import { describe, expect, it } from 'vitest';
import { fadingOf, userFading } from '../../analyses/data/fading.js';
import { analyzeCoverage, analyzeDrift } from '../../api/studies.js';
import { seeded } from '../../src/base/random.js';
import { type Item, learnInterests } from '../../src/text/interests.js';
import { hour, record, type Traces, video, writeTraces } from '../support/traces.js';

const item = (scenario: string, title: string, rest = '', ...categories: string[]): Item => ({
  scenario,
  title,
  text: `${title}\n${rest}`,
  categories,
});

describe('interests from fields and TF-IDF', () => {
  const items = [
    item('shop', 'carp rod today', '', 'outdoors', 'fishing'),
    item('shop', 'carp bait today', '', 'outdoors', 'fishing'),
    item('live', 'rod repair today', '', 'fishing'),
    item('live', 'wok lesson today', '', 'cooking'),
    item('live', 'wok dinner lesson today', '', 'cooking'),
    item('video', 'violin scales today'),
    item('video', 'violin scales again today'),
    item('video', 'violin solo today'),
  ];
  const read = learnInterests(items);

  it('takes the level of category that the most scenarios share', () => {
    expect(read(items[0]!)).toEqual({ category: 'fishing', keywords: ['carp', 'rod', 'today'], source: 'field' });
  });

  it('lends a category to an item that has none, or else uses a keyword', () => {
    expect(read(item('video', 'a big carp'))).toMatchObject({ category: 'fishing', source: 'nearest' });
    expect(read(item('video', 'violin scales'))).toMatchObject({ category: 'violin', source: 'keyword' });
  });

  it('puts the title before the transcript, and slips and numbers last', () => {
    expect(read(item('video', 'violin 2024 zzxq', 'carp wok'))?.keywords).toEqual(['violin', 'carp', 'wok']);
    expect(read(item('video', 'the 12', '!!'))).toBeUndefined();
  });

  it('segments Chinese', () => {
    const chinese = ['今天教你钓鱼的技巧', '今天周末去河边钓鱼', '今天做家常面条', '今天的面条很好吃'].map((title) =>
      item('video', title),
    );
    expect(chinese.map(learnInterests(chinese)).map((found) => found?.keywords[0])).toEqual([
      '钓鱼',
      '钓鱼',
      '面条',
      '面条',
    ]);
  });
});

const liked = (time: string, topic: string) =>
  record('Live Streaming', time, { live_category: topic, live_total_user_cnt: 1 }, 'like');
const carted = (time: string, topic: string) =>
  record('E-commerce', time, { category_level1_name: topic }, { type: 'cart', is_add_to_cart: true });
const searched = (time: string, keyword: string) => record('Search Behavior', time, {}, { type: 'search', keyword });

describe('coverage', () => {
  const data = () =>
    writeTraces({
      ann: [
        searched(hour(1), 'chess'),
        carted(hour(2), 'chess'),
        carted(hour(3), 'tents'),
        liked(hour(4), 'chess'),
        liked(hour(5), 'opera'),
        video(hour(6), 'kittens', 'like'),
        video(hour(7), 'skipped'),
        record('Advertisement', '2025-09-02', { industry_main: 'unseen', show_cnt: 0 }, 'like'),
      ],
      bob: [video(hour(1), 'kittens', 'like')],
    });
  const values = (rows: any[], figure: string) => rows.map((row) => row[figure].value);

  it("adds scenarios in the paper's order, and averages over users", async () => {
    const { study } = await analyzeCoverage({ data: data(), report: false });
    expect(study).toMatchObject({ order: ['search', 'shop', 'ads', 'live', 'video'], isPaperOrder: true, users: 2 });
    expect(values(study!.categories, 'cumulative')).toEqual([12.5, 25, 25, 37.5, 100]);
    expect(values(study!.keywords, 'only')).toEqual([0, 12.5, 0, 12.5, 62.5]);
  });

  it('gives shares that equal the mean gain over every order', async () => {
    const [file, keys] = [data(), ['search', 'shop', 'live']];
    const orders = keys
      .flatMap((a) => keys.flatMap((b) => keys.map((c) => [a, b, c])))
      .filter((o) => new Set(o).size === 3);
    const studies = [];
    for (const order of orders) studies.push((await analyzeCoverage({ data: file, order, report: false })).study!);
    for (const [place, key] of keys.entries()) {
      const curves = studies.map(({ order, categories }) => ({
        at: order.indexOf(key),
        curve: [0, ...values(categories, 'cumulative')],
      }));
      const { share, anyOrder } = studies[0]!.categories[place]!;
      expect(share.value).toBeCloseTo(curves.reduce((sum, { at, curve }) => sum + curve[at + 1] - curve[at], 0) / 6);
      expect(anyOrder.value).toBeCloseTo(curves.reduce((sum, { curve }) => sum + curve[place + 1], 0) / 6);
    }
  });

  it('refuses an unknown scenario, and data with no interests', async () => {
    await expect(analyzeCoverage({ data: data(), order: ['tv'] })).rejects.toThrow(/--order tv is unknown.*video/);
    await expect(analyzeCoverage({ data: data(), order: ['ads'] })).rejects.toThrow(/Nobody in traces engaged/);
  });
});

/** Each user holds 10 topics, and swaps `swapped` of them each day. They engage with all, or with `perDay` at random. */
function drifting(swapped: number, perDay?: number, seed = 0): string {
  const traces: Traces = {};
  for (let user = 0; user < 12; user++) {
    const random = seeded(seed, user);
    traces[`u${user}`] = Array.from({ length: 8 }, (_, day) =>
      Array.from({ length: perDay ?? 10 }, (_, n) =>
        liked(hour(24 * day + n / 2), `topic${day * swapped + (perDay ? Math.floor(random() * 10) : n)}`),
      ),
    ).flat();
  }
  return writeTraces(traces);
}

describe('drift', () => {
  const drift = async (data: string, more = {}) => (await analyzeDrift({ data, report: false, ...more })).study!;

  it.each([0, 2, 5, 10])('recovers a planted swap of %i topics in 10 a day', async (swapped) => {
    const study = await drift(drifting(swapped));
    expect(study.drift.value).toBeCloseTo(1 - (10 - swapped) / (10 + swapped), 9);
    expect(study.drift.pairs).toBe(12 * 7);
    expect(study.byGap.map(({ pairs }) => pairs)).toEqual([84, 0, 0, 0]);
  });

  it('is not fooled by quiet days, once sizes are matched', async () => {
    const study = await drift(drifting(0, 5), { against: drifting(0, 30, 1) });
    expect(study.difference!.drift.interval![0]).toBeGreaterThan(0.4);
    for (const { interval } of [study.difference!.matched, study.excess, study.against!.excess]) {
      expect(interval![0]).toBeLessThan(0);
      expect(interval![1]).toBeGreaterThan(0);
    }
  });

  it('tells real change from none, at the same size', async () => {
    const study = await drift(drifting(5, 10), { against: drifting(0, 10, 1) });
    expect(study.excess.interval![0]).toBeGreaterThan(0.05);
    expect(study.difference!.matched.interval![0]).toBeGreaterThan(0.05);
  });

  it('pairs each active day with the next, and gives no figure where there is no pair', async () => {
    const study = await drift(writeTraces({ ann: [liked(hour(1), 'chess'), liked(hour(24 * 9), 'opera')] }));
    expect(study.drift).toEqual({ value: 1, interval: null, clusters: 1, pairs: 1 });
    expect(study.byGap.find(({ pairs }) => pairs)?.gap).toBe('8 to 30 days');
    expect((await drift(writeTraces({ ann: [liked(hour(1), 'chess')] }))).drift.value).toBeNull();
  });
});

describe('lasting drift', () => {
  /** Each user holds 10 topics for 90 days, and one gives way to a new one every `everyDays` days. */
  const lastingIn = (everyDays: number, perDay: (day: number) => number, users = 30) =>
    fadingOf(
      Array.from({ length: users }, (_, user) => {
        const random = seeded('lasting', user);
        const phase = random();
        const engagements = Array.from({ length: 90 }, (_, day) =>
          Array.from({ length: perDay(day) }, () => {
            const category = `topic${Math.floor(phase + day / everyDays) + Math.floor(random() * 10)}`;
            return { day, category, keywords: [], scenario: 'video' };
          }),
        );
        return userFading(String(user), engagements.flat());
      }),
    ).lasting;

  it.each([
    ['2', () => 2],
    ['30', () => 30],
    ['ever more', (day: number) => 1 + Math.floor(day / 3)],
  ])('tells steady interests from drifting ones, with %s events a day', (_, perDay) => {
    const [steady, drifting] = [lastingIn(Number.POSITIVE_INFINITY, perDay), lastingIn(7, perDay)];
    expect([steady.finding, drifting.finding]).toEqual(['steady', 'drifting']);
    // Days `gap` apart share 1 − gap / 70 of their topics, so 56.3% is lost between the two distances.
    expect(Math.abs(drifting.value! - 0.563)).toBeLessThan(0.04);
  });

  it('makes no finding from a few users', () => {
    expect(lastingIn(7, () => 30, 3)).toMatchObject({ finding: 'untested', interval: null });
  });
});
