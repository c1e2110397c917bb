import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { compare } from '../../api/runs.js';
import { sumBy } from '../../src/base/collections.js';
import { seeded } from '../../src/base/random.js';
import { drawAmounts } from '../../src/simulators/adaptive/amounts.js';
import { luckOf } from '../../src/simulators/adaptive/luck.js';
import { jointOf } from '../../src/simulators/adaptive/patterns.js';
import { logistic } from '../../src/trace/scale.js';
import { evaluate } from '../../suites/omnibehavior/evaluate.js';
import { scratch } from '../support/omni.js';
import { grid, importRows, START } from '../support/tables.js';

const random = seeded('funnel');
const leanings = Array.from({ length: 40 }, () => 3 * random() - 1.5);
const rows = grid(40, 45, (user) => {
  const arm = random() < 0.5 ? 'A' : 'B';
  const clicked = random() < logistic(leanings[user]! + (arm === 'B' ? 0.5 : -1));
  const seconds = clicked ? Math.ceil(Math.exp(1 + 3 * random())) : 0;
  return { arm, clicked: Number(clicked), liked: Number(clicked && random() < 0.3), seconds };
});
const imported = (some: typeof rows) => importRows(some, { flags: ['clicked', 'liked'], amounts: ['seconds'] });
const data = await imported(rows);
const run = (options: object) => evaluate({ data, out: scratch(), report: false, targets: 4, ...options });
const mean = (values: readonly unknown[]) => sumBy(values, Number) / values.length;

describe('on a funnel with an arm', async () => {
  const { run: whole, scores } = await run({ targets: 30, repeats: 2 });
  const { cases, repeats } = whole!;
  const [first, second] = repeats.map((repeat) => cases.map(({ id }) => repeat.get(id)!));

  test('it has no fault, and learns the arm from other users', () => {
    expect(scores!.verdict!.faults).toEqual([]);
    const chanceIn = (arm: string) =>
      mean(first!.filter((_, i) => cases[i]!.scene.context.arm === arm).map((each) => each.probabilities!.clicked));
    expect(chanceIn('B') - chanceIn('A')).toBeCloseTo(0.31, 1);
  });

  test.each(['none', 'wrong-user'])("the user's own past gives more skill than %s", async (memory) => {
    const control = await run({ targets: 30, repeats: 2, memory });
    const { pairs } = await compare([whole!.folder, control.folder], { metric: 'skill' });
    expect(pairs[0]!.first).toBe(whole!.name);
    expect(pairs[0]!.interval![0]).toBeGreaterThan(0);
  });

  test('each draw is an event that could happen, with the real spread', () => {
    for (const { answers } of [...first!, ...second!]) {
      expect(answers.liked && !answers.clicked).toBe(false);
      expect(Number(answers.seconds) > 0).toBe(answers.clicked);
      expect(Number.isInteger(answers.seconds)).toBe(true);
    }
    const logs = first!.flatMap(({ answers }) => (answers.clicked ? [Math.log(Number(answers.seconds))] : []));
    expect(Math.sqrt(mean(logs.map((log) => (log - mean(logs)) ** 2)))).toBeCloseTo(0.83, 1);
  });

  test('repeats are independent draws from the stated chances', () => {
    expect(second!.map((each) => each.probabilities)).toEqual(first!.map((each) => each.probabilities));
    const errors = [first!, second!].map((all) =>
      all.map(({ answers, probabilities }) => Number(answers.clicked) - probabilities!.clicked!),
    );
    for (const own of errors) expect(Math.abs(mean(own))).toBeLessThan(0.05);
    expect(Math.abs(mean(errors[0]!.map((error, i) => error * errors[1]![i]!)))).toBeLessThan(0.02);
  });

  test('an answer does not depend on who else is asked, and moves with the seed', async () => {
    const few = (await run({ targets: 30, users: 3 })).run!;
    for (const [id, { answers }] of few.predictions) expect(answers).toEqual(whole!.predictions.get(id)!.answers);
    const other = (await run({ targets: 30, users: 3, seed: 7 })).run!.predictions;
    expect([...other].some(([id, { answers }]) => answers.clicked !== repeats[0]!.get(id)!.answers.clicked)).toBe(true);
  });

  test('no outcome at or after a target reaches it', async () => {
    const cut = START + 3601 * 30;
    const later = rows.map((row) => (Number(row.time) < cut ? row : { ...row, clicked: 0, liked: 1, seconds: 999 }));
    const { predictions } = (await run({ data: await imported(later), targets: 30, users: 6, repeats: 2 })).run!;
    const early = cases.filter(({ id, scene }) => predictions.has(id) && scene.time <= cut * 1000);
    expect(early.length).toBeGreaterThan(60);
    for (const { id } of early) expect(predictions.get(id)).toEqual(whole!.predictions.get(id));
  });
});

test("with no memory, a user's own events are not learnt from", async () => {
  const changed = await imported(rows.map((row) => (row.user === 'u0' ? { ...row, clicked: 1, seconds: 999 } : row)));
  const ofFirstUser = async (options: object) =>
    [...(await run({ memory: 'none', ...options })).run!.predictions].filter(([id]) => id.startsWith('u0:'));
  const before = await ofFirstUser({});
  expect(before).toHaveLength(4);
  // They still count in the rates that other users' examples are set against, which leaves a trace.
  for (const [place, [, { probabilities }]] of (await ofFirstUser({ data: changed })).entries())
    expect(Math.abs(probabilities!.clicked! - before[place]![1].probabilities!.clicked!)).toBeLessThan(0.03);
});

test('a user with no crowd is drawn from their own events', async () => {
  const alone = await imported(rows.map((row, i) => ({ ...row, user: 'u0', time: START + 3601 * i })).slice(0, 300));
  const drawn = [...(await run({ data: alone, targets: 100 })).run!.predictions.values()].map((each) => each.answers);
  expect(drawn.filter(({ clicked, liked, seconds }) => (liked || Number(seconds) > 0) && !clicked)).toEqual([]);
  expect(new Set(drawn.map(({ seconds }) => seconds)).size).toBeGreaterThan(10);
});

test('any chances that a funnel allows are kept, and others are brought within it', () => {
  const funnel = [[], [0], [0, 1]].map((pattern) => ({ pattern, seen: 50, expected: 20 }));
  const chance = fc.double({ min: 0.01, max: 0.8, noNaN: true });
  fc.assert(
    fc.property(chance, chance, (click, share) => {
      const { chances } = jointOf(funnel, [click, click * share]);
      expect(chances[0]).toBeCloseTo(click, 2);
      expect(chances[1]).toBeCloseTo(click * share, 2);
    }),
    { seed: 1 },
  );
  for (const kept of jointOf(funnel, [0.2, 0.5]).chances) expect(kept).toBeCloseTo(0.2, 2);
});

test('a video that is drawn as completed is watched for its whole length', () => {
  const question: any = { kind: 'number', key: 'watched', scale: 'length' };
  const donors: any = [10, 20, 30].map((length) => ({
    shown: { context: { length }, outcomes: { watched: length + 1 } },
    expected: { watched: 3 },
  }));
  for (const length of [5, 25, 400]) {
    const target: any = { shown: { context: { length } }, expected: { watched: 2 } };
    expect(drawAmounts([question], { target, donors, alike: donors }, 0.1, random)[0]![1]).toBeGreaterThanOrEqual(
      length,
    );
  }
});

test("a leaning is even over users, and lasts only as far as a user's past leaves room", () => {
  const leaning = (user: number, target: number, events: number) =>
    luckOf(1, { id: `${user}:${target}`, user: `${user}` }, 0).leaning('flags', events);
  const users = Array.from({ length: 4000 }, (_, user) => user);
  const link = (events: number) =>
    12 * mean(users.map((u) => (leaning(u, 0, events) - 0.5) * (leaning(u, 1, events) - 0.5)));
  expect(mean(users.map((user) => leaning(user, 0, 0) < 0.1))).toBeCloseTo(0.1, 1);
  expect(link(0)).toBeCloseTo(0.24, 1);
  expect(link(1000)).toBeCloseTo(0, 1);
});
