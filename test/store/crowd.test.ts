import fc from 'fast-check';
import { expect, it } from 'vitest';
import { openDatabase } from '../../src/store/database.js';
import { keyOf, runningTotals } from '../../src/store/running-totals.js';
import { type Event, endOf } from '../../src/trace/event.js';
import { hour, openTraces, record } from '../support/traces.js';

const START = Date.UTC(2025, 8, 1);
const HOUR = 3_600_000;

const anyRecord = fc
  .record({ quarter: fc.nat(200), kind: fc.nat(3), amount: fc.nat(9999), yes: fc.boolean(), item: fc.nat(2) })
  .map(({ quarter, kind, amount, yes, item }) => {
    const time = hour(quarter / 4);
    const watch = { type: 'watch', play_duration: amount / 100 };
    if (kind === 0) return record('ads', time.slice(0, 10), { show_cnt: Number(yes) }, watch);
    if (kind === 1) return record('video', time, { caption: 'x' }, watch, ...(yes ? ['like'] : []));
    return record('shop', time, { product_id: `p${item}` }, { type: 'cart', is_add_to_cart: yes });
  });
const histories = (seed: number, numRuns: number) =>
  fc.sample(fc.array(anyRecord, { minLength: 30, maxLength: 60 }), { seed, numRuns });

function tallied(events: Event[]) {
  const tallies: Record<string, { count: number; sum: number }> = {};
  for (const [key, value] of events.flatMap((event) => Object.entries(event.outcomes))) {
    tallies[key] = { count: (tallies[key]?.count ?? 0) + 1, sum: (tallies[key]?.sum ?? 0) + value };
  }
  for (const tally of Object.values(tallies)) tally.sum = expect.closeTo(tally.sum, 6);
  return tallies;
}

it.each([undefined, 0.4])(
  'counts what the others had surely done, with a history share of %s',
  async (historyShare) => {
    const dataset = await openTraces(Object.fromEntries(histories(1, 3).map((events, i) => [`u${i}`, events])));
    const pasts: Event[][] = [];
    for (const user of ['u1', 'u2']) {
      const kept = (await dataset.timeline(user)).filter(({ tags }) => !tags.includes('noise'));
      const cut = kept[Math.floor(kept.length * (historyShare ?? 1)) - 1]!.time;
      pasts.push(kept.filter(({ time }) => time <= cut));
    }
    const crowdAt = dataset.crowd('u0', await dataset.timeline('u0'), { without: ['noise'], seed: 7, historyShare });
    for (const quarter of [300, 0, 97, ...fc.sample(fc.nat(220), { seed: 2, numRuns: 40 })]) {
      const time = START + (quarter * HOUR) / 4;
      const crowd = crowdAt(time);
      const before = (cut: number, item?: string) =>
        pasts.flat().filter((event) => endOf(event) <= cut && (!item || event.item === item));
      expect(await crowd.rates()).toEqual(tallied(before(Math.floor(time / HOUR) * HOUR)));
      expect(await crowd.item('p1')).toEqual(tallied(before(time, 'p1')));
      expect(await crowd.item('p1', time - 5 * HOUR)).toEqual(tallied(before(time - 5 * HOUR, 'p1')));
      for (const later of [Infinity, NaN]) expect(await crowd.item('p2', later)).toEqual(tallied(before(time, 'p2')));
      expect(await crowd.item('unknown')).toEqual({});
      expect(pasts.map((past) => past.filter((event) => endOf(event) <= time))).toContainEqual(await crowd.stranger());
    }
    dataset.close();
  },
);

it("keeps no trace of the user's own events or of later ones, to the last bit", async () => {
  const [own, other] = histories(3, 2);
  const odd = [1e300, -123456789.00000004, 0.1, 1 / 3].map((play_duration) =>
    record('video', hour(1), null, { type: 'watch', play_duration }),
  );
  const later = record('shop', hour(40), { product_id: 'p1' }, { type: 'cart', is_add_to_cart: true });
  const seen = [];
  for (const traces of [
    { me: [], other: other! },
    { me: [...own!, ...odd], other: [...other!, later] },
  ]) {
    const dataset = await openTraces(traces);
    const crowd = dataset.crowd('me', await dataset.timeline('me'), { without: [], seed: 1 })(START + 40 * HOUR);
    seen.push(JSON.stringify([await crowd.rates(), await crowd.item('p1'), await crowd.stranger()]));
    dataset.close();
  }
  expect(seen[0]).toContain('video_watch_seconds');
  expect(seen[1]).toBe(seen[0]);
});

it('is empty for the only user, and everyone for someone new', async () => {
  const dataset = await openTraces({ only: [record('video', hour(1), null, 'like')] });
  const own = await dataset.timeline('only');
  const crowdOf = (user: string) =>
    dataset.crowd(user, user === 'only' ? own : [], { without: [], seed: 1 })(START + 9 * HOUR);
  expect([await crowdOf('only').rates(), await crowdOf('only').stranger()]).toEqual([{}, []]);
  expect((await crowdOf('new').rates()).video_liked).toEqual({ count: 1, sum: 1 });
  dataset.close();
});

it('finds the same totals in pages that went to disk', async () => {
  const db = await openDatabase();
  const rows = `SELECT 'k' || (i % 7) AS key, i // 7 AS ended FROM range(7000) t(i)`;
  const totals = await runningTotals(db, rows, ['count(*)', 'sum(ended)'], 10_000);
  for (let key = 0; key < 7; key++) {
    for (const time of [0, 127, 128, 500, 999]) {
      expect([...totals.upTo(keyOf(`k${key}`), time)!]).toEqual([time + 1, (time * (time + 1)) / 2]);
    }
    expect(totals.upTo(keyOf(`k${key}`), -1)).toBeUndefined();
  }
  totals.close();
  db.close();
});
