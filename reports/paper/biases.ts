// The paper's three biases, each across all models.

import type { RunBias } from '../../analyses/bias/study.js';
import type { ToneGap } from '../../analyses/bias/utopian.js';
import { at, groupBy } from '../../src/base/collections.js';
import { shorten } from '../../src/base/strings.js';
import { PAPER } from '../../src/scoring/paper.js';
import { binned, homogenizationSection, SIDES } from '../bias/actions.js';
import { distinct } from '../chart-parts.js';
import { distributionChart, intervalChart } from '../charts.js';
import { cellText, listed, percentOf } from '../format.js';
import type { Block, Cell } from '../report.js';
import { headOf } from './names.js';

/** `run` is the label. */
type Biases = readonly RunBias[];

const MOST_WORDS = 8;
const PEOPLE = 'A row of people stands above the models that were measured on those same answers.';

/** People's figures depend on which questions a model answered, so each model stands under its own. */
function underPeople(rows: readonly { label: string; people: Cell[]; model: Cell[] }[]): Cell[][] {
  const groups = groupBy(rows, ({ people }) => people.map((cell) => cellText(cell).text).join());
  return [...groups.values()].flatMap((group) => [
    ['People', ...at(group, 0).people],
    ...group.map(({ label, model }) => [label, ...model]),
  ]);
}

/** The paper measures a model's own yes or no. */
const actionsOf = (bias: RunBias): NonNullable<RunBias['own']> => bias.own ?? bias;

function ownAnswers(biases: Biases): string {
  return biases.some(({ own }) => own)
    ? ' As in the paper, a model’s answer is its own yes or no, not one drawn from its chances.'
    : '';
}

export function hyperactivityBlocks(biases: Biases): Block[] {
  const scenarios = distinct(biases.flatMap((bias) => Object.keys(actionsOf(bias).hyperactivity)));
  if (scenarios.length === 0) return [];
  const head = { id: 'hyperactivity', title: 'Hyperactivity' };
  const picked = biases.some(({ pickedByOutcome }) => pickedByOutcome)
    ? ' The official protocol picks targets by their outcomes, so its rates are not those of the whole data.'
    : '';
  const rows = biases.map((bias) => {
    const { hyperactivity, overall } = actionsOf(bias);
    const rates = [...scenarios.map((scenario) => hyperactivity[scenario]), overall.positive];
    return {
      label: bias.run,
      people: rates.map((each) => percentOf(each?.real ?? null)),
      model: rates.map((each) => ({ value: each?.ratio ?? null, interval: each?.interval })),
    };
  });
  return [
    intervalChart({
      ...head,
      caption: `The share of answers about positive actions that are a yes, for each model and for people on the same questions.${ownAnswers(biases)}${picked}`,
      axis: { title: 'Share of yeses', format: '.0%' },
      bars: true,
      points: biases.flatMap((bias) =>
        Object.entries(actionsOf(bias).hyperactivity).flatMap(([scenario, rates]) =>
          SIDES.map(([side, series]) => ({ label: bias.run, panel: headOf(scenario), series, value: rates[side] })),
        ),
      ),
    }),
    {
      ...{ kind: 'table', ...head },
      columns: ['', ...scenarios.map(headOf), 'All'],
      rows: underPeople(rows),
      note: `People’s rate of positive actions, and each model’s as a multiple of it, with 95% intervals over users. ${PEOPLE}${ownAnswers(biases)}${picked}`,
    },
  ];
}

function markedBy(biases: Biases): string {
  const judges = distinct(biases.map(({ judge }) => judge?.model));
  const names = listed(judges.map((judge) => (judge === 'lexicon' ? 'a word list, which misses much anger' : judge)));
  return judges.length > 1
    ? `The marks come from different judges, so the models do not compare: ${names}.`
    : `The marks are those of ${names}.`;
}

function scalesOf({ sentiment, politeness }: RunBias): Record<string, ToneGap> {
  return { ...(sentiment.real !== null && { sentiment }), ...politeness };
}

export function sentimentBlocks(all: Biases): Block[] {
  const biases = all.filter((bias) => scalesOf(bias).sentiment);
  const gaps = biases.flatMap(({ run, sentiment }) => (sentiment.real === null ? [] : [{ run, ...sentiment }]));
  if (gaps.length === 0) return [];
  return [
    distributionChart({
      id: 'sentiment',
      title: 'Sentiment',
      caption: `Each user’s mean over their messages, from −1, always negative, to 1, always positive. ${markedBy(biases)}`,
      axis: { title: 'Mean sentiment', domain: [-1, 1] },
      bins: at(gaps, 0).userMeans.real.length,
      of: 'users',
      groups: gaps.flatMap(({ run, userMeans }) =>
        SIDES.map(([side, series]) => ({ series, panel: run, ...binned(userMeans[side]) })),
      ),
    }),
  ];
}

export function styleBlocks(all: Biases): Block[] {
  const biases = all.filter(({ politeness }) => Object.keys(politeness).length > 0);
  if (biases.length === 0) return [];
  return [
    intervalChart({
      id: 'style',
      title: 'Style of messages',
      caption: `The mean mark on each scale, from 0, none at all, to 4, very much, for each model and for people on the same targets. ${markedBy(biases)}`,
      axis: { title: 'Mean mark', domain: [0, 4], ticks: [0, 1, 2, 3, 4], format: 'd' },
      bars: true,
      points: biases.flatMap(({ run, politeness }) =>
        Object.entries(politeness).flatMap(([scale, gap]) =>
          SIDES.map(([side, series]) => ({ label: run, panel: headOf(scale), series, value: gap[side] })),
        ),
      ),
    }),
  ];
}

export function toneTables(all: Biases): Block[] {
  const biases = all.filter((bias) => Object.keys(scalesOf(bias)).length > 0);
  if (biases.length === 0) return [];
  const scales = distinct(biases.flatMap((bias) => Object.keys(scalesOf(bias))));
  const rows = biases.map((bias) => {
    const gaps = scales.map((scale) => scalesOf(bias)[scale]);
    return {
      label: bias.run,
      people: gaps.map((gap) => ({ value: gap?.real ?? null })),
      model: gaps.map(
        (gap): Cell => (gap ? { value: gap.difference, interval: gap.differenceInterval, style: 'signed' } : null),
      ),
    };
  });
  const ranges = `Sentiment runs from −1 to 1${scales.length > 1 ? ', and the rest from 0 to 4' : ''}.`;
  return [
    {
      ...{ kind: 'table', id: 'tone', title: scales.length > 1 ? 'Sentiment and style' : 'Sentiment' },
      columns: ['', ...scales.map(headOf)],
      rows: underPeople(rows),
      note: `People’s mean mark, and each model’s less theirs, with 95% intervals over users. ${ranges} ${PEOPLE} ${markedBy(biases)}`,
    },
  ];
}

export function wordTables(biases: Biases): Block[] {
  const rows = biases.flatMap(({ run, words }) => {
    const lists = SIDES.map(([side]) => words[side].slice(0, MOST_WORDS).map(({ word }) => shorten(word, 30)));
    return lists.flat().length > 0 ? [[run, ...lists.map((list) => list.join(', '))]] : [];
  });
  if (rows.length === 0) return [];
  return [
    {
      ...{ kind: 'table', id: 'distinctive-words', title: 'Distinctive words', private: true, rows },
      columns: ['Model', 'People’s', 'The model’s'],
      note: 'The words that one side uses more than chance would explain, most distinctive first.',
    },
  ];
}

export function homogenizationBlocks(all: Biases, published: boolean): Block[] {
  const spreads = all.flatMap((bias) => {
    const { homogenization } = actionsOf(bias);
    const { distances } = homogenization;
    return distances ? [{ bias, ...homogenization, distances }] : [];
  });
  if (spreads.length === 0) return [];
  const head = { id: 'homogenization', title: 'Homogenization' };
  const method = `A user is a vector of their rates on yes-or-no questions. The ratio is the distance between a user’s earlier and later half over that between users, and nears 1 as users become alike. Intervals are 95%, over users.${ownAnswers(all)}`;
  const rows = spreads.map((spread) => {
    const cells = (side: 'real' | 'simulated'): Cell[] => {
      const { intra, inter, interval, shuffled } = spread.distances[side];
      return [
        { value: intra, digits: 3 },
        { value: inter, digits: 3 },
        { value: spread[side], interval },
        { value: shuffled },
      ];
    };
    const kept = percentOf(spread.spreadKept, 0, spread.spreadKeptInterval);
    return { label: spread.bias.run, people: cells('real'), model: [...cells('simulated'), kept] };
  });
  const { real, simulated } = PAPER.homogenization;
  const theirs: Cell[][] = [
    ['Published by OmniBehavior’s authors, on their data and features'],
    ['People', '', '', { value: real }],
    ['Models', '', '', simulated.map((ratio) => ratio.toFixed(2)).join(' to ')],
  ];
  return [
    intervalChart({
      ...head,
      caption: method,
      axis: { title: 'Distance within a user over that between users' },
      points: spreads.flatMap((spread) =>
        SIDES.map(([side, series]) => ({
          ...{ label: spread.bias.run, series },
          ...{ value: spread[side], interval: spread.distances[side].interval },
        })),
      ),
    }),
    {
      ...{ kind: 'table', ...head, published: published && 'partly' },
      columns: ['', 'Within', 'Between', 'Ratio', 'Shuffled', 'Spread kept'],
      rows: [...underPeople(rows), ...(published ? theirs : [])],
      note: `${method} Few targets push the ratio toward that of shuffled users. The spread kept is the share of people’s variance that a model keeps, without that noise. ${PEOPLE}`,
    },
    ...spreads.flatMap(({ bias }) =>
      homogenizationSection({ ...bias, ...actionsOf(bias) })
        .blocks.filter(({ kind }) => kind === 'chart')
        .map((chart) => ({ ...chart, id: 'distances', subject: bias.run })),
    ),
  ];
}
