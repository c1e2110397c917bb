import type { TopLevelSpec } from 'vega-lite';
import type { Faults } from '../../analyses/data/faults.js';
import type { Spread, Stats } from '../../analyses/data/stats.js';
import { counted } from '../../src/base/strings.js';
import { isRate } from '../../src/trace/taxonomy.js';
import { distributionChart, intervalChart } from '../charts.js';
import { formatBudget, formatNumber, listed } from '../format.js';
import type { Cell, Chart, Report, Section } from '../report.js';
import { noticesOf, shareOf, subtitleOf } from './common.js';

const FAULTS: Readonly<Record<Exclude<keyof Faults, 'skipped' | 'noProfile'>, string>> = {
  repeats: 'Repeated records',
  dateOnly: 'No time of day',
  tied: 'Tied times',
  emptyScenes: 'Empty scenes',
  noActions: 'No action',
  unknownActions: 'Actions outside the taxonomy',
  noise: 'Noise',
  outsidePeriods: 'Outside both periods',
};

const whole = (value: number): string => formatNumber(value, { digits: 0 });

function timelineChart({ timeline: { user, unit, points }, scenarios }: Stats): Chart {
  const order = scenarios
    .map(({ scenario }) => scenario)
    .filter((key) => points.some((point) => point.scenario === key));
  const x = { field: 'date', type: 'temporal', title: null, scale: { type: 'utc', padding: 10 } };
  const spec = {
    data: { values: points },
    usermeta: { columns: { date: 'Date', scenario: 'Scenario', events: 'Events', engaged: 'Engaged' } },
    height: 20 + 36 * order.length,
    mark: { type: 'circle', opacity: 0.65 },
    encoding: {
      x,
      y: { field: 'scenario', type: 'nominal', title: null, scale: { domain: order } },
      color: { field: 'scenario', type: 'nominal', legend: null, scale: { domain: order } },
      size: {
        field: 'events',
        type: 'quantitative',
        title: `Events a ${unit}`,
        scale: { range: [12, 360] },
        legend: { tickCount: 4, format: 'd' },
      },
      tooltip: [
        { field: 'date', type: 'temporal', timeUnit: 'utcyearmonthdate', title: 'Date' },
        { field: 'events', title: 'Events' },
        { field: 'engaged', title: 'Engaged' },
      ],
    },
  };
  const caption = `The events of ${user} in each scenario, ${unit} by ${unit}.`;
  return {
    kind: 'chart',
    id: 'timeline',
    title: "One user's timeline",
    caption,
    private: true,
    spec: spec as TopLevelSpec,
  };
}

function scenarioSection({ data, scenarios, actions, questions }: Stats): Section {
  const eventsIn = (key: string): number => scenarios.find(({ scenario }) => scenario === key)?.events ?? 0;
  const kindsIn = (key: string): number => actions.filter(({ scenario }) => scenario === key).length;
  return {
    title: 'Scenarios and actions',
    blocks: [
      {
        kind: 'table',
        id: 'scenarios',
        columns: ['Scenario', 'Events', 'Share', 'Users', 'Engaged', 'Kinds of action'],
        rows: scenarios.map(({ scenario, events, users, engaged }) => [
          scenario,
          events,
          shareOf(events, data.events),
          users,
          shareOf(engaged, events),
          kindsIn(scenario),
        ]),
        note: 'Engaged: the user showed liking or wrote something.',
      },
      {
        kind: 'table',
        title: 'Outcomes',
        columns: ['Question', 'Events', 'Yes, or mean'],
        rows: questions.map(({ question, kind, asked, mean }) => [
          question,
          asked,
          isRate({ kind }) ? shareOf(mean, 1) : { value: mean, digits: 1 },
        ]),
      },
      ...(questions.some(isRate)
        ? [
            intervalChart({
              id: 'rates',
              title: 'How often each action is taken',
              caption: 'The share of yes among the events to which each question applies.',
              axis: { title: 'Share of events', format: '.0%' },
              points: questions
                .filter(isRate)
                .map(({ question, scenario, mean }) => ({ label: question, value: mean, series: scenario })),
              bars: true,
            }),
          ]
        : []),
      {
        kind: 'folded',
        summary: 'Action records, as logged',
        blocks: [
          {
            kind: 'table',
            columns: ['Scenario', 'Action', 'Events', 'Share of scenario'],
            rows: actions.map(({ scenario, action, events }) => [
              scenario,
              action,
              events,
              shareOf(events, eventsIn(scenario)),
            ]),
            note: 'A record counts here even where its flag says no, as for a purchase that was never paid.',
          },
        ],
      },
    ],
  };
}

function historySection({ data, history }: Stats): Section {
  const row = (name: string, { min, p25, median, p75, max, mean }: Spread): Cell[] => [
    name,
    ...[min, p25, median, p75, max, mean].map(Math.round),
  ];
  const estimated =
    history.eventsCounted < data.events ? `, estimated from ${counted(history.eventsCounted, 'event')}` : '';
  const over = history.over
    .filter(({ users }) => users > 0)
    .map(({ tokens, users }) => `${whole(users)} past ${formatBudget(tokens)}`);
  const chart = distributionChart({
    id: 'history-tokens',
    title: 'Length of timelines',
    caption: 'Users by the tokens of their whole timeline, on a log scale.',
    axis: { title: 'Tokens', log: true, format: '~s' },
    groups: [{ values: history.tokens.values }],
    bins: 12,
    of: 'users',
  });
  return {
    title: 'History for each user',
    blocks: [
      {
        kind: 'table',
        columns: ['', 'Least', 'Lower quartile', 'Median', 'Upper quartile', 'Most', 'Mean'],
        rows: [row('Events', history.events), row('Tokens', history.tokens)],
        note: `Tokens are ${history.tokenizer}, as a prompt shows each event${estimated}.${over.length > 0 ? ` Timelines: ${listed(over)}.` : ''}`,
      },
      ...(data.users > 1 ? [chart] : []),
    ],
  };
}

function faultRows({ faults, data }: Stats): [string, number, Cell][] {
  const ofEvents = Object.entries(FAULTS).flatMap(([key, name]): [string, number, Cell][] => {
    const count = faults[key as keyof typeof FAULTS];
    return count === null ? [] : [[name, count, shareOf(count, data.events)]];
  });
  return [
    ...ofEvents,
    ['Users with no profile', faults.noProfile, shareOf(faults.noProfile, data.users)],
    ...Object.entries(faults.skipped).map(([reason, count]): [string, number, Cell] => [
      `Left out at import: ${reason}`,
      count,
      '',
    ]),
  ];
}

export function statsReport(stats: Stats): Report {
  const { data, scenarios, actions, history, faults } = stats;
  const kinds = new Set(actions.map(({ action }) => action)).size;
  return {
    title: 'What the data holds',
    subtitle: subtitleOf(data),
    subject: data.name,
    verdict: [
      `It spans ${stats.firstDay} to ${stats.lastDay}, with ${counted(scenarios.length, 'scenario')} and ${counted(kinds, 'kind')} of action.`,
      `The median user has ${counted(Math.round(history.events.median), 'event')}, or ${counted(Math.round(history.tokens.median), 'token')}.`,
      `It has ${listed([counted(faults.repeats, 'repeated record'), `${counted(faults.dateOnly, 'event')} with no time of day`, counted(faults.emptyScenes, 'empty scene')])}.`,
    ],
    notices: noticesOf(data),
    sections: [
      scenarioSection(stats),
      historySection(stats),
      {
        title: 'Faults',
        blocks: [
          {
            kind: 'table',
            columns: ['Fault', 'Count', 'Share'],
            rows: faultRows(stats),
            note: 'One event may have several.',
          },
        ],
      },
      {
        title: 'One user',
        blocks: [
          timelineChart(stats),
          { kind: 'text', text: 'Choose another user with --user.', private: true, detail: true },
        ],
      },
    ],
  };
}
