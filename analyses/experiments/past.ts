// A team's past experiments, beside what was predicted of them.

export interface Counts {
  trials: number;
  successes: number;
}

/** One arm, less its control. */
export interface PastEffect {
  arm: string;
  real: number;
  /** The standard error of `real`. */
  se: number;
  /** The real users behind it. */
  users?: number;
  counts?: Counts;
  predicted: number;
}

/** Arms that share a control and an outcome, so that one of them wins. */
export interface PastTest {
  /** Its effects share users, so intervals resample whole studies. */
  study: string;
  outcome?: string;
  control?: Counts;
  lowerIsBetter: boolean;
  effects: readonly PastEffect[];
}

/** A real effect's sign counts beyond this many standard errors. */
export const CLEAR_Z = 1.96;

export const isClear = ({ real, se }: PastEffect): boolean => Math.abs(real) > CLEAR_Z * se;

/** Half a success is added to each side, so that an arm with none still has an error. */
export function varianceOf({ trials, successes }: Counts): number {
  const rate = (successes + 0.5) / (trials + 1);
  return (rate * (1 - rate)) / trials;
}

export function effectOfCounts(arm: Counts, control: Counts): Pick<PastEffect, 'real' | 'se'> & { users: number } {
  return {
    real: arm.successes / arm.trials - control.successes / control.trials,
    se: Math.sqrt(varianceOf(arm) + varianceOf(control)),
    users: arm.trials + control.trials,
  };
}

/** A value for each arm, the control first, turned so that higher is better. */
export function merits({ effects, lowerIsBetter }: PastTest, effectOf: (effect: PastEffect) => number): number[] {
  return [0, ...effects.map((effect) => (lowerIsBetter ? -effectOf(effect) : effectOf(effect)))];
}

export interface Choice {
  /** The chance that the arm chosen really did best. */
  hit: number;
  /** What it really did, over the mean of the arms. */
  gain: number;
}

const bestOf = (values: readonly number[]): number[] => {
  const top = values.reduce((a, b) => Math.max(a, b));
  return values.flatMap((value, place) => (value === top ? place : []));
};

/** What comes of taking the arm that is predicted best. A tie is broken at random. */
export function choiceBy(predicted: readonly number[], real: readonly number[]): Choice {
  const [chosen, winners] = [bestOf(predicted), bestOf(real)];
  const meanAt = (places: readonly number[]): number =>
    places.reduce((sum, place) => sum + (real[place] ?? 0), 0) / places.length;
  return {
    hit: chosen.filter((place) => winners.includes(place)).length / chosen.length,
    gain: meanAt(chosen) - meanAt([...real.keys()]),
  };
}
