// Answers that were made elsewhere: a table with no timeline, and a file for a dataset's targets.
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import {
  audit,
  check,
  compare,
  evaluate,
  loadRun,
  measureBias,
  query,
  rank,
  report,
  score,
  scorePredictions,
} from '../../api/index.js';
import { seeded } from '../../src/base/random.js';
import { omni, omniJson, ROOT, readJson, scratch, TEST_DATA } from '../support/omni.js';
import { grid, importRows, writeScratch } from '../support/tables.js';

const COLUMNS = { user: 'who', real: 'real', simulated: 'twin', question: 'asked', arm: 'arm', item: 'item' };

/** 150 people meet 8 items each. A like needs a click, and the arm raises clicks by 20 points. */
function table(
  twin: (own: { click: number }, draw: () => number) => Record<string, unknown>,
  order = (lines: string[]) => lines,
): string {
  const [people, twins] = [seeded('people'), seeded('twins')];
  const act = ({ click }: { click: number }, draw: () => number) => {
    const clicked = Number(draw() < click);
    return { clicked, liked: clicked * Number(draw() < 0.5) };
  };
  const lines = Array.from({ length: 150 * 8 }, (_, place) => {
    const [user, item, arm] = [Math.floor(place / 8), place % 8, people() < 0.5 ? 'a' : 'b'];
    const law = { click: 0.1 + 0.6 * (user % 2) + (arm === 'b' ? 0.2 : 0) };
    const [real, made] = [act(law, people), { ...act(law, twins), ...twin(law, twins) }];
    return Object.entries(real).map(
      ([key, value]) => `u${user},i${item},${arm},${key},${value},${made[key as 'liked']}`,
    );
  }).flat();
  return writeScratch('answers.csv', ['who,item,arm,asked,real,twin', ...order(lines)].join('\n'));
}
const run = (file: string, more = {}) => audit(file, { ...COLUMNS, out: scratch(), report: false, ...more });
const perfect = await run(table(() => ({})));
const eager = await run(
  table(
    () => ({ clicked: 'yes' }),
    (lines) => lines.toReversed(),
  ),
);

describe('omni audit', () => {
  it('finds no fault in a perfect twin, and names a planted one', () => {
    expect(perfect.scores).toMatchObject({ skill: null, users: 150, verdict: { faults: [] } });
    expect(perfect.scores!.personMatch).toBeGreaterThan(85);
    expect(perfect.scores!.meanSpreadRatio).toBeCloseTo(1, 0.7);
    expect(eager.scores!.verdict.headline).toMatch(/not fit for forecasting totals.*“clicked” .* too often/);
  });

  it('draws answers from chances, and does not blame the simulator for how our draws go together', async () => {
    const { scores } = await run(table(({ click }) => ({ clicked: click, liked: click / 2 })));
    expect([scores!.verdict.faults, scores!.verdict.checks.patterns.finding]).toEqual([[], 'untested']);
    expect(scores!.questions.clicked!.auc).toBeGreaterThan(0.8);
  });

  it('counts a refusal or a gap as skipped, and says so', async () => {
    const { scores } = await run(table(({ click }) => (click < 0.2 ? { clicked: 'I cannot say', liked: '' } : {})));
    expect(scores!.coverage.answered).toBeLessThan(0.8 * scores!.coverage.asked);
    expect([scores!.verdict.faults, scores!.warnings]).toEqual([
      expect.arrayContaining(['rates']),
      [expect.stringContaining('I cannot say')],
    ]);
  });

  it('makes a run that every command takes, whatever the order of its rows', async () => {
    const [good, bad] = [perfect.folder, eager.folder];
    expect(await score(good)).toMatchObject(readJson(join(good, 'scores.json')));
    expect((await compare([bad, good])).standings.map(({ folder, rank }) => [folder, rank])).toEqual([
      [good, 1],
      [bad, 2],
    ]);
    expect([(await check(bad, { against: good })).verdict, (await check(good, { against: bad })).verdict]).toEqual([
      'failed',
      'passed',
    ]);
    expect((await report([good])).verdict[0]).toBe(perfect.scores!.verdict.headline);
    expect((await report([good, bad])).title).toContain('Leaderboard');
    expect((await query('SELECT count(*) AS n FROM answers', { data: good })).rows).toEqual([{ n: 2400 }]);
    expect((await measureBias([bad], { report: false })).runs[0]!.overall.positive!.finding).toBe('higher');
    expect((await rank(good, { by: 'arm' })).questions).toHaveLength(2);
    expect((await loadRun(good)).targets).toHaveLength(1200);
  });

  it('reads a table as a spreadsheet in Europe saves it, with only the three columns', async () => {
    const file = writeScratch('a.csv', '\ufeffWho;Real;Twin\r\n1;2,5;3,5\r\n2;4,5;4,5\r\n3;NA;1\r\n');
    const scores = await omniJson([
      'audit',
      file,
      '--user',
      'who',
      '--real',
      'real',
      '--simulated',
      'twin',
      '--out',
      scratch(),
      '--workers',
      '2',
      '--json',
    ]);
    expect([scores.acrossPeople.real, scores.meanSpreadRatio]).toEqual([
      expect.objectContaining({ users: 2, real: 3.5, simulated: 4 }),
      0.5,
    ]);
  });

  it.each([
    ['who,real,twin\n1,3,3\n2,4,4\n3,lots,1', {}, /line 4: the real answer “lots” is unlike/],
    ['who,real,twin\n1,1,0\n2,0,70', {}, /line 3: the simulated answer is 70/],
    ['who,real,twin\n,1,0', {}, /line 2: “who” is empty/],
    ['who,real,twin\n1,1,0', { simulated: 'REAL' }, /named twice/],
    ['who,real,twin\n1,1,0', { arm: 'group' }, /group/],
  ])('refuses %j', async (text, more, message) => {
    const options = { user: 'who', real: 'real', simulated: 'twin', out: scratch(), ...more };
    await expect(audit(writeScratch('bad.csv', text), options)).rejects.toThrow(message);
  });

  it('opens a stored audit', async () => {
    const folder = join(ROOT, 'test/fixtures/formats/0.2.0/audit');
    expect(await score(folder)).toMatchObject({
      users: 3,
      meanSpreadRatio: readJson(join(folder, 'scores.json')).meanSpreadRatio,
    });
  });

  it.skipIf(!TEST_DATA)('gives the published figures of the digital twins, and names their faults', async () => {
    const columns = {
      user: 'user',
      real: 'human',
      simulated: 'twin',
      question: ['study', 'question'],
      item: undefined,
    };
    const { meanCorrelation, meanSpreadRatio, acrossPeople, verdict } = (
      await run(join(TEST_DATA, 'data/twins/pairs.csv'), columns)
    ).scores!;
    expect([meanCorrelation, meanSpreadRatio]).toEqual([expect.closeTo(0.232, 3), expect.closeTo(0.61, 2.9)]);
    expect(Object.values(acrossPeople).filter(({ spreadRatio }) => spreadRatio! < 1)).toHaveLength(67);
    expect(verdict.checks.people.text).toMatch(/only \d+% as widely/);
    const effects = verdict.checks.response.faults.filter(({ questions }) => questions[0]!.startsWith('Defaults'));
    expect(effects.map(({ real, simulated }) => [real, simulated].map((value) => value.toFixed(3)))).toEqual([
      ['0.044', '0.338'],
      ['0.247', '0.070'],
    ]);
  });
});

describe('omni score --predictions --out', async () => {
  const data = await importRows(
    grid(24, 18, (user, step) => ({ price: step, clicked: Number((user * 7 + step * step) % 5 < 1 + (user % 3)) })),
  );
  const made = await evaluate({ data, targets: 6, out: scratch(), report: false });
  const file = join(made.folder, 'predictions.jsonl');

  it('gives the run that made those answers, with no judge', async () => {
    const out = scratch();
    const { code, stdout } = await omni([
      'score',
      data,
      '--predictions',
      file,
      '--targets',
      '6',
      '--workers',
      '2',
      '--out',
      out,
    ]);
    expect([code, stdout]).toEqual([0, expect.stringContaining('predictions.jsonl on')]);
    const { skill, verdict, components, floors } = made.scores!;
    expect(skill).not.toBeNull();
    expect(await score(out)).toMatchObject(JSON.parse(JSON.stringify({ skill, verdict, components, floors })));
    expect((await compare([out, made.folder])).pairs).toMatchObject([{ difference: 0, outcome: 'tie' }]);
    expect((await check(out, { against: made.folder })).verdict).toBe('passed');
    expect((await report([out])).title).toBe('predictions.jsonl');
  });

  it('never mixes two files in one folder, or takes an evaluation’s', async () => {
    const out = scratch();
    await scorePredictions(file, { data, targets: 6, out, report: false });
    const other = await evaluate({ data, targets: 6, model: 'baseline:never', out: scratch(), report: false });
    await expect(scorePredictions(join(other.folder, 'predictions.jsonl'), { data, targets: 6, out })).rejects.toThrow(
      'the answers',
    );
    await expect(scorePredictions(file, { data, targets: 6, out: made.folder })).rejects.toThrow('other settings');
  });
});

it('does not pass a run with a new fault, where one wild amount hides how far its gap grew', async () => {
  const audited = async (keener: number) => {
    const [people, twins] = [seeded('payers'), seeded('their twins')];
    const spent = (draw: () => number) => Math.ceil(10 * draw());
    const lines = Array.from({ length: 60 * 4 }, (_, place) => [
      `u${place % 60},clicked,${Number(people() < 0.3)},${Number(twins() < 0.3 + keener)}`,
      `u${place % 60},spent,${spent(people)},${spent(twins) * (keener && place === 7 ? 20 : 1)}`,
    ]).flat();
    const file = writeScratch('answers.csv', ['who,asked,real,twin', ...lines].join('\n'));
    const columns = { user: 'who', real: 'real', simulated: 'twin', question: 'asked' };
    return (await audit(file, { ...columns, out: scratch(), report: false })).folder;
  };
  const { verdict, lines } = await check(await audited(0.4), { against: await audited(0) });
  expect(lines.find(({ name }) => name === 'gap in rates')).toMatchObject({
    result: 'unclear',
    faults: { run: true, reference: false },
  });
  expect(verdict).toBe('inconclusive');
});
