import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { compare, exportData, mergeShards, query, score, showExchanges } from '../../api/index.js';
import { loadRun } from '../../engine/load.js';
import { rollouts } from '../../suites/rollout/benchmark.js';
import { importFlags } from '../../suites/rollout/log.js';
import { omni, omniJson, ROOT, readLines, scratch } from '../support/omni.js';
import { startServer } from '../support/server.js';
import { grid, importRows, START, writeScratch } from '../support/tables.js';
import { importLog, PLANTED, play, worldOf } from './support.js';

let data: string;
beforeAll(async () => {
  data = await worldOf({ users: 12, sessions: 3 });
});

const rowsOf = async (folder: string, sql = 'FROM steps'): Promise<any[]> => (await query(sql, { data: folder })).rows;

/** Keeps all that it is shown, likes everything, and never leaves. */
function spy(): { model: string; seen: any[] } {
  const [name, seen] = [`spy${Math.random()}`, [] as any[]];
  Object.assign(globalThis, { [name]: seen });
  const source = `export default { stateless: true, answer({ target, recall }) {
    globalThis['${name}'].push({ target, recall });
    return { answers: { liked: true, leaves: false } };
  } };`;
  return { model: writeScratch('spy.mjs', source), seen };
}

describe('what a simulator is shown', () => {
  /** The user `a` has a session of two steps, and then one of `length` steps on a phone. */
  function log(length: number, liked: number): Promise<string> {
    const session = (user: string, start: number, steps: number, device: string, did = 0) =>
      Array.from({ length: steps }, (_, step) => [
        user,
        START + start + step * (20 + 7 * step + did),
        `${user}${start}-${step}`,
        device,
        step + 1,
        did,
      ]);
    const rows = [
      ...Array.from({ length: 20 }, (_, user) =>
        session(`o${user}`, 100 * user, 2 + (user % 7), 'tv', user % 2),
      ).flat(),
      ...session('a', 9000, 2, 'tv'),
      ...session('a', 90_000, length, 'phone', liked),
      ['z', START + 900_000, 'z', 'tv', 1, 0],
    ];
    const columns = { user: 'user', time: 'time', item: 'item', flags: ['liked'], sessionGap: '30m' };
    return importLog(['user,time,item,device,position,liked', ...rows].join('\n'), columns);
  }
  async function shown(length: number, liked: number) {
    const { model, seen } = spy();
    await play(await log(length, liked), { model, maxSteps: 8 });
    return seen.filter(({ target }) => target.id.startsWith('a:2/'));
  }

  test('holds its own actions, and nothing of what the person did or of when they left', async () => {
    const [short, long] = [await shown(3, 0), await shown(6, 1)];
    expect(long.slice(0, 3)).toEqual(short.slice(0, 3));
    const scenes = short.map(({ target }) => target.scene);
    expect(scenes.map(({ time }) => time)).toEqual(long.map(({ target }) => target.scene.time));
    // The real scenes come first. Those after them are new, and keep the session's device and count.
    expect(scenes.slice(0, 3).map(({ item }) => item)).toEqual(['a90000-0', 'a90000-1', 'a90000-2']);
    expect(new Set(scenes.map(({ item }) => item)).size).toBe(8);
    expect(scenes.map(({ context }) => `${context.device} ${context.position}`)).toEqual(
      scenes.map((_, step) => `phone ${step + 1}`),
    );
    expect(
      short
        .at(-1)
        .recall.events.map(({ outcomes }: any) => `${outcomes.liked}${outcomes.leaves}`)
        .join(' '),
    ).toBe(`00 01${' 10'.repeat(7)}`);
  });
});

describe("a user's own environment", () => {
  const SHOW = `({ logged, steps }, { quality, most }) => (steps.length >= most ? null : { ...logged, context: { ...logged.context, quality } })`;
  const module = () =>
    writeScratch(
      'feed.mjs',
      `const show = ${SHOW};\nexport default ({ options }) => ({ show: (visit) => show(visit, options) });`,
    );

  test('compares with another on the same users, paired, and gets no verdict', async () => {
    const [environment, world] = [module(), await worldOf({ users: 40 })];
    const [poor, good] = [
      await play(world, { environment, environmentOptions: { quality: 0 } }),
      await play(world, { environment, environmentOptions: { quality: 1 } }),
    ];
    expect(good.scores.verdict.checks.sessions.finding).toBe('untested');
    const { metric, pairs, standings } = await compare([poor.folder, good.folder]);
    expect([metric, standings[0]!.folder, pairs[0]!.outcome]).toEqual(['session length', good.folder, 'higher']);
    const width = ([low, high]: readonly [number, number]) => high - low;
    expect(width(pairs[0]!.interval!)).toBeLessThan(width(standings[0]!.interval!));
    expect((await compare([poor.folder, good.folder], { question: 'liked' })).metric).toBe('liked a session');
  });

  test('plays alike as a program, may end a session, and is checked with asLogged', async () => {
    const program = writeScratch(
      'feed.mjs',
      `import { createInterface } from 'node:readline';
      const show = ${SHOW};
      let options;
      for await (const line of createInterface({ input: process.stdin })) {
        const message = JSON.parse(line);
        options ??= message.options;
        if (message.type === 'show' && 'past' in message !== (message.steps.length === 0)) process.exit(3);
        console.log(JSON.stringify({ id: message.id, ...(message.type === 'hello' ? { protocol: 1 } : { scene: show(message, options) }) }));
      }`,
    );
    const options = { environmentOptions: { quality: 1, most: 3 }, asLogged: true };
    const [first, second] = [
      await play(data, { ...options, environment: module() }),
      await play(data, { ...options, environment: `exec:node ${program}` }),
    ];
    expect(second.scores.sessions).toEqual(first.scores.sessions);
    expect(first.scores.sessions.ended.environment).toBeGreaterThan(0);
    expect(first.scores.sessions.length.simulated).toBeLessThanOrEqual(3);
    expect(first.scores.verdict.checks.sessions.finding).not.toBe('untested');
  });

  test.each([
    ['undefined', /step 1 of session u1-\d+:\d+.*or null to end the session/],
    ['({ context: { qualty: 1 } })', /no simulator would see the field "qualty". The fields are: device/],
    ['({ scenario: "shop" })', /no scenario "shop". Use log/],
    ['{ throw new Error("down") }', /feed.mjs failed.*down/],
  ])('that gives %s stops the run, and says why', async (result, message) => {
    const { state, reason } = await play(data, {
      environment: writeScratch('feed.mjs', `export default { show: () => ${result} };`),
    });
    expect([state, reason]).toEqual(['stopped', expect.stringMatching(message)]);
  });
});

/** A model's reply. Its own answer is always to stay. */
const stating = (chance: number) => ({
  json: {
    liked: { answer: true, chance: 0.6 },
    seconds: { p10: 2, p50: 8, p90: 20 },
    leaves: { answer: false, chance },
  },
});

test('a model leaves as often as it states, unless its own answer is taken', async () => {
  const server = await startServer(() => stating(0.4));
  try {
    const options = { model: { model: 'openai:stating', baseUrl: server.url }, oneStep: false, budget: 700 };
    const drawn = await play(data, options);
    const [{ leaves }] = await rowsOf(drawn.folder, 'SELECT avg(leaves::INTEGER) AS leaves FROM steps');
    expect([drawn.scores.sessions.ended.user, Math.abs(leaves - 0.4) < 0.15]).toEqual([24, true]);
    const own = await play(data, { ...options, action: 'own', users: 1, maxSteps: 3 });
    expect(own.scores.sessions.ended).toMatchObject({ cap: 2, user: 0 });
  } finally {
    await server.close();
  }
});

describe('paying for a rollout', () => {
  test('a limit holds within a session, and a resume pays for no step twice', async () => {
    const options = { modelOptions: { cost: 0.01 }, users: 4 };
    const whole = await play(data, options);
    const stopped = await play(data, { ...options, maxCost: 0.035 });
    expect([stopped.state, stopped.scores.usage.cost]).toEqual(['stopped', 0.03]);
    const resumed = await play(data, { out: stopped.folder, maxCost: 10 });
    expect(resumed.scores.sessions).toEqual(whole.scores.sessions);
    const paid = readLines(join(stopped.folder, 'journal.jsonl')).filter(({ type }) => type === 'step');
    expect(paid).toHaveLength(whole.scores.usage.requests);
  });

  test('a model that fails at one step leaves that session censored, and a resume asks for the rest alone', async () => {
    const server = await startServer();
    try {
      server.script = ({ index }) => (index === 2 ? 'I would rather not say.' : stating(0));
      const options = {
        model: { model: 'openai:small', baseUrl: server.url },
        users: 1,
        sessions: 1,
        maxSteps: 5,
        cache: false,
        memory: 'ledger',
      };
      const { estimate } = await play(data, { ...options, dryRun: true });
      const failed = await play(data, options);
      expect([failed.state, failed.scores.sessions.ended.failure, failed.scores.sessions.steps]).toEqual([
        'failed',
        1,
        2,
      ]);
      const real = failed.scores.sessions.length.real!;
      expect(estimate!.simulator!.requests).toBe(2 * real - 1);
      const resumed = await play(data, { ...options, out: failed.folder });
      expect([resumed.state, resumed.scores.sessions.steps, server.requests.length]).toEqual([
        'done',
        5,
        1 + 5 + real - 1,
      ]);
      const [{ session }] = await rowsOf(resumed.folder, 'FROM sessions');
      expect(JSON.stringify(await showExchanges(resumed.folder, session))).toContain('rather not say');
    } finally {
      await server.close();
    }
  });

  test('shards merge into the run that one process makes', async () => {
    const options = { model: 'baseline:adaptive', sessions: 1, maxSteps: 8 };
    const shards = [];
    for (const index of [1, 2]) shards.push((await play(data, { ...options, shard: { index, count: 2 } })).folder);
    const { scores } = await mergeShards(shards, { out: join(scratch(), 'whole'), report: false });
    expect(scores).toEqual((await play(data, options)).scores);
  });
});

test('the export imports again, with the same events and its capped sessions still open', async () => {
  const { folder, scores } = await play(data, { maxSteps: 4 });
  const [file, out] = [join(scratch(), 'simulated.csv'), join(scratch(), 'again')];
  await exportData({ data: folder, out: file });
  await omniJson(['import', file, ...importFlags(loadRun(rollouts, folder)), '--out', out]);
  const columns = `session, time, item, quality, liked::INTEGER AS liked, seconds, leaves::INTEGER AS leaves`;
  const events = `SELECT user_id AS session, time, item, (context ->> 'quality')::DOUBLE AS quality, outcomes['liked'] AS liked, outcomes['seconds'] AS seconds, outcomes['leaves'] AS leaves FROM events`;
  expect(await rowsOf(out, `${events} ORDER BY ALL`)).toEqual(
    await rowsOf(folder, `SELECT ${columns} FROM steps ORDER BY ALL`),
  );
  const again = (await play(out, { maxSteps: 4 })).scores;
  expect([again.synthetic, again.sessions.realCensored]).toEqual([true, scores.sessions.ended.cap]);
});

test('over slates, a pick joins the past, and the export imports again', async () => {
  const rows = grid(12, 18, (user, row) => {
    const page = Math.floor(row / 3);
    return {
      time: START + 9000 * (page >> 1) + 30 * page + user,
      page,
      item: `i${(user + row * 5) % 23}`,
      clicked: Number((user + page) % 4 === row % 3),
    };
  });
  const slates = await importRows(rows, {
    flags: undefined,
    slate: 'page',
    choice: 'clicked',
    item: 'item',
    sessionGap: '30m',
  });
  const name = `picks${Math.random()}`;
  const pasts: any[] = [];
  Object.assign(globalThis, { [name]: pasts });
  const model = writeScratch(
    'last.mjs',
    `export default ({ render }) => ({ stateless: true, answer({ target, recall }) {
      const option = target.scene.context[target.questions.find(({ slate }) => slate).slate].at(-1);
      if (target.id.endsWith('/2')) globalThis['${name}'].push(render(recall.events.at(-1)));
      return { answers: { clicked: option.id ?? option, leaves: target.id.endsWith('/3') } };
    } });`,
  );
  const { folder, scores } = await play(slates, { model, oneStep: false });
  expect(scores.sessions.actions.clicked!.simulated).toBe(3);
  expect(pasts[0]).toMatch(/clicked \(1\/3\): i\d+/);
  const [file, out] = [join(scratch(), 'simulated.parquet'), join(scratch(), 'again')];
  await exportData({ data: folder, out: file });
  const again = await omniJson(['import', file, ...importFlags(loadRun(rollouts, folder)), '--out', out]);
  expect([again.events, again.questions.map(({ kind }: any) => kind).sort()]).toEqual([
    scores.sessions.steps,
    ['binary', 'choice'],
  ]);
});

test('the command prints the verdict, draws the survival curves, and scores again from its folder', async () => {
  const out = join(scratch(), 'run');
  const { code, stdout } = await omni([
    'rollout',
    data,
    '--model',
    PLANTED,
    '--model-option',
    'name=leaves at once',
    '--out',
    out,
  ]);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/not fit for simulating sessions[\s\S]*Running free/)]);
  expect(readFileSync(join(out, 'report.html'), 'utf8')).toContain('Who is still there');
  expect(await score(out)).toEqual(JSON.parse(readFileSync(join(out, 'scores.json'), 'utf8')));
});

test('what cannot be played is refused, with the fix', async () => {
  const plain = await importRows(grid(2, 3, () => ({ clicked: 1 })));
  await expect(play(plain)).rejects.toThrow('--session COLUMN or --session-gap 30m');
  await expect(play(data, { environment: 'popular' })).rejects.toThrow("Use exec:COMMAND or a module's path");
  await expect(play(data, { asLogged: true })).rejects.toThrow('go with --environment');
  const silent = await play(data, {
    model: writeScratch('mute.mjs', 'export default { answer: () => ({ answers: { liked: true } }) };'),
  });
  expect([silent.state, silent.reason]).toEqual(['stopped', expect.stringContaining('did not answer "leaves"')]);
});

test('a stored rollout scores as it did', async () => {
  const folder = join(ROOT, 'test/fixtures/formats/0.2.0/rollout');
  const { sessions } = JSON.parse(readFileSync(join(folder, 'scores.json'), 'utf8'));
  expect(await score(folder)).toMatchObject({ sessions });
  expect(await rowsOf(folder)).toHaveLength(sessions.steps);
});
