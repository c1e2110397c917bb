import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { sampleCorrelation } from 'simple-statistics';
import { expect, test } from 'vitest';
import { compare, mergeShards } from '../../api/runs.js';
import { FLAGS, plantedSimulator, QUESTIONS, ratioOf, rowsOf, SIMULATORS } from '../../bench/calibration-world.mjs';
import { comparisonReport } from '../../reports/comparison/compare.js';
import { scoresReport } from '../../reports/run/scores.js';
import { drawFor } from '../../src/base/hash.js';
import { evaluate } from '../../suites/omnibehavior/evaluate.js';
import { omni, scratch } from '../support/omni.js';
import { startServer } from '../support/server.js';
import { grid, importRows, START, writeScratch } from '../support/tables.js';

const run = (options: object) => evaluate({ out: scratch(), report: false, ...options });
const rateOf = (user: number) => 0.05 + (user % 10) / 30;
const mean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;

test.each([
  [
    'probabilities',
    '{ answers: { clicked: Math.abs(Math.sin(target.scene.time * (1 + Number(target.user.slice(1)))) * 1e4) % 1 < chance }, probabilities: { clicked: chance } }',
  ],
  [
    'hard answers',
    '{ answers: { clicked: Math.abs(Math.sin(target.scene.time * (1 + Number(target.user.slice(1)))) * 1e4) % 1 < chance } }',
  ],
])('from %s, matching rates cures a simulator that is 50%% too active and blind to the user', async (_, result) => {
  const isGood = (user: number, step: number) => drawFor('good', user, step) < 0.5;
  const data = await importRows(
    grid(60, 150, (user, step) => ({
      good: Number(isGood(user, step)),
      clicked: Number(drawFor('click', user, step) < rateOf(user) * (isGood(user, step) ? 1.5 : 0.5)),
    })),
  );
  const model = writeScratch(
    'eager.mjs',
    `export default { answer({ target }) { const chance = 0.3 * (target.scene.context.good ? 1.5 : 0.5); return ${result}; } };`,
  );
  const { run: done, scores } = await run({
    data,
    model,
    memory: 'none',
    targets: 'all',
    calibrate: true,
    decision: 'rates',
  });
  const { cases, predictions, calibrated } = done!;
  const real = mean(cases.map(({ truth }) => Number(truth.clicked)));
  const figuresOf = (answers: typeof predictions) => {
    const yes = (some: typeof cases) => mean(some.map(({ id }) => Number(answers.get(id)!.answers.clicked)));
    const byUser = Array.from({ length: 60 }, (_, user) => yes(cases.filter((each) => each.user === `u${user}`)));
    return {
      ratio: yes(cases) / real,
      likeness: sampleCorrelation(
        byUser,
        byUser.map((_, user) => rateOf(user)),
      ),
    };
  };
  const [before, after] = [figuresOf(predictions), figuresOf(calibrated!)];
  expect(real * cases.length).toBeGreaterThan(1000);
  expect(before.ratio).toBeGreaterThan(1.35);
  expect(Math.abs(after.ratio - 1)).toBeLessThan(0.1);
  expect(before.likeness).toBeLessThan(0.4);
  expect(after.likeness).toBeGreaterThan(0.75);
  const lossOf = (of: any) => of.questions.clicked.logLoss ?? Number.POSITIVE_INFINITY;
  expect(lossOf(scores!.calibrated)).toBeLessThan(
    Math.min(lossOf(scores), -real * Math.log(real) - (1 - real) * Math.log(1 - real)),
  );
});

// The quick form of bench/calibration.mjs.
test('only a simulator that knows the users gains over a calibrated constant, and amounts come out real', async () => {
  const rows = rowsOf(40, 60, 0);
  const data = await importRows(rows, { flags: FLAGS, amounts: QUESTIONS.slice(FLAGS.length) });
  const runs = [];
  for (const name of Object.keys(SIMULATORS)) {
    const model = writeScratch('planted.mjs', plantedSimulator(name, 40, 0));
    runs.push(await run({ data, model, memory: 'none', calibrate: true, decision: 'rates' }));
  }
  const [keen, stranger] = runs.map(({ scores }) => scores!);
  expect(keen!.calibrated!.gain).toMatchObject({ metric: 'skill', outcome: 'higher' });
  expect(stranger!.calibrated!.skill).toBeGreaterThan(stranger!.skills.components.log_binary!.value! + 10);
  expect(stranger!.calibrated!.gain).toMatchObject({ constant: keen!.calibrated!.gain!.constant, outcome: 'tie' });
  expect(stranger!.calibrated!.floors.behavior!.outcome).not.toBe('higher');
  expect(scoresReport(stranger!).verdict.at(-1)).toMatch(/^The simulator (adds nothing|is not shown to add anything)/);

  const folders = runs.map(({ folder }) => folder);
  const comparison = await compare(folders, { metric: 'brier' });
  const [first, second] = folders.map(
    (folder) => comparison.standings.find((each) => each.calibrated && each.folder === folder)!,
  );
  expect([first!.gain!.outcome, second!.gain!.outcome]).toEqual(['lower', 'tie']);
  expect([first!.againstFloor!.outcome, second!.againstFloor!.outcome]).toEqual(['lower', 'tie']);
  expect(comparisonReport(comparison).verdict.join()).toMatch(
    /\(calibrated\) adds to its.*\(calibrated\) (adds nothing|is not shown to add anything)/,
  );

  const { cases, calibrated } = runs[0]!.run!;
  const targets = cases.map((each) => ({ ...each, calibrated: calibrated!.get(each.id)! }));
  // Raw clicks are over twice too many. The history, the targets and the draws leave their ratio an error of 0.09.
  for (const [key, within] of Object.entries({ clicked: 0.25, seconds: 0.15, stars: 0.03 }))
    expect(Math.abs(ratioOf(targets, key) - 1), key).toBeLessThan(within);
  const zeros = (answers: object[]) => mean(answers.map(({ spent }: any) => Number(spent === 0)));
  const answers = targets.map((each) => each.calibrated.answers);
  expect(Math.abs(zeros(answers) - zeros(cases.map(({ truth }) => truth)))).toBeLessThan(0.04);
  expect(new Set(answers.map(({ stars }) => stars))).toEqual(new Set([1, 2, 3, 4, 5]));
});

/** Users start at different times and share items, so one's history overlaps another's test period. */
const staggered = (testSeed: number) =>
  grid(8, 30, (user, step) => ({
    time: START + 3601 * (step + 5 * user),
    item: `i${(step * 7 + user) % 9}`,
    clicked: Number(drawFor(step < 10 ? 'history' : testSeed, user, step) < 0.4),
    stars: Math.ceil(5 * drawFor(step < 10 ? 'history' : testSeed, user, step, 'stars')),
  }));
const importStaggered = (testSeed: number) => importRows(staggered(testSeed), { item: 'item', amounts: ['stars'] });

test('changing test truths never changes a fitted calibration', async () => {
  const [first, second] = [await importStaggered(1), await importStaggered(2)];
  const subjects = fc.record({
    model: fc.constantFrom('baseline:adaptive', 'baseline:population'),
    memory: fc.constantFrom('ledger', 'wrong-user', 'truncate'),
    seed: fc.nat(99),
  });
  await fc.assert(
    fc.asyncProperty(subjects, async (options) => {
      const [a, b] = [
        await run({ data: first, calibrate: true, ...options }),
        await run({ data: second, calibrate: true, ...options }),
      ];
      expect(Object.keys(a.run!.calibration!.corrections)).toEqual(['clicked', 'stars']);
      expect(b.run!.calibration).toEqual(a.run!.calibration);
      expect(b.scores!.components).not.toEqual(a.scores!.components);
      expect(a.run!.notes.join()).toContain("other users' history that is later");
    }),
    { seed: 1, numRuns: 4 },
  );
});

test("a dry run counts the calibration's requests", async () => {
  const server = await startServer();
  const options = {
    data: await importStaggered(1),
    targets: 2,
    model: { model: 'openai:practice', baseUrl: server.url },
    calibrate: true,
    calibrateTargets: 3,
  };
  expect((await run({ ...options, dryRun: true })).estimate!.simulator!.requests).toBe(40);
  await run(options);
  expect(server.requests).toHaveLength(40);
  await server.close();
});

test('merged shards are exactly one whole run, calibration included, and a bad set is refused', async () => {
  const options = { data: await importStaggered(1), memory: 'ledger', calibrate: true, repeats: 2 };
  const whole = await run(options);
  const shards: string[] = [];
  for (const index of [3, 1, 2]) shards.push((await run({ ...options, shard: { index, count: 3 } })).folder);
  const { folder } = await mergeShards(shards, { out: scratch(), report: false });
  for (const file of ['predictions.jsonl', 'predictions.calibrated.jsonl', 'calibration.json', 'scores.json']) {
    expect(readFileSync(join(folder, file), 'utf8')).toBe(readFileSync(join(whole.folder, file), 'utf8'));
  }

  expect(await omni(['merge', shards[0]!, shards[1]!, '--out', 'all'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Missing shard 2/3'),
  });
  const other = await run({ ...options, budget: 4000, shard: { index: 2, count: 3 } });
  await expect(mergeShards([shards[0]!, shards[1]!, other.folder], { out: scratch() })).rejects.toThrow(
    /--budget \(32000 there, 4000 here\)/,
  );
  await expect(mergeShards([...shards, shards[0]!], { out: scratch() })).rejects.toThrow(/both shard 3\/3/);
});

test('a shard with no user still merges', async () => {
  const options = { data: await importStaggered(1), users: 1 };
  const shards = [
    await run({ ...options, shard: { index: 1, count: 2 } }),
    await run({ ...options, shard: { index: 2, count: 2 }, report: true }),
  ];
  expect(
    (
      await mergeShards(
        shards.map(({ folder }) => folder),
        { out: scratch(), report: false },
      )
    ).scores.targets,
  ).toBe(20);
});
