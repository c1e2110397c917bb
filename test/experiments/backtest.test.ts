import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { backtestOf } from '../../analyses/experiments/backtest.js';
import { fitCorrection } from '../../analyses/experiments/correction.js';
import { backtest, forecastEffects, runExperiment } from '../../api/experiments.js';
import { estimate } from '../../api/results.js';
import { score } from '../../api/runs.js';
// @ts-expect-error: the bench has no types.
import { backtestWorld, pastStudies } from '../../bench/experiment-worlds.mjs';
import { estimateReport } from '../../reports/run/estimate.js';
import { seeded } from '../../src/base/random.js';
import { omni, ROOT, readJson, scratch, TEST_DATA } from '../support/omni.js';
import { writeScratch } from '../support/tables.js';
import { chanceOf, csv, json, PEOPLE, people, simulator, times } from './world.js';

const EFFECTS = { study: 'study', real: 'real', se: 'se' };
const COUNTS = { study: 'test', trials: 'shown', successes: 'clicks' };
const tested = (file: string, options: object) =>
  backtest(file, { study: 'study', out: scratch(), report: false, ...options });
const planted = (predictor: string, studies = 40) => pastStudies({ predictor, noise: 0.03 }, studies, seeded('past'));

test('the figures are those worked out by hand', async () => {
  const file = writeScratch(
    'past.csv',
    'study,outcome,arm,real,se,model\na,x,B,0.3,0.1,0.4\na,X,C,0.1,0.1,0.6\na,y,B,-0.3,0.1,-0.2\nb,x,B,-0.3,0.1,0\nb,x,C,,,0.5\n',
  );
  const { predictors, record } = await tested(file, { ...EFFECTS, predicted: 'model' });
  const { model } = predictors;
  expect([model!.fit, model!.tests, model!.correctedRmse, record]).toEqual(['untested', 3, null, null]);
  const found = [model!.r, model!.correctedR, model!.slope, model!.signAgreement, model!.rmse, model!.floors.rmse];
  const right = [
    0.28 / Math.sqrt(0.4 * 0.27),
    0.28 / Math.sqrt(0.4 * 0.24),
    0.24 / 0.56,
    2.5 / 3,
    0.08 ** 0.5,
    0.06 ** 0.5,
  ];
  for (const [place, value] of right.entries()) expect(found[place]).toBeCloseTo(value, 5);
  // It takes C over the better B, rightly keeps the control, and cannot tell in the last.
  expect(model!.winnerPicked).toBe(0.5);
  expect(model!.gainShare).toBeCloseTo((-1 / 30 + 0.15 + 0) / (1 / 6 + 0.15 + 0.15), 5);
  const lower = await tested(file, { ...EFFECTS, predicted: 'model', lowerIsBetter: true });
  expect(lower.predictors.model!.winnerPicked).toBeCloseTo(2.5 / 3, 5);
});

test.each([
  ['perfect', 'size'],
  ['twice too large, and noisy', 'screen'],
  ['useless', 'neither'],
  ['reversed', 'neither'],
])('a predictor that is %s is fit to %s', (predictor, fit) => {
  const found = backtestOf(planted(predictor));
  expect([found.fit, found.savedUsers! > 0]).toEqual([fit, fit !== 'neither']);
  if (fit === 'size') expect(Math.abs(found.winnerPicked! - found.ceilings.winnerPicked!)).toBeLessThan(0.15);
});

test('forecasts cover the true effects of new studies, alone and with a pilot', () => {
  const found = backtestWorld({ predictor: 'twice too large, and noisy', studies: 40, noise: 0.03 }, 8);
  for (const share of [found.covers, found.joinedCovers]) expect(Math.abs(share - 0.955)).toBeLessThan(0.035);
  expect(found.earnedUsers).toBeGreaterThan(0.7 * found.claimedUsers);
});

test('a study’s own results do not move the correction that it is tested with', () => {
  const studies = planted('twice too large, and noisy', 20).map(({ effects }: any) => effects);
  const moved = studies.with(
    0,
    studies[0].map((effect: any) => ({ ...effect, real: 3 * effect.predicted })),
  );
  const [before, after] = [fitCorrection(studies), fitCorrection(moved)];
  expect(after.without[0]!.slope).toBeCloseTo(before.without[0]!.slope, 3);
  expect(after.without[0]!.spread).toBeCloseTo(before.without[0]!.spread, 3);
  expect(after.without[1]!.slope).not.toBeCloseTo(before.without[1]!.slope, 2);
});

test.each([
  ['study,real,se,p\na,1,,1', EFFECTS, 'line 2: "se" is empty'],
  ['study,real,se,p\n,1,1,1', EFFECTS, 'line 2: "study" is empty'],
  ['study,arm,real,se,p\na,B,1,1,1\na,B,2,1,1', EFFECTS, 'line 3: the arm "B" comes twice'],
  ['study,real,se,p\na,1,1,1', { ...EFFECTS, real: 'p' }, 'named twice, in --real and --predicted'],
  ['study,real,se,p\na,1,1,1', { real: 'real' }, 'Give the real results one way'],
  ['test,shown,clicks,p\na,5,6,0.1', COUNTS, 'line 2: 6 of 5 is not a count'],
  ['test,shown,clicks,p\na,5,1,12', COUNTS, "a prediction is the arm's rate"],
])('a bad table is refused by line: %j', async (text, columns, message) => {
  await expect(tested(writeScratch('past.csv', text), { ...columns, predicted: 'p' })).rejects.toThrow(message);
});

describe('a simulator that doubles every effect', async () => {
  const discounts = times(12, (past) => [0, (past % 5) / 4 - 0.6, 1 - past / 10]);
  const rows = discounts.flatMap((own, past) =>
    own.map((discount) => ({
      test: `t${past}`,
      discount,
      shown: 1e5,
      clicks: Math.round(1e5 * (0.4 + 0.06 * discount)),
    })),
  );
  const shoppers = { data: people, flags: ['clicked'], model: simulator(undefined, 2), report: false };
  const past = await runExperiment({ ...shoppers, arms: csv('past.csv', rows), fields: ['discount'], out: scratch() });
  // Rows with no name are matched by their fields, so their order is free.
  const made = await tested(csv('past.csv', rows.toReversed()), { ...COUNTS, run: past.folder });
  const record = made.record!;
  const arms = json('arms.json', [
    { name: 'none', scene: {} },
    { name: 'sale', scene: { discount: 0.5 } },
  ]);
  const next = await runExperiment({ ...shoppers, arms, record, out: scratch() });

  test('is fit to screen, with a slope of a half', () => {
    const [found] = Object.values(made.predictors);
    // In one test two arms are the same, and their counts are added.
    expect(found).toMatchObject({ fit: 'screen', studies: 12, effects: 23, r: 1, slope: 0.5, winnerPicked: 1 });
    expect(found!.halvesAgree).toBeGreaterThan(0.9);
  });

  test('has its next forecast halved, and the run keeps the record', async () => {
    const { effect, forecast } = next.scores!.effects[0]!;
    expect([effect, forecast!.chanceBetter > 0.99, forecast!.beyondRecord]).toEqual([0.06, true, false]);
    expect(forecast!.effect).toBeCloseTo(0.03, 3);
    expect(await score(next.folder)).toEqual(next.scores);
    expect((await forecastEffects(next.folder, { record })).forecasts[0]!.forecast).toEqual(forecast);
  });

  test('lends its record to no other simulator or question', async () => {
    const other = { ...shoppers, arms, record, out: join(scratch(), 'run') };
    await expect(runExperiment({ ...other, model: simulator() })).rejects.toThrow('made with another simulator');
    await expect(runExperiment({ ...other, memory: 'none' })).rejects.toThrow('--memory');
    await expect(runExperiment({ ...other, reply: 'plain', reasonFirst: true, rendering: 'full' })).rejects.toThrow(
      /--rendering.*--reply.*--reason-first/,
    );
    await expect(runExperiment({ ...other, flags: ['bought'] })).rejects.toThrow('a record of effects on clicked');
    expect(existsSync(other.out)).toBe(false);
  });

  test('joins a small real test, of counts or of users', async () => {
    const counts = (clicked: number) =>
      csv('pilot.csv', [
        { arm: 'none', users: 500, clicked: 200 },
        { arm: 'sale', users: 500, clicked },
      ]);
    const agreeing = await estimate(next.folder, { truth: counts(225) });
    const { real, combined } = agreeing.forecasts![0]!;
    expect([real!.effect, real!.interval[0] < 0, combined!.interval[0] > 0]).toEqual([0.05, true, true]);
    expect(combined!.effect).toBeCloseTo(0.03, 2);
    expect(estimateReport(agreeing).verdict.join(' ')).toMatch(/is worth [\d,]+ more real users/);
    const [against] = (await estimate(next.folder, { truth: counts(100) })).forecasts!;
    expect(against!.combined).toMatchObject({ effect: -0.2, unused: 'contradicted', savedUsers: 0 });

    const random = seeded('pilot');
    const pilot = PEOPLE.slice(0, 80).map(({ user, tier, keen }, place) => {
      const discount = place % 4 < 2 ? 0 : 0.5;
      const clicked = Number(random() < chanceOf(`tier: ${tier} keen: ${keen}`, { discount }));
      return { user, arm: discount ? 'sale' : 'none', clicked };
    });
    const { differences, forecasts } = await estimate(next.folder, { truth: csv('pilot.csv', pilot) });
    expect(differences).toMatchObject([{ group: 'sale', less: 'none', simulated: 0.06, realUsers: 80 }]);
    expect(forecasts![0]!.combined!.effect).toBeCloseTo(0.03, 2);
    await expect(estimate(past.folder, { truth: counts(1) })).rejects.toThrow('Name the one that was piloted');
  });
});

describe('a track record', () => {
  const stored = join(ROOT, 'test/fixtures/formats/0.2.0/track-record.json');
  const table = writeScratch('new.csv', 'arm,good,bad,other,seen,se,n\nB,0.2,0.2,0.2,0.06,0.05,400\n');
  const pilot = { record: stored, real: 'seen', se: 'se' };

  test('of format 1 shrinks a table’s predictions, and an unfit simulator saves no users', async () => {
    const [good] = (await forecastEffects(table, { ...pilot, predicted: 'good' })).forecasts;
    const { slope, spread, growth } = readJson(stored).predictors[0].correction;
    const variance = spread ** 2 + (0.2 * growth) ** 2;
    expect(good!.forecast.effect).toBeCloseTo(0.2 * slope, 5);
    expect(good!.combined!.effect).toBeCloseTo((0.2 * slope * 0.0025 + 0.06 * variance) / (0.0025 + variance), 5);
    expect(good!.combined!.savedUsers).toBeGreaterThan(100);
    const [bad] = (await forecastEffects(table, { ...pilot, predicted: 'bad' })).forecasts;
    expect(bad!.combined).toMatchObject({ effect: 0.06, unused: 'unfit', savedUsers: 0 });
    await expect(forecastEffects(table, { ...pilot, predicted: 'other' })).rejects.toThrow('another simulator');
  });

  test('from a later release, or a file that is none, is refused and not replaced', async () => {
    const later = json('record.json', { ...readJson(stored), version: 2 });
    await expect(forecastEffects(table, { record: later, predicted: 'good' })).rejects.toThrow('Upgrade omni-eval');
    await expect(forecastEffects(table, { record: table, predicted: 'good' })).rejects.toThrow('not a track record');
    const out = scratch();
    writeFileSync(join(out, 'record.json'), '{"mine": 1}');
    await expect(tested(table, { ...EFFECTS, predicted: 'good', out })).rejects.toThrow('would be lost');
  });
});

describe.skipIf(!TEST_DATA)('on 469 published effects', () => {
  test('the command gives the known figures', async () => {
    const out = scratch();
    const columns = '--study study --real effect --se se --predicted gpt-4,lay_people,babbage-002 --json'.split(' ');
    const { stdout } = await omni([
      'experiment',
      'backtest',
      join(TEST_DATA, 'data/effects/effects.csv'),
      ...columns,
      '--out',
      out,
    ]);
    const { predictors } = JSON.parse(stdout);
    const row = ({ r, correctedR, slope, signAgreement, rmse, fit }: any) =>
      `${[r, correctedR, slope, signAgreement].map((each) => each.toFixed(3)).join(' ')} ${rmse.toFixed(4)} ${fit}`;
    expect(Object.values(predictors).map(row)).toEqual([
      '0.789 0.822 0.535 0.879 0.1024 screen',
      '0.817 0.851 0.545 0.895 0.0991 screen',
      '-0.040 -0.042 -0.225 0.447 0.1186 neither',
    ]);
    const { rmse, correctedRmse, coverage, floors } = predictors['gpt-4'];
    expect([correctedRmse <= 0.7 * rmse, coverage >= 0.92 && coverage <= 0.98]).toEqual([true, true]);
    expect([floors.rmse.toFixed(4), predictors['babbage-002'].savedUsers]).toEqual(['0.1124', 0]);
    expect(readFileSync(join(out, 'report.html'), 'utf8')).toContain('Predicted against real');
  });
});
