import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { importData } from '../../api/data/import.js';
import { MEMORIES } from '../../memory-strategies/index.js';
import { drawFor } from '../../src/base/hash.js';
import { baselines } from '../../src/simulators/baselines/index.js';
import { evaluate } from '../../suites/omnibehavior/evaluate.js';
import { omniJson, scratch, TEST_DATA } from '../support/omni.js';
import { grid, importRows, START, writeScratch } from '../support/tables.js';

const run = (options: object) => evaluate({ out: scratch(), report: false, ...options });

test('on coin flips that tied events share, no baseline or memory has any skill', async () => {
  // Five events tie, for every user at once, on one item: any leak through a tie or the crowd would score near 1.
  const rows = grid(4, 750, (_, step) => {
    const moment = Math.floor(step / 5);
    return {
      time: START + 3601 * moment,
      item: `i${moment}`,
      title: `word${moment} thing`,
      clicked: Number(drawFor('coin', moment) < 0.5),
    };
  });
  const data = await importRows(rows, { item: 'item' });
  const settings = [
    ...Object.keys(MEMORIES).map((memory) => ({ memory })),
    ...Object.keys(baselines).map((model) => ({ model })),
  ];
  for (const setting of settings) {
    const { scores } = await run({ data, targets: 100, budget: 1000, reply: 'plain', workers: 1, ...setting });
    expect(Math.abs((scores!.questions.clicked as any).auc - 0.5), JSON.stringify(setting)).toBeLessThan(0.15);
  }
});

test("where users differ, the baseline does better with the user's own past than with a stranger's or none", async () => {
  const data = await importRows(
    grid(40, 45, (user, step) => ({ price: step % 7, clicked: Number(drawFor(user, step) < 0.15 + 0.7 * (user % 2)) })),
  );
  const folders: string[] = [];
  for (const memory of ['truncate', 'wrong-user', 'none']) folders.push((await run({ data, memory })).folder);
  for (const control of folders.slice(1)) {
    const comparison = await omniJson(['compare', folders[0]!, control, '--metric', 'skill']);
    expect(comparison.pairs[0].interval[0]).toBeGreaterThan(0);
    expect(comparison.pairs[0].first).toBe(folders[0]!.split('/').at(-1));
  }
});

test('a component in which nothing ever happens does not swamp the skill', async () => {
  const rows = grid(10, 60, (user, step) => ({ seconds: Math.floor(60 * drawFor(user, step)), clicked: 0 }));
  const data = await importRows(rows, { amounts: ['seconds'] });
  const model = writeScratch(
    'wary.mjs',
    'export default { answer: () => ({ probabilities: { clicked: 0.2 }, quantiles: { seconds: [6, 30, 54] } }) };',
  );
  const { scores } = await run({ data, model, memory: 'none', targets: 10 });
  expect(Object.keys(scores!.skills.components)).toEqual(['log_continuous']);
  expect(Math.abs(scores!.skill!)).toBeLessThan(25);
});

describe.skipIf(!TEST_DATA)('on users held out, the baseline beats user-rate in AUC', () => {
  test.each([['kuairand', 'data/kuairand/log.tsv', 'long_view']])('%s', async (preset, source, question) => {
    const data = join(scratch(), preset);
    await importData(join(TEST_DATA, source), { out: data, preset });
    const options = { data, targets: 'all', split: 'test', budget: 4000, workers: 1 };
    const runs = [await run(options), await run({ ...options, model: 'baseline:user-rate' })];
    const { pairs } = await omniJson([
      'compare',
      ...runs.map(({ folder }) => folder),
      '--metric',
      'auc',
      '--question',
      question,
    ]);
    expect(pairs[0].first).toBe(runs[0]!.run!.name);
    expect(pairs[0].interval[0]).toBeGreaterThan(0);
  });
});
