import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { groupBy, sumBy } from '../../src/base/collections.js';
import { spearman } from '../../src/scoring/correlation.js';
import type { Row } from '../../src/scoring/grade.js';
import { holm } from '../../src/scoring/inference.js';
import { contrast, errorOf, meanOf, withInterval } from '../../src/scoring/measure.js';
import { calibrationError, METRICS } from '../../src/scoring/metrics.js';
import { averagePrecision } from '../../src/scoring/ranking.js';
import { differenceOf, estimateOf } from '../../src/scoring/resample.js';
import { rounded } from '../../src/scoring/rounding.js';
import { studentCritical, studentTail } from '../../src/scoring/student.js';
import { ROOT, readJson } from '../support/omni.js';
import { rowOf } from './sheets.js';

describe('metrics', () => {
  const { cases } = readJson(join(ROOT, 'test/fixtures/scikit-learn.json'));
  it.each<any>(cases)('agree with scikit-learn on $name', ({ truth, answer, probability, weight, expected }) => {
    const rows = truth.map((real: number, i: number) =>
      rowOf(`u${i % 4}`, real, answer[i], { probability: probability[i], weight: weight[i] }),
    );
    for (const [name, value] of Object.entries<number | null>(expected)) {
      const found = name === 'averagePrecision' ? averagePrecision(rows) : METRICS[name as 'f1'].of(rows)?.value;
      if (value === null) expect(found ?? null, name).toBeNull();
      else expect(found, name).toBeCloseTo(value, 7);
    }
  });

  it('give no credit within users for spotting the heavy ones', () => {
    const rows = [0, 1, 1, 1].flatMap((truth) => [
      rowOf('heavy', truth, 1, { probability: 0.75 }),
      rowOf('light', 1 - truth, 0, { probability: 0.25 }),
    ]);
    expect([METRICS.auc.of(rows)?.value, METRICS.userAuc.of(rows)?.value, calibrationError(rows)]).toEqual([
      0.75, 0.5, 0,
    ]);
  });

  it('weigh the bins of the calibration error, with 1 in the last', () => {
    const rows = [
      rowOf('a', 1, 1, { probability: 0.9 }),
      rowOf('a', 0, 1),
      rowOf('a', 0, 0, { probability: 0.2, weight: 2 }),
    ];
    expect(calibrationError(rows)).toBeCloseTo((0.9 + 0.4) / 4);
  });

  it('round an exact half to the even digit, as Python does', () => {
    expect([3.125, 9.375, 2.675, -0.001].map((value) => rounded(value))).toEqual([3.12, 9.38, 2.67, 0]);
  });
});

describe('statistics', () => {
  it('agree with SciPy and statsmodels', () => {
    expect(studentCritical(0.05, 1)).toBeCloseTo(12.706205, 5);
    expect(studentCritical(0.05, 9)).toBeCloseTo(2.262157, 5);
    expect(studentTail(2.5, 7.3)).toBeCloseTo(0.0396502347, 8);
    expect(studentTail(6, 40) / 4.72645513e-7).toBeCloseTo(1, 5);
    expect(holm([0.01, 0.04, null, 0.03, 0.005, 0.04])).toEqual([0.04, 0.09, null, 0.09, 0.025, 0.09]);
    expect(spearman([1, 2, 2, 4, 5], [2, 1, 3, 3, 9])).toBeCloseTo(0.763157895, 7);
  });

  const mean = (values: number[]) =>
    meanOf(values.entries(), { cluster: ([user]) => `u${user}`, value: ([, value]) => value });

  it('make the paired t test where each user has one value', () => {
    const { value, p } = contrast(mean([1, 3, -1, 2, 5, 0, 2, 4, 1, -2]), mean(Array(10).fill(0)));
    expect(value).toBe(1.5);
    expect(p).toBeCloseTo(0.0569123064, 7);
  });

  it('give no interval and no test under ten clusters', () => {
    const nine = [1, 2, 3, 4, 5, 6, 7, 8, 9];
    const clusters = new Map(nine.map((value) => [`u${value}`, value]));
    const total = (sample: readonly number[]) => sumBy(sample, Number);
    expect(withInterval(mean(nine))).toEqual({ value: 5, interval: null, clusters: 9 });
    expect(estimateOf(clusters, total)).toEqual({ value: 45, interval: null, clusters: 9 });
    expect(differenceOf(clusters, total, () => 0)).toMatchObject({ value: 45, interval: null, p: null });
  });

  it('do not claim certainty where no rare action was hit', () => {
    const rows = Array.from({ length: 200 }, (_, user) => rowOf(`u${user}`, Number(user < 5), Number(user >= 195)));
    const { value, interval } = withInterval(METRICS.f1.of(rows));
    expect([value, interval![0]]).toEqual([0, 0]);
    expect(interval![1]).toBeGreaterThan(20);
  });

  const anyRows = fc
    .array(fc.tuple(fc.nat(14), fc.nat(1), fc.nat(4), fc.integer({ min: 1, max: 9 })), { minLength: 60, maxLength: 90 })
    .map((all) =>
      all.map(([user, truth, level, weight]) =>
        rowOf(`u${user}`, truth, Number(level > 2), { probability: level / 4, weight: weight / 3 }),
      ),
    );

  it('match a jackknife that really leaves each user out', () => {
    fc.assert(
      fc.property(anyRows, fc.constantFrom(METRICS.f1, METRICS.auc), (rows, metric) => {
        const users = [...new Set(rows.map(({ user }) => user))];
        const values = users.map((left) => metric.of(rows.filter(({ user }) => user !== left))!.value);
        const centre = sumBy(values, Number) / users.length;
        const variance = (sumBy(values, (value) => (value - centre) ** 2) * (users.length - 1)) / users.length;
        expect(errorOf(metric.of(rows)!).error).toBeCloseTo(Math.sqrt(variance), 8);
      }),
      { seed: 1, numRuns: 40 },
    );
  });

  it('do not depend on the order of their input', () => {
    const both = (rows: Row[]) => [
      withInterval(METRICS.f1.of(rows)),
      estimateOf(
        groupBy(rows, ({ user }) => user),
        (sample) => Math.max(...sample.map(({ length }) => length)),
        100,
      ),
    ];
    fc.assert(
      fc.property(anyRows, (rows) => {
        expect(both(rows.toReversed())).toEqual(both(rows));
      }),
      { seed: 1, numRuns: 30 },
    );
  });
});
