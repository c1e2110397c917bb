import { at, groupBy } from '../base/collections.js';
import type { Case } from '../tasks/target.js';
import { type Graded, keeping } from './grade.js';
import { type Coverage, coverageOf, roundedInterval } from './headline.js';
import { type Interval, inKeyOrder } from './inference.js';
import { withInterval } from './measure.js';
import { headlineMeasures, METRICS, metricMean, rounded } from './metrics.js';

export interface Slice {
  name: string;
  targets: number;
  users: number;
  coverage: Coverage;
  behavior: number | null;
  interval: Interval | null;
  /** The mean over the slice's yes-or-no questions. */
  auc: number | null;
}

export interface Slices {
  scenario: Slice[];
  /** By the events in a target's past, in up to four groups of about equal size. */
  history: Slice[];
}

export function slicesOf(cases: readonly Case[], sheet: readonly Graded[]): Slices {
  const slice = (name: string, members: readonly Case[]): Slice => {
    const ids = new Set(members.map(({ id }) => id));
    const part = keeping(sheet, ({ id }) => ids.has(id));
    const { value, interval } = withInterval(headlineMeasures(part).get('behavior') ?? null);
    return {
      name,
      targets: members.length,
      users: new Set(members.map(({ user }) => user)).size,
      coverage: coverageOf(part),
      behavior: rounded(value),
      interval: roundedInterval(interval),
      auc: rounded(metricMean(part, METRICS.auc)?.value, 4),
    };
  };
  const sorted = cases.toSorted((a, b) => a.pastSize - b.pastSize);
  const cuts = sorted.length ? [1, 2, 3].map((quarter) => at(sorted, Math.floor((sorted.length * quarter) / 4))) : [];
  const quarters = groupBy(sorted, ({ pastSize }) => cuts.filter((cut) => pastSize >= cut.pastSize).length);
  return {
    scenario: inKeyOrder(groupBy(cases, ({ scene }) => scene.scenario)).map(([name, members]) => slice(name, members)),
    history: [...quarters.values()].map((members) =>
      slice(`${at(members, 0).pastSize}–${at(members, members.length - 1).pastSize}`, members),
    ),
  };
}
