import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { groupBy } from '../../src/base/collections.js';
import { seeded } from '../../src/base/random.js';
import { verdictScores } from '../../src/scoring/verdict/scores.js';
import type { Pair, Series } from '../../src/scoring/verdict/series.js';
import { skillOf } from '../../src/scoring/verdict/skill.js';
import { gapSize, totalsOf } from '../../src/scoring/verdict/totals.js';
import { verdictOf } from '../../src/scoring/verdict/verdict.js';
import { TEST_DATA } from '../support/omni.js';

type Part = Pick<Pair, 'truth'> & Partial<Pair>;
function seriesOf(users: number, each: number, part: (user: number, step: number) => Part, more = {}): Series {
  const pairs = Array.from({ length: users * each }, (_, place) => {
    const [user, step] = [Math.floor(place / each), place % each];
    return { id: String(step), user: `u${user}`, weight: 1, ...part(user, step) };
  });
  return { key: 'liked', label: 'liked', type: 'flag', pairs, ...more };
}
const verdictOn = (...series: Series[]) => verdictOf(totalsOf(series));
const coin = (seed: string) => {
  const random = seeded(seed);
  return (chance: number) => Number(random() < chance);
};

describe('rates', () => {
  it('names a fault in the data’s terms', () => {
    const { headline } = verdictOn(
      seriesOf(50, 100, (_, step) => ({ truth: Number(step < 5), answer: Number(step < 12) })),
    );
    expect(headline).toBe(
      'This simulator is not fit for forecasting totals: it says “liked” 2.4 times too often (12% against people’s 5%).',
    );
  });

  it('passes a gap that is certain but too small to matter', () => {
    const series = seriesOf(50, 100, (_, step) => ({ truth: Number(step < 40), answer: Number(step < 42) }));
    expect(verdictOn(series).checks.rates.finding).toBe('close');
  });

  it('weighs each target by the events that it stands for', () => {
    // The errors cancel over the targets, and not over the events.
    const series = (weight: number) =>
      seriesOf(100, 20, (user, step) => ({
        weight: user % 2 ? weight : 1,
        truth: Number(step < 8),
        answer: Number(step < (user % 2 ? 12 : 4)),
      }));
    expect(verdictOn(series(1)).checks.rates.finding).toBe('close');
    expect(verdictOn(series(9)).checks.rates.faults[0]).toMatchObject({ real: 0.4, simulated: 0.56 });
  });

  it('names a skipper, however right its answers are', () => {
    const skipping = (from: number, to: number) =>
      verdictOn(
        seriesOf(50, 100, (_, step) => {
          const truth = Number(step < 8);
          return { truth, answer: step >= from && step < to ? undefined : truth };
        }),
      ).checks.rates;
    expect(skipping(60, 100).text).toContain('leaves “liked” unanswered 40% of the time');
    expect(skipping(0, 4).text).toContain('says “liked” only 52% as often as it should');
    expect(skipping(99, 100).finding).toBe('close');
  });

  it('survives answers that are absurdly large', () => {
    const series = seriesOf(40, 5, (user) => ({ truth: user, answer: 1e308 }), { type: 'amount' });
    const verdict = verdictOn(series);
    expect(verdict.faults).toContain('rates');
    expect(JSON.stringify(verdict)).not.toMatch(/NaN|Infinity|∞/);
  });
});

describe('a table with one row for each user', () => {
  const survey = (twinOf: (user: number) => number, effect = 1) => {
    const random = seeded('survey');
    const traits = Array.from({ length: 800 }, () => 4 * random());
    return ['a', 'b', 'c', 'd'].map((key) =>
      seriesOf(
        traits.length,
        1,
        (user) => ({
          truth: traits[user]! + (user % 2) + 2 * random(),
          answer: traits[twinOf(user)]! + effect * (user % 2) + 2 * random(),
          fields: { arm: user % 2 ? 'opt-out' : 'opt-in' },
        }),
        { key, label: key, type: 'amount' },
      ),
    );
  };

  it('passes true twins, and has no skill', () => {
    const { verdict, skill } = verdictScores(survey((user) => user));
    expect(Object.values(verdict.checks).map(({ finding }) => finding)).toEqual([
      ...Array(4).fill('close'),
      'untested',
    ]);
    expect(Math.abs(verdict.personMatch.value! - 100)).toBeLessThan(5);
    expect(skill).toBeNull();
  });

  it('names shuffled twins', () => {
    const { faults, personMatch } = verdictOn(...survey((user) => (user + 2) % 800));
    expect(faults).toEqual(['people']);
    expect(personMatch.value).toBeLessThan(-40);
  });

  it('quotes an arm only where it may, and keeps totals that are plain JSON', () => {
    const series = survey((user) => user, 0);
    const totals = totalsOf(series);
    const stored = JSON.stringify(totals);
    expect(stored).not.toContain('opt-');
    expect(verdictOf(JSON.parse(stored))).toEqual(verdictOf(totals));
    expect(verdictOf(totals).checks.response.text).toContain('misses the effect of “arm” on');
    expect(verdictScores(series, { nameLevels: true }).verdict.checks.response.text).toContain('“arm = opt-out”');
  });

  it('says what each check lacks', () => {
    const flip = coin('lacks');
    const { checks } = verdictOn(seriesOf(100, 1, () => ({ truth: flip(0.5), answer: flip(0.5) })));
    expect(checks.patterns).toMatchObject({ finding: 'untested', text: 'It needs two outcomes of the same event.' });
    expect([checks.people.finding, checks.response.finding]).toEqual(['untested', 'untested']);
    expect(verdictOn(seriesOf(9, 50, () => ({ truth: 0, answer: 1 }))).headline).toContain('at least 10 users');
  });

  it.skipIf(!TEST_DATA)('names the real twins’ narrow spread and misjudged defaults', () => {
    const lines = readFileSync(join(TEST_DATA, 'data/twins/pairs.csv'), 'utf8').trim().split(/\r?\n/).slice(1);
    const rows = lines.map((line) => line.split(',')).filter(([study]) => /^(Defaults|Accuracy)/.test(study!));
    const series = [...groupBy(rows, ([, question]) => question!)].map(([key, own]): Series => {
      const pairs = own.map(([, , user = '', real, twin, arm = '']) => {
        return { id: user, user, weight: 1, truth: Number(real), answer: Number(twin), fields: { arm } };
      });
      return { key, label: key, type: key.startsWith('target_') ? 'flag' : 'amount', pairs };
    });
    const { checks } = verdictScores(series, { nameLevels: true }).verdict;
    expect(checks.rates.text).toMatch(/spreads “\w+” only \d+% as widely/);
    expect(checks.response.text).toContain('“target_behavior_organ” (34 points against people’s 4.4 points)');
  });
});

it('response names a simulator that ignores the items, and passes one that knows them', () => {
  const on = (knows: boolean) => {
    const flip = coin('items');
    const pull = (item: number) => 0.1 + 0.015 * item;
    return verdictOn(
      seriesOf(200, 20, (user, step) => {
        const item = (user * 7 + step * 3) % 40;
        return { truth: flip(pull(item)), answer: flip(pull(knows ? item : 20)), fields: { item: `i${item}` } };
      }),
    ).checks.response;
  };
  expect(on(false).text).toContain('misjudges how “liked” differs by “item”');
  expect(on(true).finding).toBe('close');
});

it('a gap’s size is 0 on average for a right simulator, whether or not its answers vary', () => {
  const meanSize = (varies: boolean) => {
    const sizes = Array.from({ length: 300 }, (_, seed) => {
      const flip = coin(`size ${seed}`);
      const series = seriesOf(20, 10, (_, step) => ({ truth: flip(0.3), answer: varies ? flip(0.3) : +(step < 3) }));
      return gapSize(totalsOf([series], { checks: ['rates'] }), 'rates')!.value;
    });
    return sizes.reduce((sum, size) => sum + size) / sizes.length;
  };
  // With the noise left in, these would be about 2.3 and 1.2.
  expect(Math.abs(meanSize(true))).toBeLessThan(0.6);
  expect(Math.abs(meanSize(false))).toBeLessThan(0.6);
});

describe('skill', () => {
  const flags = (part: (step: number) => Partial<Pair>, more = {}) =>
    seriesOf(10, 10, (_, step) => ({ truth: Number(step < 5), floor: 0.25, ...part(step) }), more);
  const skill = (...series: Series[]) => skillOf(series).measure?.value;

  it('is the share of the floor’s loss that is removed', () => {
    expect(skill(flags(() => ({ answer: 1, chance: 0.5 })))).toBe(0);
    expect(skill(flags((step) => ({ answer: 1, chance: step < 5 ? 0.75 : 0.25 })))).toBe(75);
  });

  it('is the same from two draws as from their chance', () => {
    const flip = coin('draws');
    const series = seriesOf(200, 100, () => ({ truth: flip(0.2), answer: flip(0.2), second: flip(0.2), floor: 0.25 }));
    expect(Math.abs(skill(series)! - 36)).toBeLessThan(3);
  });

  it('charges a skip the floor’s loss, or the simulator’s own where that is more', () => {
    const skipping = (chance: number) => flags((step) => (step < 5 ? { answer: 1, chance } : {}));
    expect(skill(skipping(1))).toBe(50);
    expect(skill(skipping(0))).toBe(-300);
  });

  it.each<[string, Partial<Pair>, object]>([
    ['chances', { answer: 1 }, {}],
    ['draws', { answer: 1 }, { type: 'amount' }],
    ['answers', {}, {}],
    ['floor', { answer: 1, chance: 0.5, floor: undefined }, {}],
  ])('is null where one component lacks %s', (lack, part, more) => {
    const whole = flags(() => ({ answer: 1, chance: 0.5 }), { component: 'first' });
    const scores = verdictScores([whole, flags(() => part, { key: 'other', component: 'second', ...more })]);
    expect(scores.skill).toBeNull();
    expect(scores.skills.components).toMatchObject({ first: { value: 0 }, second: { value: null, lacks: lack } });
  });
});
