import { at } from '../../base/collections.js';
import type { Table } from './series.js';

/** By user, in four lists of one length. A figure is the sum of `real` or `simulated` over that of `weights`. */
export interface Sums {
  /** Places in the list of users. */
  users: number[];
  weights: number[];
  real: number[];
  simulated: number[];
}

/** One figure, for people and for the simulator. It is plain data, and holds nothing that a user wrote. */
export interface Probe extends Sums {
  /** Which of its check's wordings tells it. */
  form: string;
  /** The keys of the questions that it reads, and what a sentence calls them and then the field. */
  questions: string[];
  labels: string[];
  /** The scene field, and its level where levels may be named. */
  field?: string;
  level?: string;
  /** A gap under this is too small to matter. */
  margin: number;
  /** The simulator is close where a gap over this is ruled out. */
  tolerance: number;
  /** How far one answer can move the gap. The error is never taken to be less, however alike the answers were. */
  grain: number;
  /** Its share of its check. */
  mass: number;
  /** The gap is minus a squared error: only a shortfall is a fault. */
  isError?: boolean;
  /** Real and simulated figures that tell the gap more plainly than its own. */
  told?: [number, number];
}

/** A probe's two figures, and how far their gap moves when each user in turn is left out. */
export interface Reading {
  real: number;
  simulated: number;
  gap: number;
  shifts: number[];
  error: number;
}

export interface Wording {
  /** What it looks at, such as `the rate of “liked”`. */
  subject(probe: Probe): string;
  /** Follows "it", such as `says “liked” 2.4 times too often`. */
  fault(probe: Probe, reading: Reading): string;
  /** A gap of some size, to follow "could be off by". */
  size(gap: number, probe: Probe, reading: Reading): string;
}

export interface CheckOptions {
  /** A fault may quote a field's level, such as an arm's name. Leave it off where a level could be a user's text. */
  nameLevels?: boolean;
}

export interface Check {
  /** What a simulator that passes is fit for. */
  readonly use: string;
  /** What the data must hold for it, to follow "It needs". */
  readonly needs: string;
  probes(table: Table, options: CheckOptions): Probe[];
  readonly wordings: Readonly<Record<string, Wording>>;
}

export interface Adder {
  readonly sums: Sums;
  /** `real` and `simulated` are one answer's figures, which it weighs. */
  add(user: number, weight: number, real: number, simulated: number): void;
}

export function createAdder(): Adder {
  const sums: Sums = { users: [], weights: [], real: [], simulated: [] };
  const slots = new Map<number, number>();
  let [last, slot] = [-1, -1];
  return {
    sums,
    add(user, weight, real, simulated) {
      if (user !== last) {
        last = user;
        slot = slots.get(user) ?? sums.users.length;
        if (slot === sums.users.length) {
          slots.set(user, slot);
          sums.users.push(user);
          for (const list of [sums.weights, sums.real, sums.simulated]) list.push(0);
        }
      }
      (sums.weights[slot] as number) += weight;
      (sums.real[slot] as number) += weight * real;
      (sums.simulated[slot] as number) += weight * simulated;
    },
  };
}

const total = (values: readonly number[]): number => values.reduce((sum, value) => sum + value, 0);

export function realOf({ real, weights }: Sums): number {
  return total(real) / (total(weights) || 1);
}

export function readingOf(probe: Probe): Reading {
  const weight = total(probe.weights);
  const [real, simulated] = [realOf(probe), total(probe.simulated) / (weight || 1)];
  const gap = simulated - real;
  const shifts = probe.weights.map((own, user) => {
    const rest = weight - own;
    return rest > weight * 1e-12 ? (own * gap - at(probe.simulated, user) + at(probe.real, user)) / rest : 0;
  });
  const count = shifts.length;
  const centre = total(shifts) / count;
  const variance = (total(shifts.map((shift) => (shift - centre) ** 2)) * (count - 1)) / count;
  return { real, simulated, gap, shifts, error: Math.max(Math.sqrt(variance), probe.grain) };
}
