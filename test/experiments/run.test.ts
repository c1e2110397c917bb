import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { predict } from '../../api/evaluation.js';
import { runExperiment } from '../../api/experiments.js';
import { check, compare, mergeShards, report, score, showExchanges } from '../../api/runs.js';
// @ts-expect-error: the bench has no types.
import { runWorld } from '../../bench/experiment-worlds.mjs';
import { omni, ROOT, readJson, scratch } from '../support/omni.js';
import { startServer } from '../support/server.js';
import { grid, importRows, writeScratch } from '../support/tables.js';
import { csv, json, PEOPLE, people, simulator } from './world.js';

const armsOf = (scenes: Record<string, object>) =>
  json(
    'arms.json',
    Object.entries(scenes).map(([name, scene]) => ({ name, scene })),
  );
const arms = armsOf({ none: {}, sale: { discount: 1 }, red: { colour: 'red' } });
const perfect = simulator();
const shoppers = { data: people, flags: ['clicked'], model: perfect };

async function run(options: object) {
  const notices: string[] = [];
  const onNotice = (notice: string) => void notices.push(notice);
  const result = await runExperiment({ arms, out: scratch(), report: false, onNotice, ...options });
  return { ...result, ...result.scores!, notices };
}

const server = await startServer();
afterAll(() => server.close());
const served = { model: { model: 'openai:m', baseUrl: server.url }, cache: false };
async function prompts(work: () => Promise<unknown>) {
  server.requests.length = 0;
  await work();
  return server.requests.map(({ text }) => text);
}

const log = await importRows(
  grid(12, 24, (user, step) => ({ price: 10 + (step % 2), clicked: Number(step % 2 === 0 || user === step) })),
);

describe('with a perfect simulator', () => {
  test('gives the true effects, the winner, and the segments that differ', async () => {
    const { effects, winners, segments } = await run(shoppers);
    expect(effects).toMatchObject([
      { arm: 'sale', question: 'clicked', effect: 0.06, outcome: 'higher', means: { control: 0.4, arm: 0.46 } },
      { arm: 'red', effect: 0, outcome: 'tie' },
    ]);
    // Half gain 0.1 and half 0.02, whatever their own level: 1.98 × 0.04 / √119.
    expect(effects[0]!.interval![1] - 0.06).toBeCloseTo(0.00726, 4);
    expect(winners).toEqual([{ question: 'clicked', arm: 'sale', clear: true }]);
    expect(segments.filter(({ outcome }) => outcome !== 'tie')).toMatchObject([
      { by: 'tier', segment: 'guest', effect: 0.02, outcome: 'lower' },
      { by: 'tier', segment: 'member', effect: 0.1, outcome: 'higher' },
    ]);
  });

  test('shares draws among the arms, and claims no certainty where none changed', async () => {
    const model = simulator('{ answers: { clicked: luck < chance } }');
    const [sale, red] = (await run({ ...shoppers, model, repeats: 3 })).effects;
    expect([sale!.interval![0] < 0.06, sale!.interval![1] > 0.06, sale!.outcome]).toEqual([true, true, 'higher']);
    expect(red).toMatchObject({ effect: 0, outcome: 'tie' });
    expect(red!.interval![1]).toBeGreaterThan(0.02);
  });

  test('names no clear winner between two that tie, and prefers less of a bad thing', async () => {
    const twins = armsOf({ none: {}, a: { discount: 1 }, b: { discount: 1, colour: 'red' } });
    expect((await run({ ...shoppers, arms: twins })).winners).toMatchObject([{ arm: null, clear: false }]);
    const model = simulator('{ probabilities: { unsubscribed: chance } }');
    const two = armsOf({ none: {}, sale: { discount: 1 } });
    const { winners } = await run({ ...shoppers, arms: two, flags: ['unsubscribed'], model });
    expect(winners).toMatchObject([{ arm: 'none', clear: true }]);
    const leaver = simulator('{ probabilities: { leaves: chance } }');
    const leaving = await run({ ...shoppers, arms: two, flags: ['leaves'], model: leaver });
    expect(leaving.winners).toMatchObject([{ arm: 'none', clear: true }]);
  });

  test('leaves out a pair with an answer missing, and counts it', async () => {
    const skips = "person.profile.includes('guest') && target.scene.context.discount";
    const model = simulator(`${skips} ? { answers: {} } : { probabilities: { clicked: chance } }`);
    const { effects, unanswered } = await run({ ...shoppers, model });
    expect([effects[0]!.effect, effects[0]!.users, unanswered]).toEqual([0.1, 60, 60]);
  });

  test('covers the true effect in sampled worlds, and seldom finds one that is not there', () => {
    const { covers, falseEffect } = runWorld({ reply: 'states it roughly', users: 40, scenes: 2 }, 120);
    expect([covers > 0.89, covers < 1, falseEffect < 0.09]).toEqual([true, true, true]);
  });
});

describe('the arms', () => {
  test('that look the same are merged and asked once, and a test with one left is refused', async () => {
    const tests = csv('tests.csv', [
      { test: 'one', name: 'a', headline: 'Cats', clicks: 717 },
      { test: 'one', name: 'b', headline: '" Cats "', clicks: 718 },
      { test: 'one', name: 'c', headline: 'none', clicks: 719 },
      { test: 'two', name: 'a', headline: 'Dogs', clicks: 720 },
      { test: 'two', name: 'b', headline: 'Dogs', clicks: 721 },
    ]);
    const options = { ...shoppers, ...served, arms: tests, users: 1 };
    await expect(run(options)).rejects.toThrow('Name those that users see with --fields, from: headline, clicks');
    const out = scratch();
    const sent = await prompts(() => run({ ...options, fields: ['headline'], out }));
    expect(sent.map((text) => /headline: (.*)/.exec(text)![1]).sort()).toEqual(['Cats', 'none']);
    expect(sent.join()).not.toMatch(/71\d|1970/);
    expect(await score(out)).toMatchObject({ merged: [{ test: 'one', arm: 'b', sameAs: 'a' }], refused: ['two'] });
    const turned = armsOf({ a: { x: 1, y: 2 }, b: { Y: 2, x: 1 } });
    await expect(run({ ...options, arms: turned })).rejects.toThrow('would see all the arms as the same');
    // A model is not shown an item's id.
    const items = armsOf({ a: { item: 'x' }, b: { item: 'y' } });
    await expect(run({ ...options, arms: items })).rejects.toThrow('would see all the arms as the same');
  });

  test('change logged scenes, at their own time and with the same past', async () => {
    const long = 'word '.repeat(60).trim();
    const changes = armsOf({ cheap: { Price: 10 }, dear: { price: 11, banner: long }, bare: { price: null } });
    const options = { ...served, data: log, arms: changes, users: 1, targets: 1, budget: 600, historyShare: 0.9 };
    const sent = await prompts(() => run(options));
    const parts = sent.map((text) => text.split('# The scene now'));
    expect([sent.length, new Set(parts.map(([past]) => past)).size]).toEqual([3, 1]);
    const fields = parts.map(([, scene]) => scene!.match(/^(?:price|banner): .*/gim)?.join() ?? '');
    expect(fields.sort()).toEqual(['', 'price: 10', `price: 11,banner: ${long}`]);
    // The budget binds, or the pasts would be the same anyway.
    const [roomy] = await prompts(() => run({ ...options, budget: 8000 }));
    expect(roomy!.indexOf('# The scene now')).toBeGreaterThan(parts[0]![0]!.length);
  });

  test.each([
    ['a cut change', { a: {}, b: { text: 'so long '.repeat(900) } }, 'would cut off the end of "text" in arm "b"'],
    ['an outcome', { a: {}, b: { clicked: true } }, '"clicked" is what users do'],
    ['one arm', { a: { price: 1 } }, 'nothing to compare'],
  ])('are refused for %s, before anything is sent', async (_, scenes, message) => {
    const refused = run({ ...served, data: log, arms: armsOf(scenes), budget: 1000, targets: 1 });
    expect(await prompts(() => expect(refused).rejects.toThrow(message))).toEqual([]);
  });
});

test('a table of profiles shows no outcome and no personal detail', async () => {
  const rows = PEOPLE.slice(0, 12).map((person) => ({ ...person, email: `${person.user}@example.com` }));
  const past = csv(
    'past.csv',
    rows.map((row) => ({ ...row, clicked: 1, spend: 987 })),
  );
  const options = { ...shoppers, ...served, users: 1, wording: { clicked: 'Do they open it?' } };
  await expect(run({ ...options, data: past })).rejects.toThrow('Name those that were known beforehand with --profile');
  await expect(run({ ...options, data: past, profile: ['clicked'] })).rejects.toThrow('named twice');
  await expect(run({ data: people })).rejects.toThrow('say what to ask with --flags');
  await expect(run({ data: people, flags: ['clicked'] })).rejects.toThrow('A baseline goes by timelines');
  for (const own of [{ data: past, profile: ['tier'] }, { data: csv('people.csv', rows) }]) {
    const [sent] = await prompts(() => run({ ...options, ...own }));
    expect(sent).toMatch(/tier: .*Do they open it\?/s);
    expect(sent).not.toMatch(/987|example\.com/);
    if (!own.profile) expect(sent).toMatch(/keen: \d \| tier: /);
  }
});

test('it is a run like any other', async () => {
  const prices = armsOf({ dear: { price: 11 }, cheap: { price: 10 } });
  const options = { data: log, arms: prices, targets: 2 };
  const whole = await run(options);
  expect(whole.effects[0]).toMatchObject({ arm: 'cheap', users: 12 });
  const shards = [];
  for (const index of [1, 2]) shards.push((await run({ ...options, shard: { index, count: 2 } })).folder);
  expect((await mergeShards(shards, { out: scratch(), report: false })).scores).toEqual(whole.scores);
  expect((await run({ data: log, arms: prices, out: whole.folder })).scores).toEqual(whole.scores);
  await expect(run({ ...options, arms, out: whole.folder })).rejects.toThrow('--arms');

  const [right, blind] = [await run(shoppers), await run({ ...shoppers, model: simulator(undefined, 0) })];
  const { standings } = await compare([right.folder, blind.folder]);
  expect(standings.map(({ value }) => value)).toEqual([3, 0]);
  expect((await check(blind.folder, { against: right.folder })).verdict).toBe('failed');
  expect((await report([blind.folder])).notices.join()).toContain('No arm changed any figure');
  expect(JSON.stringify(await report([right.folder], { text: false }))).not.toMatch(/member|colour/);

  const { folder } = await run({ ...shoppers, ...served, data: csv('one.csv', PEOPLE.slice(0, 1)) });
  expect(JSON.stringify(await showExchanges(folder, 'u0:+1/sale'))).toContain('discount: 1');
});

test('the command says what its intervals leave out', async () => {
  const out = scratch();
  const flags = ['--arms', arms, '--flags', 'clicked', '--model', perfect, '--workers', '2', '--out', out];
  const { code, stdout, stderr } = await omni(['experiment', 'run', people, ...flags]);
  const said = stdout.replace(/\s+/g, ' ');
  expect([code, said]).toEqual([
    0,
    expect.stringContaining('“sale” changes it by +6.0 points (95% interval +5.3 to +6.7)'),
  ]);
  expect(stderr).not.toContain('one process');
  expect(said).toContain('cover the choice of users, and not the simulator’s error');
  expect(readFileSync(join(out, 'report.html'), 'utf8')).toContain('discount: 1');
});

test('a stored experiment gives its scores again', async () => {
  const folder = join(ROOT, 'test/fixtures/formats/0.2.0/experiment');
  expect(JSON.parse(JSON.stringify(await score(folder)))).toMatchObject(readJson(join(folder, 'scores.json')));
});

test('omni predict shows a new attribute and no outcome, and pairs its scenes', async () => {
  const model = writeScratch(
    'badge.mjs',
    `export default { answer: ({ person, target: { scene: { context } } }) => ({ probabilities: {
      clicked: 'clicked' in context ? 1 : Number(person.id.slice(1)) / 20 + (context.badge ? 0.02 : 0) } }) };`,
  );
  const scenes = writeScratch('scenes.csv', 'id,price,badge,clicked\nplain,10,,1\nbadged,10,new,1\n');
  const { forecast } = await predict({ data: log, scenes, model, out: scratch(), report: false });
  const [plain, badged] = forecast!.scenes.map(({ expected }) => expected.clicked!.interval!);
  expect(plain![1]).toBeGreaterThan(badged![0]);
  expect(forecast!.differences).toMatchObject([{ scene: 'badged', less: 'plain', effect: 0.02, outcome: 'higher' }]);
  const sent = await prompts(() => predict({ data: log, scenes, ...served, users: 1, out: scratch(), report: false }));
  expect(sent.filter((text) => text.includes('badge: new'))).toHaveLength(1);
});
