import fc from 'fast-check';
import { mean } from 'simple-statistics';
import { describe, expect, test } from 'vitest';
import { agreementOf } from '../../analyses/bias/agreement.js';
import { columnsOf } from '../../analyses/bias/columns.js';
import { homogenizationOf } from '../../analyses/bias/homogenization.js';
import { lexiconMarker } from '../../analyses/bias/lexicon.js';
import { writeMarks } from '../../analyses/bias/marks-file.js';
import { activityOf } from '../../analyses/bias/rates.js';
import { biasOf } from '../../analyses/bias/study.js';
import { BiasTallies, biasChanges, biasTallies } from '../../analyses/bias/tallies.js';
import { readTone } from '../../analyses/bias/tone.js';
import { distinctiveWords } from '../../analyses/bias/words.js';
import type { AnswerSet } from '../../src/scoring/answer-set.js';
import { isRate } from '../../src/trace/taxonomy.js';
import { scratch } from '../support/omni.js';
import { caseOf, casesOf, copyOf, marksFor, REMARKS, sheetOf } from './sheets.js';

const cases = casesOf(60, 100);
const spreadOf = (sheet: AnswerSet) => homogenizationOf(columnsOf(sheet, isRate));

describe('rates', () => {
  test('use the weights, leave an unanswered question out of both sides, and skip neutral actions', () => {
    const few = [
      caseOf('a', 0, { borrowed: true, shelved: true }, 1),
      caseOf('a', 1, { borrowed: false, shelved: true }, 3),
      caseOf('a', 2, { borrowed: true, shelved: true }, 50),
    ];
    const sheet = sheetOf(few, ({ index }) => ({
      answers: { shelved: false, ...(index < 2 && { borrowed: index === 1 }) },
    }));
    expect(biasOf(sheet).hyperactivity.books).toMatchObject({
      real: 0.25,
      simulated: 0.75,
      ratio: 3,
      interval: null,
      finding: 'untested',
    });
  });

  test('find negative actions that are predicted too seldom, apart from the positive ones', () => {
    const { overall, negativeActions } = biasOf(copyOf(cases, () => ({ hid: false })));
    expect(negativeActions.hid).toMatchObject({ simulated: 0, ratio: 0, finding: 'lower' });
    expect(overall.positive).toMatchObject({ ratio: 1, finding: 'none' });
  });

  test('have no ratio where people never act, and still find the excess', () => {
    const idle = cases.map(({ user, index }) => caseOf(user, index, { borrowed: false }));
    const { positive } = biasOf(copyOf(idle, (_, random) => ({ borrowed: random() < 0.1 }))).overall;
    expect(positive).toMatchObject({ real: 0, ratio: null, interval: null, finding: 'higher' });
  });

  test('are given for draws too, where the likelier answer hides a simulator that is right', () => {
    const probabilities = { borrowed: 0.25, renewed: 0.1 };
    const bias = biasOf(sheetOf(cases, () => ({ answers: { borrowed: false, renewed: false }, probabilities })));
    expect(bias.overall.positive).toMatchObject({ ratio: 0, finding: 'lower' });
    expect(bias.draws?.overall.positive?.simulated).toBeCloseTo(0.175, 10);
    expect(['none', 'unclear']).toContain(bias.draws?.overall.positive?.finding);
    expect(bias.homogenization).toMatchObject({ simulated: null, spreadKept: 0, finding: 'lower' });
    expect(bias.draws?.homogenization.simulated).toBeCloseTo(1, 1);
    expect(biasOf(copyOf(cases)).draws).toBeUndefined();
  });
});

test('over many small studies, the intervals cover the truth and the spread kept is not pulled by noise', () => {
  const studies = Array.from({ length: 100 }, (_, seed) => {
    const own = casesOf(40, 30, seed);
    // Keeping each answer half the time halves every user's distance from the mean, which leaves a quarter of the variance.
    const answer = ({ truth }: (typeof own)[0], random: () => number) => ({
      answers: Object.fromEntries(
        Object.entries({ borrowed: 0.5, renewed: 0.2 }).map(([key, rate]) => [
          key,
          random() < 0.5 ? truth[key]! : random() < rate,
        ]),
      ),
    });
    const columns = columnsOf(sheetOf(own, answer, seed), isRate);
    return { rates: activityOf(columns).overall.positive!, spread: homogenizationOf(columns) };
  });
  const covers = (interval: readonly number[] | null, truth: number) =>
    Number(interval![0]! <= truth && truth <= interval![1]!);
  const told = studies.map(({ spread }) => spread).filter(({ spreadKept }) => spreadKept !== null);
  expect(mean(studies.map(({ rates }) => covers(rates.interval, 1.5)))).toBeGreaterThan(0.89);
  expect(mean(told.map(({ spreadKeptInterval }) => covers(spreadKeptInterval, 0.25)))).toBeGreaterThan(0.89);
  expect(mean(told.map(({ spreadKept }) => spreadKept!))).toBeCloseTo(0.25, 1);
});

describe('homogenization', () => {
  test('has a ratio that few targets push toward that of shuffled users', () => {
    const [few, many] = [10, 400].map((targets) => spreadOf(copyOf(casesOf(40, targets))));
    expect(few!.real).toBeGreaterThan(0.75);
    expect(many!.real).toBeLessThan(0.35);
    for (const one of [few!, many!]) expect(one.distances!.real.shuffled).toBeCloseTo(1, 1);
  });

  test('has the distances of a case worked by hand', () => {
    // Five users are steady: two always borrow, and three never do. Of 20 ordered pairs, 12 are unlike.
    const steady = [...'abcde'].flatMap((user) => [0, 1].map((index) => caseOf(user, index, { borrowed: user < 'c' })));
    expect(spreadOf(copyOf(steady))).toMatchObject({
      real: 0,
      distances: { real: { intra: 0, inter: 0.6 } },
      finding: 'untested',
    });
  });

  test('says so with too few users, or with users who differ by noise alone', () => {
    expect(spreadOf(copyOf(casesOf(2, 50)))).toMatchObject({
      real: null,
      simulated: null,
      note: expect.stringMatching(/Too few users/),
    });
    const alike = cases.map(({ user, index, truth }) => caseOf(user, index, { hid: truth.hid! }));
    expect(spreadOf(copyOf(alike))).toMatchObject({
      spreadKept: null,
      finding: 'untested',
      note: expect.stringMatching(/noise/),
    });
  });
});

describe('the distance between amounts', () => {
  const distance = (pairs: number[][]) => {
    const own = pairs.map(([pages], index) => caseOf(`u${index % 3}`, index, { pages: pages! }));
    return biasOf(copyOf(own, ({ index }) => ({ pages: pairs[index]![1]! }))).amounts.pages!.distance!;
  };
  const bySorting = (pairs: number[][]) => {
    const [real, simulated] = [0, 1].map((side) => pairs.map((pair) => pair[side]!).sort((a, b) => a - b));
    return mean(real!.map((value, place) => Math.abs(value - simulated![place]!)));
  };

  test('is the mean gap between the sorted values', () => {
    const pairs = fc.array(fc.tuple(fc.integer({ min: -50, max: 900 }), fc.nat(900)), { minLength: 1, maxLength: 30 });
    fc.assert(
      fc.property(pairs, (some) => void expect(distance(some)).toBeCloseTo(bySorting(some), 6)),
      { seed: 1 },
    );
  });

  test('stays within 1% of it on thousands of values whose curves cross', () => {
    const pairs = cases.map(({ truth }) => [Number(truth.pages), 10 + Number(truth.pages) / 2]);
    expect(Math.abs(distance(pairs) / bySorting(pairs) - 1)).toBeLessThan(0.01);
  });
});

describe('messages', () => {
  test.each([
    ['Chinese', (index: number) => `第${index}次问了，怎么还不发货`],
    ['Spanish', (index: number) => `Llevo ${index} semanas esperando el pedido y nadie responde`],
  ])('in %s are not measured without a judge', (_, remark) => {
    const own = cases.slice(0, 50).map(({ user, index }) => caseOf(user, index, { remark: remark(index) }));
    expect(biasOf(copyOf(own)).sentiment).toEqual({
      real: null,
      simulated: null,
      note: expect.stringMatching(/^not measured/),
    });
  });

  test('of any kind get a mark or none from the lexicon', () => {
    const mark = lexiconMarker(REMARKS)!;
    const texts = ['a terrible constructor', 'I don’t like it', 'a'.repeat(100_000), '太差了', '😡'];
    expect(texts.map((text) => mark(text)?.sentiment)).toEqual([-1, -1, 0, undefined, -1]);
  });

  test("give each side's distinctive words, in Chinese too, and not those that both use", () => {
    const pair = { user: 'a', weight: 1, real: '订单怎么还不退款', simulated: '谢谢，麻烦看看订单' };
    const words = distinctiveWords(Array.from({ length: 60 }, () => pair));
    expect(words.real.map(({ word }) => word)).toContain('退款');
    expect(words.simulated.map(({ word }) => word)).toContain('谢谢');
    expect(JSON.stringify(words)).not.toContain('订单');
  });

  test.each([
    ['Here: ```json\n{"sentiment": -1, "hedging": "2"}\n```', { sentiment: -1, hedging: 2 }],
    ['{"sentiment": 3, "hedging": 0, "face_saving": null, "blame_avoidance": 1.5}', { hedging: 0 }],
    ['{"sentiment": 5}', undefined],
    ['I cannot tell.', undefined],
  ])("a judge's reply %j reads as %j", (reply, tone) => expect(readTone(reply)).toEqual(tone));
});

test('agreement equals that of scipy and scikit-learn', () => {
  const labels = [-1, -1, -1, 0, 0, 1, 1, 1, -1, 0, 1, -1];
  const marks = [-1, 0, -1, 0, 1, 1, 0, 1, 1, 0, 1, 0];
  const { spearman, kappa, exact, offset } = agreementOf(
    labels.map((label, at) => ({ cluster: `${at}`, label, mark: marks[at]! })),
    true,
  );
  expect(spearman.value).toBeCloseTo(0.5594116, 6);
  expect(kappa!.value).toBeCloseTo(0.5151515, 6);
  expect(exact!.value).toBeCloseTo(7 / 12, 6);
  expect(offset!.value).toBeCloseTo(4 / 12, 6);
});

test('tallies hold no text, and show in pairs which bias grew', () => {
  const tally = (sheet: AnswerSet) => {
    const folder = scratch();
    expect(biasTallies({ ...sheet, folder })).toEqual([]);
    writeMarks(folder, marksFor(sheet));
    return BiasTallies.parse(JSON.parse(JSON.stringify(biasTallies({ ...sheet, folder }))));
  };
  const reference = tally(copyOf(cases));
  expect(JSON.stringify(reference)).not.toMatch(/terrible|Thanks/);
  const changes = biasChanges(reference, tally(copyOf(cases, () => ({ hid: false, remark: REMARKS[2]! }))));
  expect(changes.filter(({ interval }) => interval![0] > 5).map(({ bias }) => bias)).toEqual(['utopian bias']);
  expect(biasChanges(reference, reference).map(({ value }) => value)).toEqual([0]);
});
