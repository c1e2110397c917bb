import type { ChoiceFloor } from '../../src/scoring/choices/scores.js';
import type { AnswerScores } from '../../src/scoring/scores.js';
import { intervalChart } from '../charts.js';
import { formatFigure } from '../format.js';
import type { Block, Cell } from '../report.js';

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

/** Each choice's ranking of the options, beside the floors'. */
export function choiceBlocks(scores: Scored): Block[] {
  return choicesIn(scores).flatMap(({ key, n, stated = 0, intervals, floors, ...own }, order): Block[] => {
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
    ];
  });
}
