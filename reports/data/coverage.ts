import type { Coverage, ScenarioCoverage } from '../../analyses/data/coverage.js';
import { at, sumBy } from '../../src/base/collections.js';
import { PAPER } from '../../src/scoring/paper.js';
import { intervalChart } from '../charts.js';
import { formatFigure } from '../format.js';
import type { Chart, Report, Section, Statistic } from '../report.js';
import { labelNotices, noticesOf, percent, shareOf, sourcesNote, subtitleOf } from './common.js';

const KINDS = [
  ['categories', 'Categories'],
  ['keywords', 'Keywords'],
] as const;
const AXIS = { title: "Share of a user's interests (%)", domain: [0, 100] } as const;

const added = (scenario: string, place: number): string => (place === 0 ? scenario : `+ ${scenario}`);

function verdictOf({ categories, keywords, order }: Coverage): string[] {
  if (order.length === 1)
    return ['With one scenario there is nothing to add: it reveals all that is known of each user.'];
  const most = (read: (row: ScenarioCoverage) => number | null): number => {
    const values = categories.map((row) => read(row) ?? 0);
    return values.indexOf(Math.max(...values));
  };
  const [alone, share] = [most((row) => row.alone.value), most((row) => row.share.value)];
  const both = (place: number, figure: 'alone' | 'share'): string =>
    `${formatFigure(percent(at(categories, place)[figure]))} of a user's categories and ${formatFigure(percent(at(keywords, place)[figure]))} of their keywords`;
  return [
    `The best single scenario, ${order[alone]}, reveals ${both(alone, 'alone')}.`,
    `Averaged over all orders, ${order[share]} adds the most: ${both(share, 'share')}.`,
  ];
}

function chartOf(study: Coverage, figure: 'cumulative' | 'share', head: Pick<Chart, 'title' | 'caption'>): Chart {
  const points = KINDS.flatMap(([kind, series]) =>
    study[kind].map((row, place) => ({
      ...percent(row[figure]),
      series,
      label: figure === 'share' ? row.scenario : added(row.scenario, place),
    })),
  );
  return intervalChart({ ...head, id: `coverage-${figure}`, axis: AXIS, points, bars: true });
}

function inOrder(study: Coverage): Section {
  const { order, isPaperOrder } = study;
  const rows = order.map((scenario, place) => [
    added(scenario, place),
    ...KINDS.map(([kind]) => percent(at(study[kind], place).cumulative)),
    ...(isPaperOrder ? KINDS.map(([kind]) => percent({ value: PAPER.interestCoverage[kind][place] })) : []),
  ]);
  return {
    title: isPaperOrder ? "Adding scenarios in the paper's order" : 'Adding scenarios in order',
    blocks: [
      {
        kind: 'table',
        id: 'coverage',
        published: isPaperOrder && 'partly',
        columns: [
          'Scenario',
          'Categories',
          'Keywords',
          ...(isPaperOrder ? ['Published categories', 'Published keywords'] : []),
        ],
        rows,
        note: `${sourcesNote(study.sources)}${isPaperOrder ? " The published figures are the paper's, on its own data and its own labels." : ''}`,
      },
      chartOf(study, 'cumulative', {
        title: 'Interests revealed as scenarios are added',
        caption: 'Each bar counts its scenario and all those above it. Lines are 95% intervals over users.',
      }),
    ],
  };
}

function overAllOrders(study: Coverage): Section {
  const { order, events } = study;
  const total = sumBy(Object.values(events), Number);
  const figures = (place: number, figure: Exclude<keyof ScenarioCoverage, 'scenario'>): Statistic[] =>
    KINDS.map(([kind]) => percent(at(study[kind], place)[figure]));
  return {
    title: 'Averaged over all orders',
    blocks: [
      {
        kind: 'table',
        columns: ['Scenario', 'Categories', 'Keywords', 'Engaged events'],
        rows: order.map((scenario, place) => [
          scenario,
          ...figures(place, 'share'),
          shareOf(events[scenario] ?? 0, total),
        ]),
        note: 'A late scenario gets no credit for what an earlier one showed, so one order can mislead. A busy scenario reveals more by its size alone: compare its share of events.',
      },
      chartOf(study, 'share', {
        title: "Each scenario's share, over all orders",
        caption: 'What each scenario adds, averaged over every order. The shares sum to 100%.',
      }),
      {
        kind: 'table',
        title: 'Each scenario by itself',
        detail: true,
        columns: ['Scenario', 'Categories', 'Keywords', 'Categories seen only here', 'Keywords seen only here'],
        rows: order.map((scenario, place) => [scenario, ...figures(place, 'alone'), ...figures(place, 'only')]),
      },
      {
        kind: 'table',
        title: 'Any scenarios, by their number',
        detail: true,
        columns: ['Scenarios', 'Categories', 'Keywords'],
        rows: order.map((_, place) => [place + 1, ...figures(place, 'anyOrder')]),
      },
    ],
  };
}

export function coverageReport(study: Coverage): Report {
  return {
    title: 'Interest coverage',
    subtitle: subtitleOf(study.data),
    subject: study.data.name,
    verdict: verdictOf(study),
    notices: [...noticesOf(study.data, study.users), ...labelNotices(study.data.name, study.sources)],
    sections: [inOrder(study), ...(study.order.length > 1 ? [overAllOrders(study)] : [])],
  };
}
