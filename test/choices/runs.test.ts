import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { importData } from '../../api/data/import.js';
import { query } from '../../api/data/sql.js';
import { audit, evaluate, listTargets } from '../../api/evaluation.js';
import { score } from '../../api/index.js';
import { scorePredictions } from '../../api/results.js';
import { check, compare, saveReference } from '../../api/runs.js';
import { createChoiceWorld, WORLDS } from '../../bench/choice-worlds.mjs';
import { seeded } from '../../src/base/random.js';
import { loadEvaluation } from '../../suites/omnibehavior/benchmark.js';
import { BASE, file } from '../import/support.js';
import { omni, ROOT, readJson, readLines, scratch, TEST_DATA } from '../support/omni.js';
import { startServer } from '../support/server.js';

const world = createChoiceWorld(seeded, WORLDS['one of 8'], 40, 2, 15);
const lines: string[] = [...world.lines()];
const fresh = (name: string) => join(scratch(), name);

async function dataOf(rows: readonly string[], options: object = { slate: 'page', item: 'item', choice: 'clicked' }) {
  const out = fresh('data');
  await importData(file(rows.join('\n')), { ...BASE, ...options, out });
  return out;
}

async function run(data: string, options: object = {}) {
  const out = fresh('run');
  const { scores } = await evaluate({ data, out, report: false, ...options });
  return { out, scores: scores as any, predictions: readLines(join(out, 'predictions.jsonl')) };
}

const plugin = (body: string) =>
  file(
    `export default () => ({ stateless: true, answer: async ({ target, crowd }) => { ${body} } });`,
    'simulator.mjs',
  );

let data: string;
let builtIn: Awaited<ReturnType<typeof run>>;
beforeAll(async () => {
  data = await dataOf(lines);
  builtIn = await run(data, { report: true });
});

describe('the built-in simulator', () => {
  test('beats every floor, and has no fault', () => {
    const { questions, skill, verdict } = builtIn.scores;
    expect(questions.clicked).toMatchObject({ chance: 0.125, stated: 400, floors: { chance: { top1: 0.125 } } });
    expect(Object.entries<any>(questions.clicked.floors).map(([name, { outcome }]) => `${name} ${outcome}`)).toEqual([
      'chance higher',
      'popularity higher',
      'repeat higher',
    ]);
    expect(skill).toBeGreaterThan(0);
    expect(verdict.faults).toEqual([]);
    expect(readFileSync(join(builtIn.out, 'report.html'), 'utf8')).toContain('Ranking the options of clicked');
  });

  test('and the floors read nothing of a target, or of what came after it', async () => {
    // From one page on, everyone takes the last option.
    const PAGE = 400;
    const changed = lines.map((line) => {
      const [user, time, page, position, ...rest] = line.split(',');
      return Number(page) >= PAGE
        ? [user, time, page, position, ...rest.slice(0, -1), Number(position === '8')].join()
        : line;
    });
    const other = await run(await dataOf(changed));
    const upToIt = async (folder: string) =>
      query(
        `SELECT target_id, chances, (SELECT list(answer_text ORDER BY baseline) FROM baselines b WHERE b.target_id = t.target_id) AS floors
        FROM targets t JOIN choices USING (target_id) WHERE epoch_ms(time) <= ${world.slates[PAGE].time} ORDER BY 1`,
        { data: folder },
      );
    const [before, after] = [await upToIt(builtIn.out), await upToIt(other.out)];
    expect(JSON.stringify(before).length).toBeGreaterThan(10_000);
    expect(after).toEqual(before);
    expect(other.predictions.at(-1)).not.toEqual(builtIn.predictions.at(-1));
  });
});

test('a plug-in that favours the first item is named, ranked last, and fails the check', async () => {
  const model = plugin(`const ids = target.scene.context.slate.map(({ id }) => id);
    if ((await crowd.options('clicked', ids)).taken.length !== 8) throw new Error('no popularity');
    return { chances: { clicked: { [ids[0]]: 0.7 } } };`);
  const first = await run(data, { model });
  expect(first.scores.verdict.headline).toMatch(
    /not fit for predicting choices: it takes the first option .* too often/,
  );
  expect(first.predictions[0].chances.clicked).toEqual([0.7, ...Array(7).fill(0.04286)]);

  const { stdout } = await omni(['compare', first.out, builtIn.out, '--metric', 'mrr']);
  expect(stdout).toContain(builtIn.scores.questions.clicked.mrr.toFixed(4));
  expect(await compare([first.out, builtIn.out])).toMatchObject({ metric: 'skill' });
  const reference = fresh('reference.json');
  await saveReference(builtIn.out, reference);
  const [worse, same] = [
    await check(first.out, { against: reference }),
    await check(builtIn.out, { against: reference }),
  ];
  expect(worse.lines.filter(({ result }) => result === 'worse').map(({ name }) => name)).toContain('gap in choices');
  expect(same.lines.map(({ change }) => change)).toEqual(same.lines.map(() => 0));
});

test('a file of predictions scores as the run that wrote it, and an id that was not offered is refused', async () => {
  const { scores } = await scorePredictions(join(builtIn.out, 'predictions.jsonl'), { data });
  expect(scores?.questions.clicked?.mrr).toBeCloseTo(builtIn.scores.questions.clicked.mrr, 3);
  expect(scores?.skill).toBeCloseTo(builtIn.scores.skill, 1);

  const targets = await listTargets({ data });
  const table = (pick: (target: (typeof targets)[number]) => unknown) =>
    file(['id,clicked', ...targets.map((each) => `${each.id},${pick(each)}`)].join('\n'));
  expect(
    (
      await scorePredictions(
        table(({ truth }) => truth.clicked),
        { data },
      )
    ).scores,
  ).toMatchObject({ skill: null, questions: { clicked: { top1: 1, ndcg: 1 } } });
  await expect(
    scorePredictions(
      table(() => 'b7'),
      { data },
    ),
  ).rejects.toThrow(/line 2: clicked cannot be read. Give ids of this target's options.*not "b7"/);
});

test('a model sees the whole slate, numbered, and its picks are drawn from the chances that it states', async () => {
  const server = await startServer(() => ({
    json: {
      clicked: {
        answer: [2],
        chances: [
          { option: 2, chance: 0.5 },
          { option: 5, chance: 0.5 },
        ],
      },
    },
  }));
  onTestFinished(() => server.close());
  const { out, scores } = await run(data, {
    model: { model: 'openai:mock', baseUrl: server.url },
    users: 4,
    memory: 'examples+truncate',
  });
  const asked = server.requests.filter(({ text }) => text.includes('# The scene now'));
  expect(new Set(asked.map(({ schema }) => JSON.stringify(schema))).size).toBe(1);
  for (const { text } of asked) {
    const [past = '', now = ''] = text.split('# The scene now');
    expect(now.match(/^\[\d\] a\d+ \| category: \w+ \| price: \d+$/gm)).toHaveLength(8);
    expect(past).toMatch(/clicked \(1\/8\): a\d+ \| category/);
    expect(past).toMatch(/^Options for clicked: (?:a\d+ \| [^;]+; ){7}a\d+ /m);
    expect(past).not.toContain('"id"');
  }
  expect(scores.skill).not.toBeNull();
  const picked = await query('SELECT DISTINCT position, chance FROM options WHERE picked ORDER BY 1', { data: out });
  expect(JSON.stringify(picked)).toContain('[{"position":2,"chance":0.5},{"position":5,"chance":0.5}]');
});

test('a stored dataset and run of choices open, and the card of so few users names their check', async () => {
  const folder = join(ROOT, 'test/fixtures/formats/0.2.0/choices');
  const { questions, skill } = readJson(join(folder, 'run/scores.json'));
  expect(await score(join(folder, 'run'))).toMatchObject({ questions, skill });
  const { stdout } = await omni(['eval', join(folder, 'data'), '--no-report', '--out', fresh('run')]);
  expect(stdout).toContain('Could not be told: predicting choices (choices)');
  expect(stdout).toContain(questions.clicked.floors.popularity.mrr.toFixed(3));
});

test('calibration is refused for choices alone, and beside a flag its constant only guesses them', async () => {
  await expect(run(data, { calibrate: true })).rejects.toThrow('this data has neither');
  const rows = lines.slice(0, 1 + 8 * 160).map((line, row) => `${line},${row ? Number(row % 24 === 1) : 'shared'}`);
  const mixed = await dataOf(rows, { slate: 'page', item: 'item', choice: 'clicked', flags: ['shared'] });
  const { out, scores } = await run(mixed, { calibrate: true, users: 3 });
  expect(scores.calibrated.questions.clicked.mrr).toBe(scores.questions.clicked.mrr);
  const constant = loadEvaluation(out).calibratedConstant!;
  expect([...constant.values()][0]?.chances?.clicked).toEqual(Array(8).fill(0.125));
});

describe('one action a row', () => {
  const random = seeded('actions');
  const rows = Array.from({ length: 450 }, (_, turn) => {
    const luck = random();
    return `u${turn % 15},${1700000000 + 600 * turn},i${turn % 23},${luck < 0.85 ? 'clicks' : luck < 0.95 ? 'carts' : 'orders'}`;
  });
  let actions: string;
  beforeAll(async () => {
    actions = await dataOf(['user,time,item,type', ...rows], { item: 'item', action: 'type' });
  });
  const takesOne = ({ answers }: any) =>
    expect(['carts', 'clicks', 'orders'].filter((flag) => answers[flag])).toEqual([answers.type]);

  test.each([
    ['the choice', "{ answers: { type: 'orders' } }"],
    ['its flags', '{ answers: { carts: false, clicks: false, orders: true } }'],
  ])('always ordering is a fault, for a plug-in that answers %s', async (_, result) => {
    const { scores, predictions } = await run(actions, { model: plugin(`return ${result};`) });
    predictions.forEach(takesOne);
    expect(scores.verdict.checks.choices.text).toContain('takes “orders”');
  });

  test("chances for each flag make one pick, as do the built-in simulator's and a model's", async () => {
    const server = await startServer(() => ({
      json: { type: { answer: [2], chances: [{ option: 2, chance: 0.6 }] } },
    }));
    onTestFinished(() => server.close());
    const models = [
      { model: plugin('return { probabilities: { carts: 0.3, clicks: 0.4, orders: 0.3 } };') },
      { model: { model: 'openai:mock', baseUrl: server.url } },
      {},
    ];
    for (const model of models) {
      const { scores, predictions } = await run(actions, { ...model, users: 2 });
      predictions.forEach(takesOne);
      expect(scores.skill).not.toBeNull();
    }
    expect(Object.keys(server.requests.at(-1)?.schema.properties)).toEqual(['type']);
    expect(server.requests.at(-1)?.text).toContain('[1] carts\n[2] clicks\n[3] orders');
  });
});

describe('an audit', () => {
  const audited = async (source: string, options: object) =>
    (
      await audit(source, {
        user: 'user',
        real: 'real',
        simulated: 'simulated',
        out: fresh('audit'),
        report: false,
        ...options,
      })
    ).scores as any;

  test.each([
    ['perfect', []],
    ['favours the first item', ['choices']],
  ])('of slates finds, for one that is %s: %j', async (name, faults) => {
    const rows = world
      .said(name)
      .flatMap(({ slate, chances }: any, page: number) =>
        slate.options.map(({ id }: any, place: number) =>
          [slate.user, page, place + 1, id, Number(slate.picks.includes(place)), chances[place].toFixed(4)].join(),
        ),
      );
    const source = file(['user,page,position,item,real,simulated', ...rows.toReversed()].join('\n'));
    const { verdict, questions } = await audited(source, { slate: 'page', item: 'item' });
    expect(verdict.faults).toEqual(faults);
    expect(verdict.headline).not.toContain('last option');
    expect(questions.real).toMatchObject({ n: 600, stated: 600, chance: 0.125 });
    const firsts = world.slates.filter(({ picks }: any) => picks[0] === 0).length;
    expect(questions.real.places[0]).toMatchObject({ position: 1, real: { value: expect.closeTo(firsts / 600, 3) } });
  });

  test("sets a floor by the other users' picks, and never by a user's own", async () => {
    // Each user takes an item that nobody else does, over the next user's.
    const rows = [0, 1, 2].flatMap((user) =>
      [0, 1, 2].flatMap((page) => [`${user},${page},own${user},1,0`, `${user},${page},own${(user + 1) % 3},0,1`]),
    );
    const source = file(['user,page,item,real,simulated', ...rows, '0,9,own0,1,1'].join('\n'));
    const notices: string[] = [];
    const { questions } = await audited(source, {
      slate: 'page',
      item: 'item',
      onNotice: (text: string) => notices.push(text),
    });
    expect(notices.join()).toMatch(/one option are left out: 1, such as .*line 20/);
    expect(questions.real.floors).toMatchObject({ chance: { mrr: 0.75 }, popularity: { top1: 0, mrr: 0.5 } });
  });

  test('takes a few recurring answers as a fixed set', async () => {
    const rows = Array.from(
      { length: 90 },
      (_, user) => `${user},${['Bus', 'Car', 'Bike'][user % 3]},${user ? 'car.' : 'Plane'}`,
    );
    const { verdict, coverage } = await audited(file(['user,real,simulated', ...rows].join('\n')), {});
    expect(verdict.headline).toMatch(/it takes “car” 3 times too often/);
    expect(coverage).toMatchObject({ asked: 90, answered: 89 });
  });

  test.skipIf(!TEST_DATA)("finds Agent4Rec's bias to the first film", async () => {
    const columns = { real: 'real_in_heldout', simulated: 'sim_watch', slate: 'page', item: 'title' };
    const { verdict, questions } = await audited(join(TEST_DATA, 'data/agent4rec/pages.csv'), columns);
    expect(verdict.headline).toContain('takes the first option 66% too often (46% against people’s 28%)');
    const { places, floors } = questions.real_in_heldout;
    const rates = (side: string) => places.map((place: any) => (100 * place[side].value).toFixed(1)).join(' ');
    expect([rates('simulated'), rates('real')]).toEqual(['91.5 53.9 37.4 16.9', '45.5 41.8 39.9 38.2']);
    expect(floors.popularity.outcome).toBe('lower');
  });
});
