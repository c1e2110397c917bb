import type { PlaceRates } from '../../src/scoring/choices/places.js';
import type { ChoiceFloor } from '../../src/scoring/choices/scores.js';
import type { AnswerScores } from '../../src/scoring/scores.js';
import { intervalChart, lineChart } from '../charts.js';
import { formatFigure } from '../format.js';
import type { Block, Cell, Statistic } from '../report.js';

type Scored = Pick<AnswerScores, 'questions'>;

const NAMES = { top1: 'Top-1', mrr: 'MRR', ndcg: 'NDCG' } as const;
const RANKS = Object.keys(NAMES) as (keyof typeof NAMES)[];
const FLOORS: Readonly<Record<string, string>> = {
  chance: 'chance',
  popularity: 'popularity',
  repeat: 'repeating the past',
};
const DIGITS = 3;
/** The headline tells of this many choices at most. */
const MOST_TOLD = 2;
/** A terminal shows a table of up to this many places. */
const MOST_PRINTED = 6;

const choicesIn = ({ questions }: Scored) =>
  Object.entries(questions).flatMap(([key, { floors, ...own }]) =>
    floors && own.mrr != null ? [{ key, ...own, floors }] : [],
  );

function standing({ outcome, difference }: ChoiceFloor): string {
  if (outcome === 'untested') return `is ${(difference ?? 0) > 0 ? 'above' : 'not above'}, with too few users to tell,`;
  return { higher: 'beats', lower: 'falls below', tie: 'is not shown to differ from' }[outcome];
}

export function choiceSentences(scores: Scored): string[] {
  const all = choicesIn(scores);
  return (all.length > MOST_TOLD ? [] : all).map(({ key, mrr = null, intervals, floors }) => {
    const [name, best] = Object.entries(floors).reduce((most, next) =>
      (next[1].mrr ?? 0) > (most[1].mrr ?? 0) ? next : most,
    );
    const figure = formatFigure({ value: mrr, interval: intervals?.mrr, digits: DIGITS });
    return `On ${key}, its MRR of ${figure} ${standing(best)} the best floor, ${FLOORS[name]} (${best.mrr?.toFixed(DIGITS)}).`;
  });
}

const SIDES = { real: 'People', simulated: 'Simulator' } as const;

function inPercent({ value, interval }: PlaceRates['real']): Statistic {
  return {
    value: value === null ? null : 100 * value,
    interval: interval && [100 * interval[0], 100 * interval[1]],
    digits: 1,
    style: 'percent',
  };
}

function placeBlocks(key: string, id: string, places: readonly PlaceRates[]): Block[] {
  if (places.length === 0) return [];
  const isSet = places.some(({ option }) => option !== undefined);
  const title = isSet ? `How often each option of ${key} is taken` : `How often ${key} falls on each position`;
  const note = isSet
    ? 'Of the answered choices, with 95% intervals over users.'
    : `Of the answered slates that reach the position, up to ${places.length}, with 95% intervals over users.`;
  const points = places.flatMap(({ position, option = '', ...rates }) =>
    (['real', 'simulated'] as const).map((side) => ({
      position,
      option,
      series: SIDES[side],
      ...inPercent(rates[side]),
    })),
  );
  const [head, axis] = [{ id, title, caption: note }, { title: 'Taken (%)' }];
  return [
    {
      kind: 'table',
      title,
      columns: [isSet ? 'Option' : 'Position', 'Choices', ...Object.values(SIDES)],
      rows: places.map(({ position, option, n, real, simulated }) => [
        option ?? String(position),
        n,
        inPercent(real),
        inPercent(simulated),
      ]),
      note,
      detail: places.length > MOST_PRINTED,
    },
    isSet
      ? intervalChart({ ...head, axis, bars: true, points: points.map((point) => ({ ...point, label: point.option })) })
      : lineChart({
          ...head,
          x: { title: 'Position', ticks: places.map(({ position }) => position), format: 'd' },
          y: axis,
          points: points.map(({ position, value, interval, series }) => ({ x: position, y: value, interval, series })),
        }),
  ];
}

/** Each choice's ranking of the options beside the floors', and where its picks fall beside people's. */
export function choiceBlocks(scores: Scored): Block[] {
  return choicesIn(scores).flatMap(({ key, n, stated = 0, intervals, floors, places = [], ...own }, order): Block[] => {
    const rivals = Object.entries(floors);
    const rows: Cell[][] = [
      [
        'simulator',
        ...RANKS.map((name) => ({ value: own[name] ?? null, interval: intervals?.[name], digits: DIGITS })),
        '',
      ],
      ...rivals.map(([name, floor]): Cell[] => [
        name,
        ...RANKS.map((rank) => ({ value: floor[rank], digits: DIGITS })),
        { value: floor.difference, interval: floor.interval, digits: DIGITS, style: 'signed' },
      ]),
    ];
    const bare = stated < n ? ' Where it stated no chances, its picks rank first and the rest tie.' : '';
    const note = `How high each ranks what the user took, from 0 to 1.${bare}`;
    const points = RANKS.flatMap((name) => [
      { label: NAMES[name], value: own[name] ?? null, interval: intervals?.[name], series: 'Simulator' },
      ...rivals.map(([series, floor]) => ({ label: NAMES[name], value: floor[name], series })),
    ]);
    return [
      {
        kind: 'table',
        title: `Ranking the options of ${key}`,
        columns: ['By', ...Object.values(NAMES), 'Lead in MRR'],
        rows,
        note,
      },
      intervalChart({
        id: `choice-${order + 1}`,
        title: `Ranking the options of ${key}`,
        caption: note,
        axis: { title: 'Score', domain: [0, 1] },
        points,
      }),
      ...placeBlocks(key, `choice-${order + 1}-places`, places),
    ];
  });
}
