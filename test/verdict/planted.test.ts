// The quick form of bench/verdict.mjs.
import { describe, expect, it } from 'vitest';
import { biasOf } from '../../analyses/bias/study.js';
import { createWorld, SIMULATORS } from '../../bench/worlds.mjs';
import { seeded } from '../../src/base/random.js';
import type { AnswerSet } from '../../src/scoring/answer-set.js';
import { fitFloor, followFloor } from '../../src/scoring/floor/model.js';
import { grade } from '../../src/scoring/grade.js';
import { inCommon } from '../../src/scoring/in-common.js';
import { contrast } from '../../src/scoring/measure.js';
import { seriesIn } from '../../src/scoring/verdict/answer-series.js';
import { gapMetric, SKILL, totalsIn } from '../../src/scoring/verdict/metrics.js';
import { verdictScores } from '../../src/scoring/verdict/scores.js';
import { verdictOf } from '../../src/scoring/verdict/verdict.js';

const core = { seeded, fitFloor, followFloor };
const world = createWorld(core, 'unequal activity', 200, 1);
const perfect: AnswerSet = world.answersOf('perfect');
const perfectGraded = grade(perfect);
const faulty = Object.entries<any>(SIMULATORS).filter(([, { check }]) => check);

describe('in a planted world', () => {
  it('a perfect simulator is fit, matches each person, and beats the floor', () => {
    const { verdict, skillInterval } = verdictScores(seriesIn(perfect));
    expect(verdict.faults).toEqual([]);
    expect(verdict.headline).toMatch(/^No fault was found: this simulator is fit for forecasting totals/);
    expect(verdict.personMatch.interval![0]).toBeLessThan(100);
    expect(verdict.personMatch.interval![1]).toBeGreaterThan(100);
    expect(skillInterval![0]).toBeGreaterThan(0);
  });

  it.each(faulty)('"%s" is named by its check, and is not ranked above the perfect one', (name, { check }) => {
    const graded = grade(world.answersOf(name));
    const verdict = verdictOf(totalsIn(graded));
    expect(verdict.faults).toContain(check);
    expect(verdict.headline).toContain(verdict.checks[check as 'rates'].use);
    expect(contrast(SKILL.of(graded), SKILL.of(perfectGraded)).interval![0]).toBeLessThan(0);
    expect(gapMetric(check).of(graded)!.value).toBeGreaterThan(gapMetric(check).of(perfectGraded)!.value);
  });

  it('a skipper keeps its cost, and its gap, when runs are cut to their shared targets', () => {
    const [skipper, whole] = inCommon([grade(world.answersOf('skips where a yes is unlikely')), perfectGraded]);
    expect(SKILL.of(whole!)!.value).toBeCloseTo(SKILL.of(perfectGraded)!.value, 6);
    expect(contrast(SKILL.of(skipper!), SKILL.of(whole!)).interval![1]).toBeLessThan(0);
    expect(contrast(gapMetric('rates').of(skipper!), gapMetric('rates').of(whole!)).interval![0]).toBeGreaterThan(0);
  });
});

describe('with few users', () => {
  it('a perfect simulator is seldom given a fault, and never called fit', () => {
    const verdicts = Array.from({ length: 20 }, (_, seed) =>
      verdictOf(totalsIn(grade(createWorld(core, 'rare actions', 15, seed).answersOf('perfect')))),
    );
    expect(verdicts.filter(({ faults }) => faults.length > 0).length).toBeLessThanOrEqual(1);
    expect(verdicts.flatMap(({ checks }) => Object.values(checks)).map(({ finding }) => finding)).not.toContain(
      'close',
    );
    expect(verdicts[0]!.headline).toMatch(/15 users are too few .* about [\d,]+\.$/);
    expect(verdicts[0]!.checks.rates.text).toMatch(/could be off by up to .* users would tell/);
  });

  const small = createWorld(core, 'two scenarios', 60, 1);
  it.each(['perfect', 'hyperactive: twice the odds', 'the population’s law'])(
    'the biases of "%s" agree with its checks',
    (name) => {
      const answerSet = small.answersOf(name);
      const { faults } = verdictScores(seriesIn(answerSet)).verdict;
      const bias = biasOf(answerSet);
      const levels = [bias.overall, bias.hyperactivity, bias.positiveActions, bias.negativeActions, bias.amounts];
      const isBias = ({ finding }: { finding: string }) => finding === 'higher' || finding === 'lower';
      expect(levels.flatMap(Object.values).some(isBias)).toBe(faults.includes('rates'));
      expect(isBias(bias.homogenization)).toBe(faults.includes('people'));
    },
  );
});
