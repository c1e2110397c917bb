import type { Agreement, Ranking } from '../../analyses/rank.js';
import { counted, withCommas } from '../../src/base/strings.js';
import { MIN_CLUSTERS, tooFew } from '../../src/scoring/inference.js';
import { SYNTHETIC_NOTICE } from '../blocks.js';
import { cutAmong, formatFigure, formatNumber, listed } from '../format.js';
import type { Cell, Report, Table } from '../report.js';
import { baselineName } from '../run/scores.js';

const MOST_GROUPS_SHOWN = 15;
const DIGITS = 3;

export function rankReport({
  run,
  by,
  synthetic,
  calibrated,
  minUsers,
  coverage,
  questions,
  notices = [],
}: Ranking): Report {
  const [only] = questions.length === 1 ? questions : [];
  const users = Math.max(...questions.map((question) => question.users));
  const leftOut = Math.max(...questions.map((question) => question.leftOut));
  return {
    title: `Does ${run} pick the winner, by ${by}?`,
    subject: run,
    verdict: only ? verdictOf(only) : summaryOf(questions),
    notices: [
      ...notices,
      synthetic && SYNTHETIC_NOTICE,
      calibrated && 'These are the calibrated answers. Add --raw for the simulator’s own.',
      coverage.answered < coverage.asked &&
        `${counted(coverage.asked - coverage.answered, 'question')} of ${withCommas(coverage.asked)} went unanswered. Both orders leave them out.`,
      users < MIN_CLUSTERS && tooFew(users),
      leftOut > 0 &&
        `${only ? '' : 'Up to '}${counted(leftOut, 'group')} with fewer than ${counted(minUsers, 'user')} left out. See --min-users.`,
    ].filter((notice) => typeof notice === 'string'),
    sections: [
      { title: 'Agreement of the simulated order with the real one', blocks: [agreementTable(questions)] },
      ...(only ? [{ title: `${only.question}, in the simulator’s order`, blocks: [groupTable(only, by)] }] : []),
    ],
  };
}

function agrees({ interval }: Agreement): boolean {
  return (interval?.[0] ?? 0) > 0;
}

function realRank(real: number, groups: Agreement['groups']): number {
  return 1 + groups.filter((other) => other.real > real).length;
}

const FAULTS = ['reversed', 'too large', 'too small'] as const;

function summaryOf(questions: readonly Agreement[]): string[] {
  const named = (some: readonly Agreement[]): string =>
    `${listed(some.map(({ question }) => question))} (${some.length} of ${questions.length} questions)`;
  const faults = FAULTS.flatMap((fault) => {
    const having = questions.filter((question) => question.faults.includes(fault));
    return having.length ? [`The simulated differences between groups are ${fault} for ${named(having)}.`] : [];
  });
  const agreeing = questions.filter(agrees);
  return [
    ...faults,
    agreeing.length
      ? `The interval of the rank correlation is above 0 for ${named(agreeing)}.`
      : `The simulated order is not shown to agree with the real one on any of the ${questions.length} questions.`,
    'Add --question to see the groups for one of them.',
  ];
}

function faultSentence(fault: Agreement['faults'][number], { size }: Agreement): string {
  if (fault === 'reversed') return 'The effect is reversed: the simulator favours the groups that really do worse.';
  const { ratio = null, simulated = 0 } = size ?? {};
  const how =
    ratio === null
      ? 'the simulator sets the groups apart, and people show no difference beyond chance'
      : simulated === 0
        ? 'people set the groups apart, and the simulator shows no difference beyond chance'
        : `the simulated differences between groups are ${Number(ratio.toPrecision(2))} times the real ones`;
  return `The effect is ${fault}: ${how}.`;
}

function readingOf(question: Agreement): string {
  if (!question.interval || question.faults.includes('reversed')) return '';
  if (agrees(question)) return question.faults.length ? ': the order is right, but not the size' : ': the orders agree';
  return question.interval[1] < 0 ? ': the order is reversed' : ': the orders are not shown to agree';
}

function verdictOf(question: Agreement): string[] {
  const { agreement, interval, groups, floor, pick, winner, pickWins, lift } = question;
  const faults = question.faults.map((fault) => faultSentence(fault, question));
  if (agreement === null)
    return [...faults, 'Every group has the same real or simulated figure, so there is no order to compare.'];
  const place = realRank(groups[0]?.real ?? 0, groups);
  const standing =
    place > 1
      ? `really ranks ${place} of ${groups.length}`
      : pick === winner
        ? 'is the real winner'
        : 'really shares first place';
  return [
    ...faults,
    `Over ${counted(groups.length, 'group')}, the rank correlation is ${formatFigure({ value: agreement, interval })}${readingOf(question)}.`,
    floor &&
      floor.agreement >= agreement &&
      `A simple baseline does as well (${baselineName(floor.baseline)}, ${formatNumber(floor.agreement)}), so the order may only reflect who saw what.`,
    pick === null
      ? 'The simulator has no single favourite.'
      : `The simulator’s favourite ${standing}${pickWins === null ? '' : `. It comes first in ${formatNumber(100 * pickWins, { digits: 0, style: 'percent' })} of resamples of the users`}.`,
    lift &&
      `Its real figure, less the mean of the others, is ${formatFigure({ ...lift, digits: DIGITS, style: 'signed' })}.`,
  ].filter((sentence) => typeof sentence === 'string');
}

function agreementTable(questions: readonly Agreement[]): Table {
  return {
    kind: 'table',
    columns: ['Question', 'Groups', 'Spearman', 'Floor', 'Size', 'Pick wins', 'Pick’s real lift'],
    rows: questions.map(({ question, groups, agreement, interval, floor, size, pickWins, lift }): Cell[] => [
      question,
      groups.length,
      { value: agreement, interval },
      { value: floor?.agreement ?? null },
      { value: size?.ratio ?? null },
      pickWins === null ? null : { value: 100 * pickWins, digits: 0, style: 'percent' },
      lift && { ...lift, digits: DIGITS, style: 'signed' },
    ]),
    note: 'Intervals are 95%, over users. The floor is the best agreement of a simple baseline. Size is the simulated differences between groups over the real ones, so 1 is right. Few users in a group make its real figure noisy, which lowers any agreement.',
  };
}

function groupTable({ groups, winner }: Agreement, by: string): Table {
  const cut = cutAmong(
    groups.map(({ name }) => name),
    40,
  );
  const shown = groups
    .map((group, index) => ({ ...group, place: index + 1 }))
    .filter(({ name, place }) => place <= MOST_GROUPS_SHOWN || name === winner);
  return {
    kind: 'table',
    private: true,
    columns: [by, 'Simulated', 'Rank', 'Real', 'Rank', 'Users'],
    rows: shown.map(({ name, simulated, place, real, interval, users }) => [
      cut(name),
      { value: simulated, digits: DIGITS },
      place,
      { value: real, interval, digits: DIGITS, strong: name === winner },
      realRank(real, groups),
      users,
    ]),
    note: shown.length < groups.length ? `--json lists all ${counted(groups.length, 'group')}.` : undefined,
  };
}
