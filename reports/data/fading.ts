// The lead of the drift report: the figures that a day's size does not move.

import type { DataDrift, DriftStudy } from '../../analyses/data/drift.js';
import { DRIFT_MARGIN, type FADINGS } from '../../analyses/data/fading.js';
import { counted } from '../../src/base/strings.js';
import type { Difference } from '../../src/scoring/inference.js';
import { lineChart } from '../charts.js';
import { formatFigure, percentOf } from '../format.js';
import type { Cell, Chart, Section, Statistic } from '../report.js';
import { sideOf } from './common.js';

export type Side = DataDrift & { series: string };

const lost = ({ value, interval }: Difference): Statistic => percentOf(value, 1, interval);
const points = (difference: Difference): Statistic => ({ ...lost(difference), style: 'signed' });

function lastingSentence({ lasting, turnover }: Side): string {
  if (lasting.value === null) {
    const why =
      'Lasting drift cannot be measured: it needs an interest that recurs within a week, and days over 4 weeks apart.';
    return turnover.value === null
      ? why
      : `Turnover is ${formatFigure(lost(turnover))} from one active day to the next. ${why}`;
  }
  const lead = {
    drifting: 'Interests drift',
    steady: `Interests are steady, to within ${100 * DRIFT_MARGIN}%`,
    unclear: 'It is unclear whether interests drift',
    untested: 'There are too few users to tell drift from chance',
  }[lasting.finding];
  return `${lead}: lasting drift is ${formatFigure(lost(lasting))}.`;
}

export function fadingVerdict({ difference }: DriftStudy, sides: readonly Side[]): string[] {
  const [own, other] = sides.map(({ series }) => series);
  const gap = difference?.lasting;
  const words = gap && {
    above: `${own} drifts more than ${other}`,
    below: `${own} drifts less than ${other}`,
    tie: `${own} cannot be told from ${other}`,
    untested: `There are too few users to test ${own} against ${other}`,
  };
  return [
    ...sides.map((side) => `${other ? `${side.series}: ` : ''}${lastingSentence(side)}`),
    ...(gap && words && gap.value !== null
      ? [`${words[sideOf(gap)]}: the difference in points is ${formatFigure(points(gap))}.`]
      : []),
    ...(sides.some(({ lasting }) => lasting.value !== null)
      ? ['Lasting drift is the share of what a user’s days have in common within a week that is gone 5 to 8 weeks on.']
      : []),
  ];
}

function timelineChart({ timeline: { categories, events, periodDays }, series }: Side): Chart[] {
  if ((categories[0]?.shares.length ?? 0) < 2) return [];
  const chart = lineChart({
    id: 'interests-over-time',
    title: 'One user’s interests over time',
    caption: `The commonest categories of the user with the most engaged events (${counted(events, 'event')}), in periods of ${periodDays} days. A quiet period swings by chance.`,
    private: true,
    x: { title: 'Days since the first event' },
    y: { title: 'Share of engaged events', format: '.0%' },
    points: categories.flatMap(({ category, shares }) =>
      shares.map(({ day, share }) => ({ x: day, y: share, series: category })),
    ),
  });
  return [{ ...chart, subject: series }];
}

export function fadingSection({ difference }: DriftStudy, sides: readonly Side[]): Section {
  const row = (name: string, key: keyof typeof FADINGS): Cell[] => [
    name,
    ...sides.map((side) => ({ ...lost(side[key]), strong: key === 'lasting' })),
    ...(difference ? [points(difference[key])] : []),
  ];
  const byWeek = lineChart({
    id: 'drift-by-week',
    title: 'Interests lost as weeks pass',
    caption:
      'The share of what days have in common within a week that days further apart lack. Steady interests stay on the dashed line, whatever a day’s size. Bands are 95% intervals over users, and need 10.',
    x: { title: 'Weeks apart', ticks: sides[0]?.byWeek.map(({ week }) => week), format: 'd' },
    y: { title: 'Overlap lost', format: '.0%' },
    reference: 0,
    points: sides.flatMap(({ byWeek: weeks, series }) =>
      weeks.map(({ week, value, interval }) => ({ x: week, y: value, interval, series: difference && series })),
    ),
  });
  return {
    title: 'Drift, whatever a day’s size',
    blocks: [
      {
        kind: 'table',
        id: 'lasting-drift',
        columns: ['', ...sides.map(({ series }) => series), ...(difference ? ['Difference'] : [])],
        rows: [
          row('Lasting drift', 'lasting'),
          row('On keywords alone', 'lastingKeywords'),
          row('Turnover', 'turnover'),
          ['Users with lasting drift measured', ...sides.map(({ lasting }) => lasting.clusters)],
        ],
        note: 'Overlap is how many categories and keywords two events share, on average. Lasting drift is the share of it lost between days up to a week apart and days 5 to 8 weeks apart. Turnover is the share lost between one day and the next active one, so a day’s binge raises it too.',
      },
      ...(sides.some(({ byWeek: weeks }) => weeks[1]?.value != null) ? [byWeek] : []),
      ...sides.flatMap(timelineChart),
    ],
  };
}
