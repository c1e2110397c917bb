import { sumBy } from '../../src/base/collections.js';
import { counted, withCommas } from '../../src/base/strings.js';
import type { Account } from '../../src/curate/account.js';
import { SYNTHETIC_NOTICE } from '../blocks.js';
import { intervalChart } from '../charts.js';
import type { Block, Cell, Report, Section, Table } from '../report.js';
import { usageTables } from '../usage.js';

const NOT_RUN = 'not run';

function stepsTable({ repeats, outliers, users, harm, unchecked, text, details, ids }: Account): Table {
  const profiles = (count: number): string => (count > 0 ? `; ${counted(count, 'profile')} emptied` : '');
  const rows: [string, number | undefined, string | null][] = [
    ['Repeats', repeats?.dropped, repeats && 'kept the first of equal records'],
    ['Outliers', outliers?.dropped, outliers && `amounts above percentile ${outliers.percentile}`],
    ['Users', users?.dropped, users && `kept ${users.chosen.length} of ${counted(users.population, 'user')}`],
    [
      'Harm',
      harm ? harm.byWords + harm.byModel : undefined,
      harm && `${harm.byWords} by words, ${harm.byModel} by a model${profiles(harm.profiles)}`,
    ],
    [
      'OCR and ASR',
      undefined,
      text &&
        `${counted(
          sumBy(text.fields, ({ changed }) => changed),
          'text',
        )} changed`,
    ],
    [
      'Personal details',
      undefined,
      details &&
        `${withCommas(sumBy(Object.values(details.replaced), Number))} replaced, in ${counted(details.records, 'event')} and ${counted(details.profiles, 'profile')}`,
    ],
    [
      'Ids',
      undefined,
      ids && `${counted(ids.users, 'user')} renamed, and ${counted(ids.mentions, 'mention')} in records`,
    ],
  ];
  if (unchecked && unchecked.dropped + unchecked.profiles > 0) {
    rows.push(['Unchecked', unchecked.dropped, `the model gave no answer${profiles(unchecked.profiles)}`]);
  }
  return {
    kind: 'table',
    columns: ['Step', 'Events dropped', 'Change'],
    rows: rows.map(([step, dropped, change]) => [step, dropped ?? '', change ?? NOT_RUN]),
  };
}

function detailBlocks({ outliers, text, details }: Account): Block[] {
  const shorter = (before: number, after: number): Cell => ({
    value: before ? 100 * (1 - after / before) : null,
    style: 'percent',
    digits: 1,
  });
  const tables: Table[] = [
    {
      kind: 'table',
      columns: ['Amount', 'Limit', 'Events above it'],
      rows: (outliers?.limits ?? []).map(({ question, limit, dropped }) => [
        question,
        { value: limit, digits: Number.isInteger(limit) ? 0 : 2 },
        dropped,
      ]),
    },
    {
      kind: 'table',
      columns: ['OCR or ASR field', 'Texts changed', 'Characters before', 'After', 'Shorter by'],
      rows: (text?.fields ?? []).map(({ field, changed, before, after }) => [
        field,
        changed,
        before,
        after,
        shorter(before, after),
      ]),
    },
    {
      kind: 'table',
      columns: ['Personal detail', 'Replaced'],
      rows: Object.entries(details?.replaced ?? {}).filter(([, count]) => count > 0),
    },
  ];
  return tables.filter(({ rows }) => rows.length > 0);
}

function matchSection({ groups, features }: NonNullable<Account['users']>): Section {
  const series = { chosen: 'Chosen', weighted: 'Weighted', random: 'Random' } as const;
  const figure = (value: number | null): Cell => ({ value, digits: Math.abs(value ?? 0) < 10 ? 3 : 1 });
  const gaps: Table = {
    kind: 'table',
    columns: ['Features', 'Count', ...Object.values(series)],
    rows: groups.map(({ group, features, chosen, weighted, random }) => [
      group,
      features,
      figure(chosen),
      figure(weighted),
      figure(random),
    ]),
    note: 'The distance of the means from the population\'s, in standard deviations: lower is closer. "Weighted" counts each user as the size of their cluster. "Random" is what as many users drawn by chance would give.',
  };
  const chart = intervalChart({
    id: 'match',
    title: 'Distance from the population',
    caption:
      'For each group of features, how far the chosen users are from all users, beside a random sample of the same size.',
    axis: { title: 'Standard deviations' },
    bars: true,
    points: groups.flatMap((group) =>
      (['chosen', 'weighted', 'random'] as const).map((key) => ({
        label: group.group,
        series: series[key],
        value: group[key],
      })),
    ),
  });
  const means: Table = {
    kind: 'table',
    detail: true,
    columns: ['Mean for a user', 'Population', 'Chosen', 'Weighted'],
    rows: features.map(({ name, population, chosen, weighted }) => [
      name,
      figure(population),
      figure(chosen),
      figure(weighted),
    ]),
  };
  return { title: 'How the chosen users match the population', blocks: [gaps, chart, means] };
}

export function curateReport(account: Account): Report {
  const size = ({ users, events }: Account['before']): string =>
    `${counted(users, 'user')} and ${counted(events, 'event')}`;
  return {
    title: 'Curation',
    verdict: [`From ${size(account.before)} to ${size(account.after)}.`],
    notices: [
      ...(account.synthetic ? [SYNTHETIC_NOTICE] : []),
      'The output is not anonymous. Review it before you share it.',
    ],
    sections: [
      { title: 'Steps', blocks: [stepsTable(account), ...detailBlocks(account)] },
      ...(account.users ? [matchSection(account.users)] : []),
      ...(Object.keys(account.usage).length > 0
        ? [{ title: 'Usage', blocks: usageTables({ roles: account.usage }) }]
        : []),
      {
        title: 'Not covered',
        blocks: [{ kind: 'table', columns: ['Still to check'], rows: account.notCovered.map((gap) => [gap]) }],
      },
    ],
  };
}
