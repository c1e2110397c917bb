// Ridge logistic regression on sparse rows.

export interface Example {
  readonly slots: Uint16Array;
  readonly values: Float32Array;
  readonly label: 0 | 1;
  readonly weight: number;
}

const STEPS = 80;
const POWER_STEPS = 8;

export function scoreOf({ slots, values }: Example, weights: Float64Array): number {
  let score = 0;
  for (let at = 0; at < slots.length; at++) score += (values[at] as number) * (weights[slots[at] as number] as number);
  return score;
}

/** The sum over examples of each one's inputs, times its share and `factor` of its score. */
function pulled(
  examples: readonly Example[],
  shares: readonly [number, number],
  weights: Float64Array,
  factor: (score: number, label: number) => number,
): Float64Array {
  const sums = new Float64Array(weights.length);
  for (const example of examples) {
    const { slots, values, label, weight } = example;
    const pull = weight * shares[label] * factor(scoreOf(example, weights), label);
    for (let at = 0; at < slots.length; at++) (sums[slots[at] as number] as number) += pull * (values[at] as number);
  }
  return sums;
}

/** The two labels weigh the same in all, so that scores from different folds share one zero. By Nesterov's method. */
export function fitLogistic(examples: readonly Example[], size: number, ridge: number): Float64Array {
  const totals: [number, number] = [0, 0];
  for (const { label, weight } of examples) totals[label] += weight;
  const shares = [0.5 / (totals[0] || 1), 0.5 / (totals[1] || 1)] as const;
  // The loss curves by at most a quarter of the inputs' largest eigenvalue, which bounds a safe step.
  let direction: Float64Array = new Float64Array(size).fill(size ** -0.5);
  let largest = 1;
  for (let step = 0; step < POWER_STEPS; step++) {
    const next = pulled(examples, shares, direction, Number);
    largest = Math.hypot(...next) || 1;
    direction = next.map((value) => value / largest);
  }
  const rate = 1 / (0.3 * largest + ridge);
  let weights: Float64Array = new Float64Array(size);
  let ahead = weights;
  for (let step = 0; step < STEPS; step++) {
    const slope = pulled(examples, shares, ahead, (score, label) => 1 / (1 + Math.exp(-score)) - label);
    const before = weights;
    weights = ahead.map((weight, slot) => weight - rate * ((slope[slot] as number) + ridge * weight));
    ahead = weights.map((weight, slot) => weight + (step / (step + 3)) * (weight - (before[slot] as number)));
  }
  return weights;
}
