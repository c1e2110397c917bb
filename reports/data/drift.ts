import type { DataDrift, Drift, DriftStudy } from '../../analyses/data/drift.js';
import { counted } from '../../src/base/strings.js';
import { type Difference, type Estimate, MIN_CLUSTERS, tooFew } from '../../src/scoring/inference.js';
import { PAPER } from '../../src/scoring/paper.js';
import { distributionChart, intervalChart, lineChart } from '../charts.js';
import { formatFigure } from '../format.js';
import type { Cell, Report, Section, Statistic, Table } from '../report.js';
import { labelNotices, noticesOf, signed, sourcesNote, subtitleOf } from './common.js';
import { fadingSection, fadingVerdict, type Side } from './fading.js';

const DIGITS = 3;
const AXIS = { title: 'Drift (1 − Jaccard)', domain: [0, 1] } as const;

const figureOf = (estimate?: Estimate): Statistic => ({
  value: estimate?.value ?? null,
  interval: estimate?.interval,
  digits: DIGITS,
});
const matchedAt = (side: DataDrift, size: number): Drift | undefined => side.matched.find((row) => row.size === size);

function verdictOf(study: DriftStudy, sides: readonly Side[]): string[] {
  if (sides.every(({ drift }) => drift.value === null))
    return ['No user engaged on two different days, so there is no drift to measure.'];
  const bare = (estimate: Estimate): string => formatFigure(figureOf({ ...estimate, interval: null }));
  const figures = sides.map(
    ({ drift, shuffled, series }) =>
      `${bare(drift)}${sides.length > 1 ? ` for ${series}` : ''}, where chance alone gives ${bare(shuffled)}`,
  );
  return [
    ...fadingVerdict(study, sides),
    `The paper’s figure, 1 − Jaccard of consecutive days, rises as days get smaller. It is ${figures.join(', and ')}.`,
  ];
}

function overall(study: DriftStudy, sides: readonly Side[]): Section {
  const { difference, size } = study;
  const row = (name: string, read: (side: Side) => Cell, gap?: Difference): Cell[] => [
    name,
    ...sides.map(read),
    ...(difference ? [gap ? signed(gap, DIGITS) : ''] : []),
  ];
  const { real, locomo } = PAPER.interestDrift;
  const perUser = distributionChart({
    id: 'drift-users',
    title: 'Drift of each user',
    caption: 'Users by their mean drift from one active day to the next.',
    axis: AXIS,
    groups: sides.map(({ perUser: values, series }) => ({ values, series: difference && series })),
    bins: 25,
    of: 'users',
  });
  return {
    title: 'The paper’s figure, from one active day to the next',
    blocks: [
      {
        kind: 'table',
        id: 'jaccard-drift',
        columns: ['', ...sides.map(({ series }) => series), ...(difference ? ['Difference'] : [])],
        rows: [
          row('1 − Jaccard', ({ drift }) => figureOf(drift), difference?.drift),
          row('Categories alone', ({ categories }) => figureOf(categories)),
          row('Keywords alone', ({ keywords }) => figureOf(keywords)),
          row('By chance', ({ shuffled }) => figureOf(shuffled)),
          row('Above chance', ({ excess }) => signed(excess, DIGITS), difference?.excess),
          row(`At ${counted(size, 'event')} a day`, (side) => figureOf(matchedAt(side, size)), difference?.matched),
          row('Users', ({ drift }) => drift.clusters),
          row('Pairs of days', ({ drift }) => drift.pairs),
          row('Median events a day', ({ eventsPerDay }) => eventsPerDay),
        ],
        note: `By chance: the events of the two days are dealt at random between them. The paper published ${real} for real users and ${locomo} for LoCoMo, with labels of its own, so compare with care.`,
      },
      ...sides.map(({ series, sources }) => ({
        kind: 'text' as const,
        text: `${difference ? `${series}: ` : ''}${sourcesNote(sources)}`,
      })),
      ...(study.perUser.length > 1 ? [perUser] : []),
    ],
  };
}

/** A table of each dataset's drift in some slices, without those that hold no pair of days. */
function sliced(
  sides: readonly Side[],
  name: string,
  slicesOf: (side: Side) => readonly (Drift & { label: Cell })[],
): Table {
  const slices = sides.map(slicesOf);
  const rows = (slices[0] ?? []).flatMap(({ label }, place) => {
    const row = slices.map((own) => own[place]);
    return row.some((slice) => slice?.pairs)
      ? [[label, ...row.flatMap((slice) => [figureOf(slice), slice?.pairs ?? 0])]]
      : [];
  });
  return { kind: 'table', columns: [name, ...sides.flatMap(({ series }) => [series, 'Pairs'])], rows };
}

function slices(sides: readonly Side[]): Section[] {
  const named = (series: string): string | undefined => (sides.length > 1 ? series : undefined);
  const ticks = sides[0]?.matched.map(({ size }) => size);
  const bySize = lineChart({
    id: 'drift-sizes',
    title: 'Drift at matched sizes',
    caption: 'Drift when the same number of events is drawn from each day. Bands are 95% intervals over users.',
    x: { title: 'Events from each day', log: true, ticks },
    y: AXIS,
    points: sides.flatMap(({ matched, series }) =>
      matched.map(({ size, value, interval }) => ({ x: size, y: value, interval, series: named(series) })),
    ),
  });
  const byGap = intervalChart({
    id: 'drift-gaps',
    title: 'Drift by the time between active days',
    caption: 'Days far apart also tend to be quiet days, which raises their drift. Lines are 95% intervals over users.',
    axis: AXIS,
    points: sides.flatMap((side) =>
      side.byGap.map((row) => ({ ...figureOf(row), label: row.gap, series: named(side.series) })),
    ),
  });
  const byLag = lineChart({
    id: 'drift-apart',
    title: 'Drift above chance, between days further apart',
    caption: 'Steady interests stay on the dashed line, and drifting ones rise. Bands are 95% intervals over users.',
    x: { title: 'Days apart', ticks: sides[0]?.apart.map(({ days }) => days) },
    y: { title: 'Drift above chance' },
    reference: 0,
    points: sides.flatMap(({ apart, series }) =>
      apart.map(({ days, value, interval }) => ({ x: days, y: value, interval, series: named(series) })),
    ),
  });
  const lags = sliced(sides, 'Days apart', ({ apart }) => apart.map((row) => ({ ...row, label: row.days })));
  const note =
    'A day with few events shows only some of the interests, which inflates drift. Each row uses the pairs of days that both have so many.';
  return [
    {
      title: 'At matched sizes',
      blocks: [
        {
          ...sliced(sides, 'Events a day', ({ matched }) => matched.map((row) => ({ ...row, label: row.size }))),
          note,
        },
        bySize,
      ],
    },
    ...(lags.rows.length > 0 ? [{ title: 'Above chance, by distance', blocks: [lags, byLag] }] : []),
    {
      title: 'By the gap to the next active day',
      blocks: [sliced(sides, 'Gap', (side) => side.byGap.map((row) => ({ ...row, label: row.gap }))), byGap],
    },
  ];
}

export function driftReport(study: DriftStudy): Report {
  const { data, against } = study;
  const other = against && {
    ...against,
    series: `${against.data.name}${against.data.name === data.name ? ' (against)' : ''}`,
  };
  const sides = [{ ...study, series: data.name }, ...(other ? [other] : [])];
  const notices = other
    ? sides.flatMap(({ series, data: { synthetic }, drift: { clusters } }) => [
        ...(synthetic ? [`${series} is synthetic: its figures say nothing about real people.`] : []),
        ...(clusters < MIN_CLUSTERS ? [`${series}: ${tooFew(clusters)}`] : []),
      ])
    : noticesOf(data, study.drift.clusters);
  return {
    title: 'Interest drift',
    subject: sides.map(({ series }) => series).join(' and '),
    subtitle: sides.map((side) => subtitleOf(side.data)).join('; against '),
    verdict: verdictOf(study, sides),
    notices: [...notices, ...sides.flatMap(({ series, sources }) => labelNotices(series, sources))],
    sections: sides.some(({ drift }) => drift.pairs > 0)
      ? [fadingSection(study, sides), overall(study, sides), ...slices(sides)]
      : [],
  };
}
