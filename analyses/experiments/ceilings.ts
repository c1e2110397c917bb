// Real tests are noisy, so even a simulator that knew every true effect would miss some of their winners.
import { at, sumBy } from '../../src/base/collections.js';
import { type Random, seeded } from '../../src/base/random.js';
import { normal } from '../../src/trace/sample/draws.js';
import { type Choice, type Counts, choiceBy, isClear, merits, type PastTest, varianceOf } from './past.js';

/** What a perfect simulator is expected to score on one test. */
export interface Ceiling extends Choice {
  /** Clear effects whose sign it gets. */
  signs: number;
  /** With counts: how often two random halves of the traffic pick the same arm. */
  halves?: number;
}

const DRAWS = 40;
const ROUNDS = 100;
/** How far a test's arms may truly lie apart, against the typical real effect. */
const SPREADS = Array.from({ length: 17 }, (_, step) => 2 ** (2 - step / 2));
/** Keeps an effect that has no error from dividing by 0. */
const LEAST_VARIANCE = 1e-12;

interface Arm {
  value: number;
  variance: number;
}

/** Where only effects are known, the control is taken to be as large as the largest arm. */
function armsOf(test: PastTest, scale: number): Arm[] {
  const { control, effects } = test;
  const shared = control ? varianceOf(control) : Math.min(...effects.map(({ se }) => se ** 2)) / 2;
  const variances = [shared, ...effects.map(({ se }) => se ** 2 - shared)];
  return merits(test, ({ real }) => real).map((value, place) => ({
    value: value / scale,
    variance: Math.max(LEAST_VARIANCE, at(variances, place) / scale ** 2),
  }));
}

/** The arms' common mean, if their true values have this spread, and how likely that makes them. */
function centreOf(arms: readonly Arm[], spread: number): Arm & { log: number } {
  const total = ({ variance }: Arm): number => variance + spread ** 2;
  const precision = sumBy(arms, (arm) => 1 / total(arm));
  const value = sumBy(arms, (arm) => arm.value / total(arm)) / precision;
  const misfit = sumBy(arms, (arm) => Math.log(total(arm)) + (arm.value - value) ** 2 / total(arm));
  return { value, variance: 1 / precision, log: -(misfit + Math.log(precision)) / 2 };
}

/** For each test, the chance of each spread. How common each is, is fitted on all the tests (EM). */
function spreadChances(tests: readonly (readonly Arm[])[]): number[][] {
  const likelihoods = tests.map((arms) => {
    const logs = SPREADS.map((spread) => centreOf(arms, spread).log);
    const top = Math.max(...logs);
    return logs.map((log) => Math.exp(log - top));
  });
  let chances = tests.map(() => SPREADS.map(() => 1));
  for (let round = 0; round < ROUNDS; round++) {
    const shares = SPREADS.map((_, step) => sumBy(chances, (own) => at(own, step)));
    chances = likelihoods.map((own) => {
      const joint = own.map((likelihood, step) => likelihood * at(shares, step));
      const total = sumBy(joint, Number);
      return joint.map((each) => each / total);
    });
  }
  return chances;
}

function drawTruth(arms: readonly Arm[], chances: readonly number[], random: Random): number[] {
  let left = random();
  const step = chances.findIndex((chance) => {
    left -= chance;
    return left < 0;
  });
  const spread = SPREADS.at(step) ?? 0;
  const centre = centreOf(arms, spread);
  const mean = centre.value + Math.sqrt(centre.variance) * normal(random);
  return arms.map(({ value, variance }) => {
    const trust = spread ** 2 / (spread ** 2 + variance);
    return mean + trust * (value - mean) + Math.sqrt(trust * variance) * normal(random);
  });
}

/** Beyond this many successes and failures, a half's share of them is as good as normal. */
const FEW = 30;

/** The successes that fall in a random half of the trials. */
function halfOf({ trials, successes }: Counts, random: Random): number {
  const [size, rare] = [Math.floor(trials / 2), Math.min(successes, trials - successes)];
  let taken = 0;
  if (rare > FEW)
    taken = Math.round((rare * size) / trials + normal(random) * Math.sqrt((rare * (1 - rare / trials)) / 4));
  else for (let dealt = 0; dealt < rare; dealt++) taken += Number(random() * (trials - dealt) < size - taken);
  return rare === successes ? taken : size - taken;
}

function halvesAgree({ control, effects, lowerIsBetter }: PastTest, random: Random): number | undefined {
  const arms = control && [control, ...effects.flatMap(({ counts }) => counts ?? [])];
  if (!arms || arms.some(({ trials }) => trials < 2)) return undefined;
  const sign = lowerIsBetter ? -1 : 1;
  const agreements = Array.from({ length: DRAWS }, () => {
    const halves = arms.map((arm) => ({ ...arm, size: Math.floor(arm.trials / 2), first: halfOf(arm, random) }));
    return choiceBy(
      halves.map(({ first, size }) => (sign * first) / size),
      halves.map(({ first, size, trials, successes }) => (sign * (successes - first)) / (trials - size)),
    ).hit;
  });
  return sumBy(agreements, Number) / DRAWS;
}

/** Draws true effects that the real ones could have come from, and scores those as predictions. */
export function ceilingsOf(tests: readonly PastTest[]): Ceiling[] {
  const effects = tests.flatMap((test) => test.effects);
  const scale = Math.sqrt(sumBy(effects, ({ real }) => real ** 2) / effects.length) || 1;
  const arms = tests.map((test) => armsOf(test, scale));
  const chances = spreadChances(arms);
  return tests.map((test, place) => {
    const random = seeded('ceiling', test.study, test.outcome ?? '');
    const real = merits(test, (effect) => effect.real);
    const draws = Array.from({ length: DRAWS }, () => {
      const truth = drawTruth(at(arms, place), at(chances, place), random);
      const right = test.effects.filter(
        (effect, arm) => isClear(effect) && (at(truth, arm + 1) - at(truth, 0)) * at(real, arm + 1) > 0,
      );
      return { ...choiceBy(truth, real), signs: right.length };
    });
    const mean = (key: 'hit' | 'gain' | 'signs'): number => sumBy(draws, (draw) => draw[key]) / DRAWS;
    return { hit: mean('hit'), gain: mean('gain'), signs: mean('signs'), halves: halvesAgree(test, random) };
  });
}
