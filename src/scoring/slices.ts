import { at, groupBy } from '../base/collections.js';
import { grouped, type List } from '../base/lists.js';
import type { Case } from '../tasks/target.js';
import type { Asked, Graded } from './grade.js';
import { type Coverage, coverageOf } from './headline.js';
import { type Interval, inKeyOrder } from './inference.js';
import { withInterval } from './measure.js';
import { headlineMeasures, METRICS, metricMean } from './metrics.js';
import { rounded, roundedInterval } from './rounding.js';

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

export function slicesOf(cases: readonly Case[], columns: readonly Graded[]): Slices {
  const sorted = cases.toSorted((a, b) => a.pastSize - b.pastSize);
  const cuts = sorted.length ? [1, 2, 3].map((quarter) => at(sorted, Math.floor((sorted.length * quarter) / 4))) : [];
  const quarters = groupBy(sorted, ({ pastSize }) => cuts.filter((cut) => pastSize >= cut.pastSize).length);
  const spanOf = (members: readonly Case[]): string =>
    `${at(members, 0).pastSize}–${at(members, members.length - 1).pastSize}`;
  return {
    scenario: sliced(columns, inKeyOrder(groupBy(cases, ({ scene }) => scene.scenario))),
    history: sliced(
      columns,
      [...quarters.values()].map((members) => [spanOf(members), members]),
    ),
  };
}

function sliced(columns: readonly Graded[], groups: readonly (readonly [string, readonly Case[]])[]): Slice[] {
  const names = new Map<string, string>();
  for (const [name, members] of groups) for (const { id } of members) names.set(id, name);
  const split = <T extends Asked>(all: List<T>): ((name: string) => List<T>) => {
    const parts = grouped(all, ({ id }) => names.get(id));
    return (name) => parts.get(name) ?? [];
  };
  const questions = columns.map((each) => ({ each, rows: split(each.rows), unanswered: split(each.unanswered) }));
  return groups.map(([name, members]) => {
    const part = questions.map(({ each, rows, unanswered }) => ({
      ...each,
      rows: rows(name),
      unanswered: unanswered(name),
      series: undefined,
    }));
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
  });
}
