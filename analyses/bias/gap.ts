import type { List } from '../../src/base/lists.js';
import { corrected, type Difference, type Interval } from '../../src/scoring/inference.js';
import { contrast, type Measure, meanOf } from '../../src/scoring/measure.js';
import type { Entry, Side } from './columns.js';

/** The weighted means of both sides, on the same targets. */
export interface Gap {
  real: number;
  simulated: number;
  /** Simulated less real. */
  difference: number;
  differenceInterval: Interval | null;
  users: number;
  /** Where the simulator stands. `none`: the gap is too small to matter. `unclear`: it is not, but could be chance. */
  finding: 'higher' | 'lower' | 'none' | 'unclear' | 'untested';
}

/** A real difference under this share of the real figure is not called a bias. */
const RELATIVE_MARGIN = 0.1;

function differenceIn(entries: List<Entry>): (Difference & { real: number; simulated: number }) | undefined {
  const mean = (side: Side): Measure | null =>
    meanOf(entries, { cluster: ({ user }) => user, weight: ({ weight }) => weight, value: (entry) => entry[side] });
  const [real, simulated] = [mean('real'), mean('simulated')];
  if (!real || !simulated) return undefined;
  return { ...contrast(simulated, real), real: real.value, simulated: simulated.value };
}

/** A family of gaps, tested together so that looking at many does not make one up. An empty group has none. */
export function gapsOf(
  groups: ReadonlyMap<string, List<Entry>>,
  margin: (real: number) => number = (real) => RELATIVE_MARGIN * Math.abs(real),
): Map<string, Gap> {
  const family = [...groups].flatMap(([key, entries]) => {
    const difference = differenceIn(entries);
    return difference ? [{ key, ...difference }] : [];
  });
  return new Map(
    corrected(family).map(({ key, real, simulated, interval, clusters, outcome }) => {
      const difference = simulated - real;
      const small = outcome !== 'untested' && Math.abs(difference) <= margin(real);
      const finding = small ? 'none' : outcome === 'tie' ? 'unclear' : outcome;
      return [key, { real, simulated, difference, differenceInterval: interval, users: clusters, finding }];
    }),
  );
}
