import { expect, test } from 'vitest';
import { evaluate, evaluatePersona, sweep } from '../../api/index.js';
import { writeViewers } from '../reports/traces.js';
import { omni, scratch } from '../support/omni.js';

const data = writeViewers({ users: 3 });
const SMALL = { data, users: 2, targets: 2, report: false };

test('the default is strict, and a run that began otherwise goes on as it was, with a word', async () => {
  expect((await evaluate({ ...SMALL, out: scratch() })).scores!.subject!.protocol).toBe('strict');
  const options = {
    protocol: 'official',
    budget: 3000,
    memory: 'rag',
    calibrate: true,
    calibrateTargets: 2,
    decision: 'f1',
  } as const;
  const { folder, scores } = await evaluate({ ...SMALL, ...options, out: scratch() });
  const { code, stdout, stderr } = await omni(['eval', data, '--out', folder, '--no-report', '--json']);
  expect([code, JSON.parse(stdout)]).toEqual([0, JSON.parse(JSON.stringify(scores))]);
  expect(stderr).toMatch(/own settings for what was left out: .*--protocol \("official" there, "strict" here\)/);
  await expect(evaluate({ data, out: folder, protocol: 'strict' })).rejects.toThrow(
    'begun with other settings: --protocol',
  );
});

test('a stored model or plug-in is never taken on trust', async () => {
  const { folder } = await evaluate({ ...SMALL, model: 'baseline:never', out: scratch() });
  await expect(evaluate({ data, out: folder })).rejects.toThrow('--model');
});

test('so does a persona run, and a sweep whose grid grows', async () => {
  const { folder } = await evaluatePersona({ oneOrder: true, pairs: 9, out: scratch(), report: false });
  expect((await evaluatePersona({ out: folder, report: false })).scores!.coverage.asked).toBe(9);

  const begun = await sweep({ ...SMALL, protocol: 'official', budgets: [2000], out: scratch() });
  const grown = await sweep({ data, budgets: [2000, 3000], out: begun.folder, report: false });
  expect([grown.sweep!.settings.length, grown.sweep!.comparison.clusters]).toEqual([2, 2]);
  expect(grown.sweep!.comparison.subject).toContain('official');
});
