import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { check, compare, saveReference } from '../../api/index.js';
import { seeded } from '../../src/base/random.js';
import { sessionTotals } from '../../src/scoring/survival.js';
import { scratch } from '../support/omni.js';
import { play, worldOf } from './support.js';

const mean = (values: number[]) => values.reduce((a, b) => a + b) / values.length;
const path = (length: number, left: boolean) => ({
  weight: 1,
  steps: Array.from({ length }, (_, step) => ({ leaves: Number(left && step === length - 1), liked: step % 2 })),
});

describe('totals under censoring', () => {
  test('with none they are the plain totals, up to the cap', () => {
    const random = seeded('totals');
    const lengths = Array.from({ length: 40 }, () => 1 + Math.floor(12 * random()));
    const paths = lengths.map((length) => ({ ...path(Math.min(8, length), length <= 8), weight: 1 + random() }));
    const rounded = (values: number[]) => values.map((value) => Number(value.toFixed(9)) + 0);
    expect(rounded(sessionTotals(paths, 8))).toEqual(lengths.map((length) => Math.min(8, length)));
    expect(rounded(sessionTotals(paths, 8, ({ liked }) => liked!))).toEqual(
      lengths.map((length) => Math.min(8, length) >> 1),
    );
  });

  test('their mean is that of Kaplan and Meier', () => {
    // 3/4 reach step 2. Of the two who are seen there, one goes on to step 3.
    expect(mean(sessionTotals([path(1, true), path(1, false), path(2, true), path(3, true)], 50))).toBeCloseTo(
      1 + 3 / 4 + 3 / 8,
    );
  });
});

describe('in a world whose law is known', () => {
  let data: string;
  let perfect: Awaited<ReturnType<typeof play>>;
  beforeAll(async () => {
    data = await worldOf({ users: 100 });
    perfect = await play(data);
  });
  const planted = (name: string, more = {}) => play(data, { modelOptions: { name }, oneStep: false, ...more });
  const faultsOf = ({ scores }: typeof perfect) =>
    scores.verdict.checks.sessions.faults.map(({ text }) => text).join('\n');

  test('a perfect simulator passes, and stays as long as people do', () => {
    const { verdict, sessions, skill } = perfect.scores;
    expect([verdict.faults, sessions.worseFree]).toEqual([[], []]);
    expect(sessions.length.simulated! / sessions.length.real!).toBeCloseTo(1, 0.7);
    expect(skill).toBeGreaterThan(0);
  });

  test('one that never tires is named, and compare and check put it behind', async () => {
    const tireless = await planted('never tires');
    expect(faultsOf(tireless)).toMatch(/stays .* too long[\s\S]*tires too slowly/);
    const { standings } = await compare([tireless.folder, perfect.folder]);
    expect(standings.map(({ folder, faults }) => [folder, faults])).toEqual([
      [perfect.folder, []],
      [tireless.folder, ['sessions']],
    ]);
    expect(standings[1]!.value).toBe(tireless.scores.verdict.checks.sessions.size.value);
    const reference = join(scratch(), 'reference.json');
    await saveReference(perfect.folder, reference);
    expect((await check(tireless.folder, { against: reference })).verdict).toBe('failed');
    expect((await check(perfect.folder, { against: tireless.folder })).verdict).toBe('passed');
  });

  test('one that leaves at once is named', async () => {
    const hasty = await planted('leaves at once', { users: 30 });
    expect([hasty.scores.verdict.faults, hasty.scores.sessions.length.simulated]).toEqual([['sessions'], 1]);
    expect(faultsOf(hasty)).toMatch(/leaves too often \(100%/);
  });

  test('one that never leaves is censored at the cap, long after the real sessions end', async () => {
    const endless = await planted('never leaves', { users: 30, sessions: 2, maxSteps: 20 });
    const { ended, length, survival } = endless.scores.sessions;
    expect([ended.cap, ended.user, length.simulated]).toEqual([60, 0, 20]);
    expect(survival.at(-1)!.simulated).toEqual({ reached: 1, leaving: 0 });
    expect(faultsOf(endless)).toMatch(/never leaves/);
  });

  test('one that feeds on its own likes is named, and is worse running free', async () => {
    const keen = await planted('feeds on its own likes', { oneStep: true });
    expect(faultsOf(keen)).toMatch(/feeds on its own “liked”/);
    const worse = keen.scores.sessions.worseFree!.find(
      ({ form, question }) => form === 'rate' && question === 'liked',
    )!;
    expect(worse.real < worse.oneStep && worse.oneStep < worse.free).toBe(true);
  });
});

test("sessions that the log's end cuts short do not make a perfect simulator stay too long", async () => {
  const { scores } = await play(await worldOf({ users: 120, sessions: 1, isCut: true, patience: 2 }), {
    modelOptions: { patience: 2 },
    oneStep: false,
  });
  expect(scores.sessions.realCensored).toBeGreaterThan(scores.sessions.played / 2);
  expect(scores.verdict.faults).toEqual([]);
});

test('the built-in simulator learns that people tire, where nobody has an earlier session', async () => {
  const log = await worldOf({ users: 250, sessions: 1 });
  const { sessions } = (await play(log, { model: 'baseline:adaptive', oneStep: false })).scores;
  const [first, , , later] = sessions.depths.map(({ means }) => means.leaves!.simulated!);
  expect(later).toBeGreaterThan(1.5 * first!);
});
