import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { previewData } from '../../api/data/import.js';
import { curate } from '../../api/index.js';
import { at } from '../../src/base/collections.js';
import { between, seeded } from '../../src/base/random.js';
import { openDataset } from '../../src/store/open.js';
import { choice, isChoice } from '../../src/trace/questions/choice.js';
import { idsOf } from '../../src/trace/questions/options.js';
import { questionsIn } from '../../src/trace/taxonomy.js';
import { BASE, file, type ImportOptions, imported } from '../import/support.js';
import { scratch, TEST_DATA } from '../support/omni.js';

const SLATES = { ...BASE, slate: 'page', item: 'item', choice: 'clicked' };
const csv = (header: string, rows: readonly (string | unknown[])[]) => file([header, ...rows.map(String)].join('\n'));

/** An import, with each event's options and answer. */
async function choicesOf(source: string, options: Partial<ImportOptions>) {
  const done = await imported(source, options);
  const question = at(questionsIn(done.taxonomy).filter(isChoice), 0);
  const dataset = await openDataset(done.out);
  const choices = [];
  for (const { id: user } of done.people)
    for (const event of await dataset.timeline(user))
      choices.push({ user, event, ids: idsOf(question, event), truth: choice.truth(question, event) });
  dataset.close();
  return { ...done, question, choices, pairs: choices.map(({ ids, truth }) => [ids.join(' '), truth]) };
}

describe('slates as rows', () => {
  test('become one event each, in the order of their positions, with the fields of each option apart', async () => {
    const source = csv('user,time,page,rank,item,title,device,clicked,dwell', [
      'ann,1700000000,p1,2,b,Blue cup,phone,1,30',
      'bo,1700000005,p1,1,a,Red cup,pc,,0',
      'ann,1700000001,p1,1,a,Red cup,phone,,0',
      'bo,1700000005,p1,2,c,Green cup,pc,,0',
      'ann,1700000900,p2,1,c,Green cup,pc,1,5',
      'ann,1700000900,p2,2,a,Red cup,pc,1,7',
    ]);
    const { pairs, choices, question } = await choicesOf(source, { ...SLATES, amounts: ['dwell'] });
    expect(pairs).toEqual([
      ['a b', 'b'],
      ['c a', '["a","c"]'],
      ['a c', '[]'],
    ]);
    expect(question).toMatchObject({
      key: 'clicked',
      several: true,
      none: true,
      order: 'shown',
      fields: [{ key: 'title' }],
    });
    const { item, time, context, outcomes } = at(choices, 0).event;
    expect({ item, time, context, outcomes }).toEqual({
      item: undefined,
      time: 1700000000_000,
      context: {
        device: 'phone',
        slate: [
          { id: 'a', title: 'Red cup' },
          { id: 'b', title: 'Blue cup' },
        ],
      },
      outcomes: { dwell: 30 },
    });
  });

  test('are left out whole where one row is bad', async () => {
    const rows = ['p1,a,0', 'p1,b,maybe', 'p1,c,0', 'p2,a,1', 'p2,b,0'].map((row) => `ann,1700000000,${row}`);
    const { pairs, summary } = await choicesOf(csv('user,time,page,item,clicked', rows), { ...SLATES, skipBad: true });
    expect([pairs, summary.hidden]).toEqual([[['a b', 'a']], []]);
  });

  test('nothing marks the pick: not its place, a field of its own, or a score that is highest in its slate', async () => {
    const random = seeded('leaks');
    const rows = Array.from({ length: 80 }, (_, page) => {
      const level = between(0, 1000, random);
      return [0, 1, 2, 3].map((place) => {
        const item = (page * 7 + place * 11) % 40;
        return [
          `u${page % 8}`,
          1700000000 + 3600 * page,
          page,
          `i${item}`,
          item % 5,
          place ? '' : `o${page}`,
          level - place,
          Number(place === 0),
        ];
      });
    }).flat();
    const saved = join(scratch(), 'taxonomy.json');
    const source = csv('user,time,page,item,size,receipt,boost,clicked', rows);
    const done = await choicesOf(source, { ...SLATES, writeTaxonomy: saved });
    expect(done.question).toMatchObject({ order: 'shuffled', fields: [{ key: 'size' }] });
    expect(done.summary.leaks.map(({ column }) => column)).toEqual(['receipt', 'boost']);
    expect(JSON.stringify(done.events)).not.toMatch(/receipt|boost/);
    const places = done.choices.map(({ ids, truth }) => ids.indexOf(truth!));
    for (const place of [0, 1, 2, 3]) expect(places.filter((each) => each === place).length).toBeGreaterThan(8);
    expect((await choicesOf(source, { ...SLATES, taxonomy: saved })).pairs).toEqual(done.pairs);
  });

  test('a column of the whole slate that points at the pick is kept out, and one that only helps stays', async () => {
    const random = seeded('pointers');
    const rows = Array.from({ length: 120 }, (_, page) => {
      const items = [0, 1, 2, 3].map((place) => 100 + ((page * 7 + place * 11) % 40));
      const pick = between(0, 4, random);
      const taken = items[pick];
      const hint = random() < 0.8 ? taken : items[0];
      const about = [taken ? `/p/i${taken}?a=1` : '/', taken ? pick + 1 : 9, `s${(taken ?? 0) % 3}`];
      const whole = [...about, taken ? between(1, 90, random) : 0, `i${hint ?? 100}`, page % 2];
      const when = [`u${page % 8}`, 1700000000 + 3600 * page, page];
      return items.map((item) => [...when, `i${item}`, `s${item % 3}`, ...whole, Number(item === taken)]);
    }).flat();
    const source = csv('user,time,page,item,shelf,exit,nth,aisle,stay,hint,tab,clicked', rows);
    const { summary, events, notices } = await choicesOf(source, SLATES);
    expect(summary.leaks.map(({ column }) => column).sort()).toEqual(['aisle', 'exit', 'nth', 'stay']);
    expect(Object.keys(at(events, 0).context).sort()).toEqual(['hint', 'slate', 'tab']);
    expect(notices.join()).toContain('"aisle" is the "shelf" of what was taken, so it is kept out of the scene.');
  });
});

describe('slates as lists', () => {
  const EXPECTED = [
    ['a b c', 'b'],
    ['c d', '["c","d"]'],
  ];
  test.each([
    ['JSON', '"[""a"",""b"",""c""]",b', '"[""c"",""d""]","[""d"",""c""]"'],
    ['Python', `"['a', 'b', 'c']",['b']`, `"['c', 'd']","['d', 'c']"`],
    ['bars beside flags', 'a|b|c,0|1|0', 'c|d,1|1'],
    [
      'objects',
      '"[{""id"":""a"",""p"":1},{""id"":""b"",""p"":2},{""id"":""c"",""p"":3}]",b',
      '"[{""id"":""c"",""p"":3},{""id"":""d"",""p"":1}]",c d',
    ],
  ])('in %s', async (_, first, second) => {
    const source = csv('user,time,shown,took', [`ann,1700000000,${first}`, `ann,1700000900,${second}`]);
    expect((await choicesOf(source, { ...BASE, slate: 'shown', choice: 'took' })).pairs).toEqual(EXPECTED);
  });

  test("MIND's marks, news and past are read, and a later row's past is not", async () => {
    const folder = scratch();
    const rows = [
      '2\tU1\t11/13/2019 5:53:12 AM\tN1 N2 N9\tN3-0 N4-1',
      '1\tU1\t11/12/2019 2:14:46 PM\tN1 N2\tN3-1 N4-0',
    ];
    writeFileSync(
      join(folder, 'news.tsv'),
      [1, 2, 3, 4, 9].map((n) => `N${n}\tsports\tgolf${n}\tTitle ${n}\tAbout\thttps://a.example\t[]\t[]`).join('\n'),
    );
    const source = file(rows.join('\n'), 'behaviors.tsv', folder);
    const { choices, question } = await choicesOf(source, { preset: 'mind' });
    expect(choices.map(({ ids, truth, event }) => [ids.toSorted().join(), truth, event.tags.join()])).toEqual([
      ['', 'N1', 'bare'],
      ['', 'N2', 'bare'],
      ['N3,N4', 'N3', ''],
      ['N3,N4', 'N4', ''],
    ]);
    expect(at(choices, 1).event).toMatchObject({ time: Date.UTC(2019, 10, 11), precision: 'day' });
    expect(question.fields.map(({ key }) => key)).toEqual(['title', 'subcategory']);
    expect((await previewData(source)).command).toContain('--preset mind');
  });

  test('keep their picks through a curation, where the ids are personal details', async () => {
    const [a, b] = ['ann@example.com', 'bo@example.com'];
    const source = csv('user,time,shown,took', [`u1,1700000000,${a} ${b} 4111111111111111,${b}`]);
    const { out } = await imported(source, { ...BASE, slate: 'shown', choice: 'took' });
    const curated = join(scratch(), 'curated');
    await curate({ data: out, out: curated });
    const dataset = await openDataset(curated);
    const { context, actions } = at(await dataset.timeline(at(await dataset.people(), 0).id), 0);
    dataset.close();
    const ids = context.slate as string[];
    expect([new Set(ids).size, ids[2], at(actions, 0).value]).toEqual([3, '4111111111111111', [ids[1]]]);
    expect(ids.join()).not.toContain('@');
  });

  test('a past with no times may be of that very day, so it is in no other user’s popularity', async () => {
    const rows = ['ann,2024-01-02 23:00:00,a b,b,a', 'bo,2024-01-02 01:00:00,a b,b,', 'cy,2024-01-03 01:00:00,a b,a,'];
    const options = { ...BASE, slate: 'shown', choice: 'took', past: 'before' };
    const dataset = await openDataset((await imported(csv('user,time,shown,took,before', rows), options)).out);
    const takenBefore = async (user: string) => {
      const timeline = await dataset.timeline(user);
      const { time } = at(timeline, timeline.length - 1);
      const crowd = dataset.crowd(user, timeline, { without: [], seed: 1 })(time);
      return Array.from((await crowd.options!('took', ['a', 'b'])).taken);
    };
    expect([await takenBefore('bo'), await takenBefore('ann'), await takenBefore('cy')]).toEqual([
      [0, 0],
      [0, 1],
      [0, 2],
    ]);
    dataset.close();
  });

  test("EB-NeRD's articles and history are read, and nothing that is known only afterwards", async () => {
    const folder = scratch();
    const write = (name: string, rows: object[]) =>
      file(rows.map((row) => JSON.stringify(row)).join('\n'), `${name}.jsonl`, folder);
    const LATER = 7771;
    const later = (...names: string[]) => Object.fromEntries(names.map((name) => [name, LATER]));
    const shown = { category_str: 'sport', published_time: '2023-02-01 07:00:00', premium: false };
    const totals = later('total_inviews', 'total_pageviews', 'total_read_time', 'last_modified_time');
    write(
      'articles',
      [1, 2, 3].map((id) => ({ article_id: id, title: `Story ${id}`, ...shown, ...totals })),
    );
    const past = { article_id_fixed: [3], impression_time_fixed: ['2023-02-10 07:00:00'], read_time_fixed: [LATER] };
    write('history', [{ user_id: 5, ...past }]);
    write(
      'behaviors',
      [1, 2].map((id) => ({
        ...{ user_id: 5, impression_time: `2023-02-2${id} 07:00:00`, device_type: 1, is_subscriber: false },
        ...{ article_ids_inview: [1, 2], article_ids_clicked: [id] },
        ...later('impression_id', 'article_id', 'session_id', 'read_time', 'scroll_percentage'),
        ...later('next_read_time', 'next_scroll_percentage'),
      })),
    );
    const { events, choices } = await choicesOf(folder, { preset: 'ebnerd' });
    expect(choices.map(({ truth }) => truth)).toEqual(['3', '1', '2']);
    expect(JSON.stringify(at(events, 1).context)).toContain('"title":"Story 2"');
    expect(JSON.stringify(events)).not.toContain(String(LATER));
  });
});

test.each([
  ['ann,1700000000,a b,z', {}, /line 2 has a pick in "clicked" that is not in its slate/],
  ['ann,1700000000,p1,1', {}, /"page" holds no lists.*--item/],
  ['ann,1700000000,a b,a', { choice: undefined }, /--slate needs --choice/],
  ['ann,1700000000,a b,a b', {}, /marks every option or none/],
])('refuses %s', async (row, options, message) => {
  const source = csv('user,time,page,clicked', [row]);
  await expect(imported(source, { ...BASE, slate: 'page', choice: 'clicked', ...options })).rejects.toThrow(message);
});

describe('a log with no outcome', () => {
  const random = seeded('plays');
  const last = new Map<number, number>();
  const rows = Array.from({ length: 900 }, (_, turn) => {
    const user = turn % 30;
    const track = turn > 30 && random() < 0.4 ? last.get(user)! : Math.floor(200 * random() ** 2);
    last.set(user, track);
    return [`u${user}`, 1700000000 + 60 * turn, `t${track}`, `Song ${track}`, between(1, 500, random)];
  });
  const read = (some: typeof rows) => choicesOf(csv('user,time,track,title,ms', some), { ...BASE, item: 'track' });

  test('asks for the next item among earlier ones, where nothing makes it stand out', async () => {
    const { choices, question, summary, notices } = await read(rows);
    expect(question).toMatchObject({ key: 'next_item', order: 'sampled', fields: [{ key: 'title' }] });
    expect(summary.hidden).toEqual(['ms']);
    const before = (time: number, user?: string) =>
      rows.filter((row) => 1000 * Number(row[1]) < time && (user ?? row[0]) === row[0]).map((row) => row[2]);
    const asked = choices.filter(({ ids }) => ids.length > 0);
    const fresh = new Set(rows.map((row) => row[2])).size;
    expect(notices.join()).toContain(`${fresh} of 900 events are never asked`);
    expect(asked.length).toBe(900 - fresh);

    const [places, met, leads] = [[] as number[], [] as boolean[], [] as number[]];
    for (const { user, event, ids, truth } of asked) {
      const [all, own] = [before(event.time), before(event.time, user)];
      expect(ids.filter((id) => !all.includes(id))).toEqual([]);
      expect(event.item).toBeUndefined();
      places.push(ids.indexOf(truth!) / (ids.length - 1));
      met.push(...ids.filter((id) => own.includes(id)).map((id) => id === truth));
      const plays = (id: unknown) => all.filter((each) => each === id).length;
      leads.push(ids.reduce((sum, id) => sum + Math.sign(plays(truth) - plays(id)), 0) / (ids.length - 1));
    }
    const mean = (values: readonly (number | boolean)[]) =>
      values.reduce<number>((sum, value) => sum + Number(value), 0) / values.length;
    expect(Math.abs(mean(places) - 0.5)).toBeLessThan(0.05);
    expect(Math.abs(mean(leads))).toBeLessThan(0.2);
    // With candidates from the crowd alone, this is 0.4.
    expect(mean(met)).toBeLessThan(0.2);

    // No later row moves a slate.
    const early = await read(rows.slice(0, 300));
    const cut = 1000 * Number(at(rows, 300)[1]);
    expect(early.pairs).toEqual(
      choices.filter(({ event }) => event.time < cut).map(({ ids, truth }) => [ids.join(' '), truth]),
    );
  });
});

describe.skipIf(!TEST_DATA)('published slates', () => {
  test('EB-NeRD shows nothing of what was read afterwards', async () => {
    const { choices, events } = await choicesOf(join(TEST_DATA, 'data/ebnerd'), { preset: 'ebnerd' });
    expect(choices.filter(({ ids }) => ids.length > 0)).toHaveLength(1046);
    expect(new Set(events.flatMap(({ context }) => Object.keys(context)))).toEqual(
      new Set(['device_type', 'is_subscriber', 'slate', 'slate_taken']),
    );
  });
});
