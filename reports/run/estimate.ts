import type { Estimation, RealEstimate } from '../../analyses/estimate.js';
import { counted, withCommas } from '../../src/base/strings.js';
import { MIN_CLUSTERS } from '../../src/scoring/inference.js';
import { SYNTHETIC_NOTICE } from '../blocks.js';
import { forecastsReport } from '../experiment/forecast.js';
import { cutAmong, formatFigure } from '../format.js';
import type { Cell, Report, Statistic, Table } from '../report.js';

const DIGITS = 3;

export function estimateReport(estimation: Estimation): Report {
  const { record, forecasts = [], synthetic, estimates } = estimation;
  const plain = realUsersReport(estimation);
  if (!record || forecasts.length === 0) return plain;
  const joined = forecastsReport({ record, forecasts, synthetic });
  // Counts name no users, so they give nothing but the joined figures.
  if (estimates.length === 0) return { ...joined, title: plain.title };
  const notices = [...new Set([...plain.notices, ...joined.notices])];
  return { ...plain, verdict: joined.verdict, notices, sections: [...joined.sections, ...plain.sections] };
}

function realUsersReport(estimation: Estimation): Report {
  const { run, users, realUsers, rehearsal, synthetic, calibrated, estimates, differences, unanswered } = estimation;
  const note =
    'Intervals are 95%, over users. Worth is how many real users would be as precise with no simulator. The simulator alone has all its bias.';
  const outcomes = differences.map(({ outcome }) => outcome);
  return {
    title: `Real figures from ${run}`,
    subject: run,
    subtitle: `${counted(users, 'simulated user')}, with the truth for ${withCommas(realUsers)}`,
    verdict: verdictOf(estimation),
    notices: [
      ...(estimation.notices ?? []),
      synthetic && SYNTHETIC_NOTICE,
      rehearsal
        ? `This is a rehearsal: the run holds everyone’s truth, and the estimates use only that of ${counted(realUsers, 'user')}. See --real-users.`
        : 'The intervals hold only if the real users were drawn at random from the simulated ones.',
      estimation.protocol === 'official' &&
        'The official protocol favours events on which users acted, so these are the rates of its targets, not of real use. Evaluate with --protocol strict.',
      estimation.unlikeTheRest &&
        'The simulator finds the real users unlike the rest. If they were not drawn at random, the estimates are biased.',
      calibrated && 'These rest on the calibrated answers. Add --raw for the simulator’s own.',
      estimates.some((each) => each.realUsers < MIN_CLUSTERS) &&
        `A figure with fewer than ${MIN_CLUSTERS} real users has no interval, and is theirs alone.`,
      unanswered > 0 && `The simulator’s mean answer stands in for ${counted(unanswered, 'unanswered question')}.`,
    ].filter((notice) => typeof notice === 'string'),
    sections: [
      { title: 'Rates and means', blocks: [{ ...tableOf(estimates, estimation), note }] },
      ...(differences.length ? [{ title: 'Differences', blocks: [tableOf(differences, estimation, outcomes)] }] : []),
    ],
  };
}

function verdictOf({ estimates: single, differences, by }: Estimation): string[] {
  // An experiment is run for its differences.
  const estimates = by === 'arm' && differences.length > 0 ? differences : single;
  const [only] = differences.length === 1 ? differences : estimates.length === 1 ? estimates : [];
  if (only) {
    const { question, estimate: value, interval, worth, realUsers, less } = only;
    const what = less === undefined ? `The real mean of ${question}` : `The real difference in ${question}`;
    const stated = `${what} is estimated at ${formatFigure({ value, interval, digits: DIGITS })}.`;
    if (worth === null) return [stated];
    return [
      stated,
      worth > realUsers
        ? `With the simulator, ${counted(realUsers, 'real user')} are as good as ${worth}: it is worth ${worth - realUsers} more.`
        : 'The simulator is worth no real user here, so the estimate is no better than theirs alone.',
    ];
  }
  const gains = estimates.flatMap(({ worth, realUsers }) => (worth === null ? [] : [worth - realUsers]));
  const helped = gains.filter((gain) => gain > 0);
  if (gains.length === 0) return ['There are too few real users for an interval.'];
  if (helped.length === 0) return ['The simulator is worth no real user on any figure.'];
  return [
    `The simulator narrows ${helped.length} of ${counted(gains.length, 'interval')}. At best it is worth ${counted(Math.max(...helped), 'more real user')}.`,
  ];
}

function tableOf(rows: readonly RealEstimate[], { by, rehearsal }: Estimation, outcomes?: readonly string[]): Table {
  const figure = (value: number | undefined, interval?: Statistic['interval']): Statistic => ({
    value: value ?? null,
    interval,
    digits: Math.abs(value ?? 0) < 10 ? DIGITS : 1,
    style: outcomes && 'signed',
  });
  const cut = cutAmong(
    rows.flatMap(({ group, less }) => [group, less]),
    24,
  );
  const groupOf = ({ group = '', less }: RealEstimate): string =>
    cut(group) + (less === undefined ? '' : ` − ${cut(less)}`);
  return {
    kind: 'table',
    private: by !== undefined,
    columns: [
      'Question',
      ...(by ? [by] : []),
      'Estimate',
      'Real users alone',
      'Simulator',
      ...(outcomes ? [] : ['Users']),
      'Worth',
      ...(rehearsal ? ['Everyone'] : []),
      ...(outcomes ? ['Result'] : []),
    ],
    rows: rows.map((row, index): Cell[] => [
      row.question,
      ...(by ? [groupOf(row)] : []),
      { ...figure(row.estimate, row.interval), strong: true },
      figure(row.realOnly.value, row.realOnly.interval),
      figure(row.simulated),
      ...(outcomes ? [] : [row.realUsers]),
      row.worth,
      ...(rehearsal ? [figure(row.everyone)] : []),
      ...(outcomes ? [outcomes[index] ?? ''] : []),
    ]),
  };
}
