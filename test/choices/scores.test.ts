import { describe, expect, test } from 'vitest';
import { createChoiceWorld, SIMULATORS, WORLDS } from '../../bench/choice-worlds.mjs';
import { sumBy } from '../../src/base/collections.js';
import { drawn, seeded } from '../../src/base/random.js';
import { ranksOf } from '../../src/scoring/choices/ranks.js';
import { choiceSeriesIn } from '../../src/scoring/verdict/choice-series.js';
import { verdictScores } from '../../src/scoring/verdict/scores.js';
import { skillOf } from '../../src/scoring/verdict/skill.js';
import { drawPlaces, fitted } from '../../src/trace/questions/chances.js';
import { readChoice } from '../../src/trace/questions/choice-reading.js';

const ONE = { several: false, none: false };
const ANY = { several: true, none: true };

describe('ranks', () => {
  test('follow their definitions', () => {
    const { brier, ndcg, ...rest } = ranksOf([0.5, 0.3, 0.15, 0.05], [1, 3]);
    expect(rest).toEqual({ top1: 0, mrr: 0.5, chance: 0.5 });
    expect(ndcg).toBeCloseTo((1 / Math.log2(3) + 1 / Math.log2(5)) / (1 + 1 / Math.log2(3)));
    expect(brier).toBeCloseTo(0.25 + 0.49 + 0.0225 + 0.9025);
    expect(ranksOf([0.1, 0.2], [])).toEqual({ brier: expect.closeTo(0.05) });
  });

  test('with ties are the mean over every way to break them', () => {
    const [chances, taken, random] = [[0.3, 0.2, 0.2, 0.2, 0.2, 0.1], [1, 4, 5], seeded('ties')];
    const broken = Array.from({ length: 4000 }, () =>
      ranksOf(
        chances.map((chance) => chance + 1e-6 * random()),
        taken,
      ),
    );
    for (const name of ['top1', 'mrr', 'ndcg'] as const)
      expect(ranksOf(chances, taken)[name]).toBeCloseTo(sumBy(broken, (ranks) => ranks[name]!) / 4000, 2);
  });
});

test.each([
  [ONE, [0.6, 0.3, 0.1, 0]],
  [{ several: false, none: true }, [0.2, 0.1, 0, 0.1]],
  [ANY, [1, 0.5, 0.2, 0.05]],
])('draws under %j take each option with its chance', (count, chances) => {
  const random = seeded('draws');
  const draws = Array.from({ length: 5000 }, () => drawPlaces(count, chances, random));
  for (const [place, chance] of chances.entries())
    expect(Math.abs(draws.filter((places) => places.includes(place)).length / 5000 - chance)).toBeLessThan(0.02);
  expect(draws.every(({ length }) => length === 1 || (length === 0 ? count.none : count.several))).toBe(true);
});

test('what stated chances leave over goes to the other options', () => {
  expect(fitted(ONE, [0.6, undefined, undefined])).toEqual([0.6, 0.2, 0.2]);
  expect(fitted(ONE, [0.9, 0.9, undefined])).toEqual([0.5, 0.5, 0]);
  expect(fitted(ANY, [0.9, 0.9, undefined])).toEqual([0.9, 0.9, 0]);
});

test.each([
  [{ answer: [2], chances: [{ option: 2, chance: 0.8 }] }, ONE, { answer: '30', chances: [0.1, 0.8, 0.1] }],
  [{ 1: '25%', 3: '75%' }, ONE, { chances: [0.25, 0, 0.75] }],
  [
    [
      { option: 1, chance: 60 },
      { option: 2, chance: 40 },
    ],
    ONE,
    { chances: [0.6, 0.4, 0] },
  ],
  ['Option 3.', ONE, { answer: 'tea' }],
  ['TEA', ONE, { answer: 'tea' }],
  [30, ONE, { answer: '30' }],
  ['1 and 3', ANY, { answer: '["9","tea"]' }],
  ['None', ANY, { answer: '[]' }],
  [[], ONE, {}],
  [[1, 2], ONE, {}],
  ['1 or 2', ANY, {}],
  [[4], ANY, {}],
  ['I cannot help with that.', ANY, {}],
])('a reply of %j is read', (value, count, expected) => {
  expect(readChoice(value as never, count, ['9', '30', 'tea'])).toEqual(expected);
});

// The quick form of bench/choices.mjs.
describe.each(['one of 8', 'any of 8, uneven activity'] as const)('in a planted world of %s', (name) => {
  const shape: any = WORLDS[name];
  const world = createChoiceWorld(seeded, shape, 120, 1);
  const scoresOf = (answerSet: any) => verdictScores(choiceSeriesIn(answerSet));
  const perfect = scoresOf(world.answersOf('perfect'));

  test('a perfect simulator is fit', () => {
    expect(perfect.verdict.headline).toBe('No fault was found: this simulator is fit for predicting choices.');
    expect(perfect.skillInterval![0]).toBeGreaterThan(0);
  });

  const faulty = Object.entries<any>(SIMULATORS).filter(
    ([, { forms, needsSeveral }]) => forms && (shape.several || !needsSeveral),
  );
  test.each(faulty)('one that %s is named, and has less skill', (simulator, { forms }) => {
    const { verdict, skill } = scoresOf(world.answersOf(simulator));
    expect(verdict.faults).toEqual(['choices']);
    expect(verdict.checks.choices.faults.filter(({ form }) => forms.includes(form))).not.toEqual([]);
    expect(skill).toBeLessThan(perfect.skill!);
  });

  test('two draws give the skill of its chances, and one gives none', () => {
    const set: any = world.answersOf('perfect');
    const random = seeded('second');
    const drawsOf = (twice: boolean) =>
      new Map(
        world.said('perfect').map(({ slate, chances }: any) => {
          const pick = () => ({
            clicked: JSON.stringify(
              drawPlaces(shape.several ? ANY : ONE, chances, random).map((place) => slate.options[place].id),
            ),
          });
          return [slate.id, { answers: pick(), second: twice ? pick() : undefined }];
        }),
      );
    const skillWith = (twice: boolean) => skillOf(choiceSeriesIn({ ...set, predictions: drawsOf(twice) }));
    expect(Math.abs(skillWith(true).measure!.value - perfect.skill!)).toBeLessThan(5);
    expect(skillWith(false).components.get('choice')).toBe('options');
  });

  test('skipping is a fault', () => {
    const set: any = world.answersOf('perfect');
    const predictions = new Map(drawn([...set.predictions], 1500, seeded('skips')) as []);
    expect(scoresOf({ ...set, predictions }).verdict.headline).toContain('unanswered');
  });
});
