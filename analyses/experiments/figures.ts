// A backtest's figures. Each is a function of sums over studies, so that resampling studies is cheap.
import type { Ceiling } from './ceilings.js';
import { beliefOf, type Correction, intervalOf } from './correction.js';
import { choiceBy, isClear, merits, type PastTest } from './past.js';

/** x is the predicted effect and y the real one. */
const noSums = () => ({
  ...{ effects: 0, x: 0, y: 0, xx: 0, xy: 0, yy: 0, noise: 0 },
  ...{ clear: 0, positive: 0, signs: 0, bestSigns: 0 },
  ...{ heldOut: 0, missed: 0, covered: 0 },
  ...{ tests: 0, hits: 0, blindHits: 0, bestHits: 0, split: 0, halves: 0, gain: 0, possible: 0, bestGain: 0 },
});
export type Sums = ReturnType<typeof noSums>;
const PARTS = Object.keys(noSums()) as (keyof Sums)[];

export function totalOf(parts: readonly Sums[]): Sums {
  const total = noSums();
  for (const key of PARTS) {
    let sum = 0;
    for (const part of parts) sum += part[key];
    total[key] = sum;
  }
  return total;
}

/** `correction` was fitted without this test's study. */
export function sumsOf(test: PastTest, ceiling: Ceiling, correction: Correction | undefined): Sums {
  const sums = noSums();
  for (const effect of test.effects) {
    const { predicted: x, real: y, se } = effect;
    sums.effects++;
    sums.x += x;
    sums.y += y;
    sums.xx += x * x;
    sums.xy += x * y;
    sums.yy += y * y;
    sums.noise += se * se;
    if (isClear(effect)) {
      sums.clear++;
      sums.positive += Number(y > 0);
      sums.signs += (1 + Math.sign(x * y)) / 2;
    }
    if (!correction) continue;
    const belief = beliefOf(correction, x);
    const [low, high] = intervalOf({ ...belief, error: Math.hypot(belief.error, se) });
    sums.heldOut++;
    sums.missed += (y - belief.effect) ** 2;
    sums.covered += Number(low <= y && y <= high);
  }
  const real = merits(test, (effect) => effect.real);
  const by = (of: Parameters<typeof merits>[1]) => choiceBy(merits(test, of), real);
  const { hit, gain } = by(({ predicted }) => predicted);
  return {
    ...sums,
    ...{ tests: 1, hits: hit, gain, blindHits: by(() => 0).hit, possible: choiceBy(real, real).gain },
    ...{ bestHits: ceiling.hit, bestGain: ceiling.gain, bestSigns: ceiling.signs },
    ...(ceiling.halves !== undefined && { split: 1, halves: ceiling.halves }),
  };
}

/** Sums lose their last digits, so a constant has a variance this small beside its square. */
const ROUNDING = 1e-12;

/** Two points always lie on a line, so they have no moments here. */
function momentsOf({ effects, x, y, xx, xy, yy, noise }: Sums) {
  const spread = (squares: number, sum: number): number => {
    const centred = squares - sum ** 2 / effects;
    return effects > 2 && centred > ROUNDING * squares ? centred / (effects - 1) : Number.NaN;
  };
  const real = spread(yy, y);
  return {
    predicted: spread(xx, x),
    real,
    true: real - noise / effects,
    both: (xy - (x * y) / effects) / (effects - 1),
  };
}

/** The root of the mean squared error, less the real effects' own noise. */
const errorOf = ({ effects, noise }: Sums, squares: number): number =>
  Math.sqrt(Math.max(0, squares - noise) / effects);

/** A figure that the sums do not define is NaN. */
export function figuresOf(sums: Sums) {
  const { predicted, real, both, true: truly } = momentsOf(sums);
  const rmse = errorOf(sums, sums.yy - 2 * sums.xy + sums.xx);
  return {
    r: both / Math.sqrt(predicted * real),
    correctedR: Math.max(-1, Math.min(1, both / Math.sqrt(predicted * truly))),
    slope: sums.xy / sums.xx,
    signAgreement: sums.signs / sums.clear,
    rmse,
    /** Over the error of predicting no effect. */
    relativeRmse: rmse / errorOf(sums, sums.yy),
    correctedRmse: sums.heldOut ? errorOf(sums, sums.missed) : Number.NaN,
    coverage: sums.covered / sums.heldOut,
    winnerPicked: sums.hits / sums.tests,
    gainShare: sums.gain / sums.possible,
  };
}
export type FigureName = keyof ReturnType<typeof figuresOf>;

/** What needs no simulator: no effect, the commoner sign, or an arm taken at random. */
export function floorsOf(sums: Sums): Record<Exclude<FigureName, 'coverage'>, number> {
  const none = errorOf(sums, sums.yy);
  return {
    ...{ r: 0, correctedR: 0, slope: 0, rmse: none, relativeRmse: 1, correctedRmse: none, gainShare: 0 },
    signAgreement: Math.max(sums.positive, sums.clear - sums.positive) / sums.clear,
    winnerPicked: sums.blindHits / sums.tests,
  };
}

/** What a simulator that knew every true effect would score on these real ones. */
export function bestOf(sums: Sums): Record<Exclude<FigureName, 'coverage'>, number> {
  const { real, true: truly } = momentsOf(sums);
  return {
    ...{ r: Math.sqrt(Math.max(0, truly) / real), correctedR: 1, slope: 1, rmse: 0, relativeRmse: 0, correctedRmse: 0 },
    signAgreement: sums.bestSigns / sums.clear,
    winnerPicked: sums.bestHits / sums.tests,
    gainShare: sums.bestGain / sums.possible,
  };
}
