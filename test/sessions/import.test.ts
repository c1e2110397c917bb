import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { listTargets, showPrompt } from '../../api/index.js';
import { seeded } from '../../src/base/random.js';
import { BASE, file, type ImportOptions, imported } from '../import/support.js';
import { scratch } from '../support/omni.js';
import { START } from '../support/tables.js';

/** Rows of a user, a session and a minute. A last row, days later, keeps the others clear of the log's end. */
const log = (rows: string, last = 'zed,z,9000') =>
  file(
    ['user,visit,time', ...`${rows} ${last}`.trim().split(/\s+/)]
      .map((row, place) => (place ? row.replace(/\d+$/, (minute) => String(START + 60 * Number(minute))) : row))
      .join('\n'),
  );

async function leavesIn(source: string, options: Partial<ImportOptions>) {
  const made = await imported(source, { ...BASE, ...options });
  const marks = made.people
    .filter(({ id }) => id !== 'zed')
    .map(({ id }) => [
      id,
      made.events.flatMap(({ user, outcomes }) => (user === id ? (outcomes.leaves ?? '?') : [])).join(''),
    ]);
  return { ...made, marks: Object.fromEntries(marks) };
}

describe('marking sessions', () => {
  test('an id ends a session on its last row in time, and is in no scene', async () => {
    const { marks, events } = await leavesIn(log('a,1,2 a,2,3 a,1,0 a,1,1 b,1,5 a,2,400'), { session: 'visit' });
    expect(marks).toEqual({ a: '00101', b: '1' });
    expect(events.flatMap(({ context }) => Object.keys(context))).toEqual([]);
  });

  test('a pause ends one only if it is longer than the gap', async () => {
    const { marks } = await leavesIn(log('a,1,0 a,1,30 a,1,61 a,1,62'), { sessionGap: '30m', hide: ['visit'] });
    expect(marks).toEqual({ a: '0101' });
  });

  test('overlapping sessions are one, and a gap parts an id that is used again', async () => {
    const rows = 'a,1,0 a,2,1 a,1,2 a,2,3 a,3,4 a,1,600 a,1,601';
    const joined = await leavesIn(log(rows), { session: 'visit' });
    expect(joined.marks).toEqual({ a: '0000001' });
    expect(joined.notices.join()).toContain('2 sessions ended while the same user had another open');
    expect((await leavesIn(log(rows), { session: 'visit', sessionGap: '1h' })).marks).toEqual({ a: '0001101' });
  });

  test('a visitor with no id is a user for one session, and so is everyone with no --user', async () => {
    const source = log('NA,1,0 NA,2,1 NA,1,2 ,3,3 a,4,4');
    expect((await leavesIn(source, { session: 'visit' })).marks).toEqual({
      ...{ a: '1', 'session 1': '01', 'session 2': '1', 'session 3': '1' },
    });
    const { people } = await leavesIn(source, { user: undefined, session: 'visit', hide: ['user'] });
    expect(people.map(({ id }) => id)).toEqual(['1', '2', '3', '4', 'z']);
  });

  test("leaving is unknown at the log's end, and with many open sessions so is staying", async () => {
    const options = { sessionGap: '30m', hide: ['visit'] };
    expect((await leavesIn(log('a,1,0 a,1,90 a,1,100 b,1,60', ''), options)).marks).toEqual({ a: '10?', b: '1' });
    const many = [...'abcdef'].map((user) => `${user},1,0 ${user},1,65 ${user},1,90 ${user},1,100`).join(' ');
    expect((await leavesIn(log(many, ''), options)).marks.a).toBe('10??');
  });

  test('several scenarios share a session, and its taxonomy imports again', async () => {
    const source = file(
      `user,page,time\na,feed,${START}\na,shop,${START + 9}\na,feed,${START + 9000}\nb,feed,${START + 90000}`,
    );
    const [options, taxonomy] = [{ ...BASE, scenario: 'page', sessionGap: '1h' }, join(scratch(), 'taxonomy.json')];
    const first = await imported(source, { ...options, writeTaxonomy: taxonomy });
    expect(first.events.map(({ outcomes }) => outcomes)).toEqual([
      { feed_leaves: 0 },
      { shop_leaves: 1 },
      { feed_leaves: 1 },
      {},
    ]);
    expect((await imported(source, { ...options, taxonomy })).summary.hash).toBe(first.summary.hash);
  });

  test.each([
    ['a,1,0', { sessionGap: '30' }, /such as 90s, 30m or 2h/],
    ['a,1,0', { session: 'vist' }, /--session/],
    ['a,1,0 a,,1', { session: 'visit' }, /line 3.*no session/],
    ['a,1,0', { session: 'visit', item: 'visit' }, /both --item and --session/],
  ])('%s with %j is refused', async (rows, options, message) => {
    await expect(leavesIn(log(rows), options)).rejects.toThrow(message);
  });
});

describe('no prompt shows when a session ends', () => {
  test('fields that tell the end are kept out under any name, and honest ones stay', async () => {
    const random = seeded('ends');
    const iso = (seconds: number) => new Date(1000 * seconds).toISOString().slice(0, 19);
    const rows = Array.from({ length: 300 }, (_, session) => {
      const patience = Math.floor(10 * random());
      const length = 1 + Math.floor(-Math.log(1 - random()) * (1 + patience / 2));
      let time = START + 9000 * session;
      const steps = Array.from({ length }, () => {
        time += 5 + Math.floor(60 * random());
        return { time, page: `p${Math.floor(40 * random())}` };
      });
      const [first, last] = [steps[0]!, steps.at(-1)!];
      const told = [
        length,
        ((last.time - first.time) / 60).toFixed(1),
        iso(last.time),
        last.page,
        length > 3 ? 'long' : 'short',
      ];
      return steps.map(({ time, page }, step) => [
        ...[`u${session % 40}`, session, time, ...told, length - step - 1, steps[step + 1]?.time ?? time + 8000],
        ...[page, step + 1, patience, iso(first.time), ['tv', 'phone'][session % 2]],
      ]);
    });
    const header = 'user,visit,time,a,b,c,d,e,f,g,page,depth,patience,began,device';
    const { taxonomy } = await imported(file([header, ...rows.flat()].join('\n')), { ...BASE, session: 'visit' });
    expect(taxonomy.scenarios[0]!.fields.map(({ key }) => key).sort()).toEqual([
      'began',
      'depth',
      'device',
      'page',
      'patience',
    ]);
  });

  test('in a small log a name is enough, and --keep overrules it with no warning', async () => {
    const source = file(`user,visit,time,session_length\na,1,${START},2\na,1,${START + 5},2\nb,2,${START + 900},1`);
    expect((await imported(source, { ...BASE, session: 'visit' })).summary.hidden).toContain('session_length');
    const kept = await imported(source, { ...BASE, session: 'visit', keep: ['session_length'] });
    expect([kept.events[0]!.context, kept.leaks]).toEqual([{ session_length: 2 }, undefined]);
  });

  test('neither the prompt nor the choice of a target depends on how long the user stays', async () => {
    const [short, long] = await Promise.all(
      [3, 12].map(async (length) => {
        const rows = Array.from({ length }, (_, step) => `a,1,${step}`).join(' ');
        const { out: data } = await leavesIn(log(rows), { session: 'visit' });
        const targets = (await listTargets({ data })) as unknown as { id: string }[];
        return { first: targets[0]!.id, prompt: await showPrompt({ data, target: 'a:2' }) };
      }),
    );
    expect([short!.first, long!.first]).toEqual(['a:1', 'a:1']);
    expect(JSON.stringify(short!.prompt)).toContain('end this session');
    expect(long!.prompt).toEqual(short!.prompt);
  });
});
