import { logistic, type Scale } from '../../trace/scale.js';
import type { Guide } from '../figures.js';
import { FIRST_WEIGHTS, type Predictors, weighed } from './signals.js';

/** How unsure each first weight is. */
const FIRST_VARIANCE = 0.25;
/** Forecasts are kept in bands of the logit, so that the best cut needs no list of them. */
const BANDS = { count: 128, lowest: -8, width: 0.125 };
const NO_EVENTS = Array.from({ length: BANDS.count }, () => 0);

/**
 * An online regression for one user and question: each event is forecast from those before it, then learnt from. It is
 * a Kalman filter with one variance for each weight.
 */
export class Learner {
  private readonly weights = FIRST_WEIGHTS.slice();
  private readonly variances = FIRST_WEIGHTS.map(() => FIRST_VARIANCE);
  private readonly events = NO_EVENTS.slice();
  private readonly yeses = NO_EVENTS.slice();
  private positives = 0;
  private errors = 0;
  private squares = 0;

  constructor(private readonly scale: Scale) {}

  private bestThreshold(): number | undefined {
    const { events, yeses, positives } = this;
    let found = 0;
    let chosen = 0;
    let best = 0;
    let bestBand: number | undefined;
    for (let band = BANDS.count - 1; band >= 0 && found < positives; band--) {
      found += yeses[band] as number;
      chosen += events[band] as number;
      if (found === 0 || (2 * found) / (chosen + positives) <= best) continue;
      best = (2 * found) / (chosen + positives);
      bestBand = band;
    }
    return bestBand === undefined ? undefined : logistic(BANDS.lowest + bestBand * BANDS.width);
  }

  guide(): Guide {
    return { kind: 'guide', question: this.scale.key, weights: this.weights.slice(), threshold: this.bestThreshold() };
  }

  learn(terms: Predictors, outcome: number): void {
    const { weights, variances, events, yeses } = this;
    const { signals } = terms;
    const isLinear = this.scale.isAmount;
    const value = weighed(terms, weights);
    const expected = isLinear ? value : logistic(value);
    const error = outcome - expected;
    if (isLinear) {
      this.errors += 1;
      this.squares += error * error;
      if (this.squares === 0) return;
    } else {
      const band = Math.max(0, Math.min(BANDS.count - 1, Math.floor((value - BANDS.lowest) / BANDS.width)));
      events[band] = (events[band] as number) + 1;
      yeses[band] = (yeses[band] as number) + outcome;
      this.positives += outcome;
    }
    const precision = isLinear ? this.errors / this.squares : expected * (1 - expected);
    let doubt = 1;
    for (let place = 0; place < signals.length; place++) {
      const signal = signals[place] as number;
      doubt += precision * (variances[place] as number) * (signal * signal);
    }
    for (let place = 0; place < signals.length; place++) {
      const gain = ((variances[place] as number) * (signals[place] as number)) / doubt;
      weights[place] = (weights[place] as number) + gain * error * (isLinear ? precision : 1);
      variances[place] = (variances[place] as number) * (1 - gain * precision * (signals[place] as number));
    }
  }
}
