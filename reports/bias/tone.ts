import type { JudgeCheck } from '../../analyses/bias/checks.js';
import { type Bias, isWordCount } from '../../analyses/bias/study.js';
import type { ToneGap } from '../../analyses/bias/utopian.js';
import type { DistinctiveWord } from '../../analyses/bias/words.js';
import { shorten, withCommas } from '../../src/base/strings.js';
import { type DistributionChart, distributionChart, intervalChart } from '../charts.js';
import { percentOf } from '../format.js';
import type { Block, Cell, Report, Section, Table } from '../report.js';
import { binned, FINDINGS, SIDES } from './actions.js';
import { checkSentence } from './verdict.js';

const spaced = (scale: string): string => scale.replaceAll('_', ' ');
const text = (words: string): Block => ({ kind: 'text', text: words });

function sentimentCharts({ shares, userMeans }: ToneGap): Block[] {
  return [
    intervalChart({
      id: 'sentiment-of-messages',
      title: 'Sentiment of messages',
      caption: 'The share of real and of simulated messages with each mark, on the same targets.',
      axis: { title: 'Share of messages', format: '.0%' },
      bars: true,
      points: ['Negative', 'Neutral', 'Positive'].flatMap((label, mark) =>
        SIDES.map(([side, series]) => ({ label, series, value: shares[side][mark] ?? null })),
      ),
    }),
    distributionChart({
      id: 'sentiment-of-users',
      title: "Each user's mean sentiment",
      caption: 'From -1, always negative, to 1, always positive.',
      axis: { title: 'Mean sentiment', domain: [-1, 1] },
      bins: userMeans.real.length,
      of: 'users',
      groups: SIDES.map(([side, series]) => ({ series, ...binned(userMeans[side]) })),
    }),
  ];
}

function politenessCharts(politeness: Bias['politeness']): Block[] {
  const scales = Object.entries(politeness);
  const [first] = Object.values(politeness);
  if (!first) return [];
  const groups = (
    valuesOf: (gap: ToneGap, side: 'real' | 'simulated') => { values: number[]; weights: number[] },
  ): DistributionChart['groups'] =>
    scales.flatMap(([scale, gap]) =>
      SIDES.map(([side, series]) => ({ series, panel: spaced(scale), ...valuesOf(gap, side) })),
    );
  return [
    distributionChart({
      id: 'politeness-of-messages',
      title: 'Politeness of messages',
      caption: "The judge's marks on five scales, from 0, none at all, to 4, very much.",
      axis: { title: 'Mark', domain: [-0.5, 4.5], ticks: [0, 1, 2, 3, 4], format: 'd' },
      bins: 5,
      of: 'messages',
      groups: groups(({ shares }, side) => ({ values: [0, 1, 2, 3, 4], weights: shares[side] })),
    }),
    distributionChart({
      id: 'politeness-of-users',
      title: "Each user's mean politeness",
      caption: "The mean of the judge's marks for each user's messages.",
      axis: { title: 'Mean mark', domain: [0, 4] },
      bins: first.userMeans.real.length,
      of: 'users',
      groups: groups(({ userMeans }, side) => binned(userMeans[side])),
    }),
  ];
}

function judgeBlocks({ judge, politeness }: Bias): Block[] {
  if (!judge) return [];
  const checked = (sentiment: boolean): boolean =>
    judge.checks.some(({ scale }) => (scale === 'sentiment') === sentiment);
  const unchecked = [
    !checked(true) && 'sentiment',
    Object.keys(politeness).length > 0 && !checked(false) && 'politeness',
  ].filter(Boolean);
  const advice = `The judge ${judge.model} is unchecked on ${unchecked.join(' and ')}. Score it against people's labels with omni judge check.`;
  return [...judge.checks.map(checkSentence), ...(unchecked.length > 0 ? [advice] : [])].map(text);
}

function wordBlocks({ words }: Bias): Block[] {
  const row = (side: string, own: readonly DistinctiveWord[]): Cell[][] =>
    own.length > 0 ? [[side, own.map(({ word }) => shorten(word, 30)).join(', ')]] : [];
  const rows = SIDES.flatMap(([side, name]) => row(name, words[side]));
  const note = 'The words that one side uses more than chance would explain, most distinctive first.';
  return rows.length > 0
    ? [{ kind: 'table', title: 'Distinctive words', columns: ['Side', 'Words'], rows, note, private: true }]
    : [];
}

export function toneSection(bias: Bias): Section {
  const { sentiment, politeness } = bias;
  const scales = Object.entries({ ...(sentiment.real !== null && { sentiment }), ...politeness });
  const isCount = isWordCount(bias);
  const table: Table = {
    kind: 'table',
    columns: ['Scale', 'People', 'Simulated', 'Difference', 'Finding', 'Messages', 'Users'],
    rows: scales.map(([scale, gap]) => [
      isCount ? 'count of words' : spaced(scale),
      { value: gap.real },
      { value: gap.simulated },
      { value: gap.difference, interval: gap.differenceInterval, style: 'signed' },
      FINDINGS[gap.finding],
      gap.messages,
      gap.users,
    ]),
    note: isCount
      ? 'A message counts 1 if its positive words outweigh its negative ones, and -1 if the reverse. Sentiment and politeness need a judge.'
      : Object.keys(politeness).length > 0
        ? 'Sentiment runs from -1 to 1, and the others from 0 to 4.'
        : 'Sentiment runs from -1 to 1. Politeness was not measured: it needs a language model as the judge.',
  };
  return {
    title: 'Utopian bias',
    blocks: [
      ...(scales.length > 0 ? [table] : []),
      ...(sentiment.note ? [text(sentiment.real === null ? `Sentiment was ${sentiment.note}` : sentiment.note)] : []),
      ...judgeBlocks(bias),
      ...(sentiment.real === null || isCount ? [] : sentimentCharts(sentiment)),
      ...politenessCharts(politeness),
      ...wordBlocks(bias),
    ],
  };
}

export function judgeCheckReport(check: JudgeCheck): Report {
  const { judge, rows, marked, spearman, kappa, exact, offset } = check;
  const measures: Cell[][] = [
    ['Rank correlation (Spearman)', spearman],
    ...(kappa ? [['Kappa, quadratic weights', kappa]] : []),
    ...(exact ? [['Same mark', percentOf(exact.value, 1, exact.interval)]] : []),
    ...(offset ? [["Mean mark less people's", { ...offset, style: 'signed' } as const]] : []),
  ];
  const note = `It marked ${withCommas(marked)} of ${withCommas(rows)} messages.`;
  return {
    title: `Judge check: ${judge}`,
    subject: judge,
    verdict: [checkSentence(check)],
    notices: [],
    sections:
      marked === 0
        ? []
        : [
            {
              title: 'Agreement with people',
              blocks: [{ kind: 'table', columns: ['Measure', 'Value'], rows: measures, note }],
            },
          ],
  };
}
