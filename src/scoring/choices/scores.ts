import { at } from '../../base/collections.js';
import type { List } from '../../base/lists.js';
import { isChoice } from '../../trace/questions/choice.js';
import type { AnswerSet } from '../answer-set.js';
import type { FloorAnswers } from '../floors.js';
import { type Graded, grade, type Row } from '../grade.js';
import { corrected, type Finding, type Interval } from '../inference.js';
import { contrast, withInterval } from '../measure.js';
import { rankMean } from '../metrics.js';
import { rounded, roundedInterval } from '../rounding.js';
import { othersRanking } from './others.js';
import { type PlaceRates, placeRates } from './places.js';

const RANKS = ['top1', 'mrr', 'ndcg'] as const;
type Figures = Record<(typeof RANKS)[number], number | null>;

/** A floor's figures on the same choices, and the simulator's MRR less its own. */
export interface ChoiceFloor extends Figures {
  difference: number | null;
  interval: Interval | null;
  outcome: Finding['outcome'];
}

/** From 0 to 1, over the choices in which the user took something. */
export interface ChoiceScores extends Figures {
  /** The top-1 of a guess. */
  chance: number | null;
  /** Summed over a choice's options, for every choice. */
  brier: number | null;
  /** How many answers came with chances. In the others, the picks rank first and the rest tie. */
  stated: number;
  intervals: Record<string, Interval | null>;
  /** `chance`, `popularity`, and where there is a timeline `repeat`. */
  floors: Record<string, ChoiceFloor>;
  places: PlaceRates[];
}

const DIGITS = 4;
/** By floor: the simple baseline that sets it. */
export const RANKING_BASELINES: Readonly<Record<string, string>> = { popularity: 'population', repeat: 'user-rate' };

const figuresOf = (rows: List<Row>): Figures =>
  Object.fromEntries(RANKS.map((name) => [name, rounded(rankMean(rows, name)?.value, DIGITS)])) as Figures;

export function choiceScores({ key, rows }: Graded, answerSet: AnswerSet, baselines: FloorAnswers): ChoiceScores {
  const questions = answerSet.questions.filter(isChoice).filter((question) => question.key === key);
  const question = at(questions, 0);
  const known: Partial<FloorAnswers> = { population: othersRanking(question, answerSet.cases), ...baselines };
  // With no pick, every option ties.
  const floors = [
    ['chance', new Map()] as const,
    ...Object.entries(RANKING_BASELINES).map(([name, baseline]) => [name, known[baseline]] as const),
  ];
  const rivals = floors.flatMap(([name, answers]) =>
    answers ? [{ name, rows: at(grade({ ...answerSet, questions }, answers), 0).rows }] : [],
  );
  const own = rankMean(rows, 'mrr');
  const contests = corrected(rivals.map((rival) => ({ ...rival, ...contrast(own, rankMean(rival.rows, 'mrr')) })));
  return {
    ...figuresOf(rows),
    chance: rounded(rankMean(rows, 'chance')?.value, DIGITS),
    brier: rounded(rankMean(rows, 'brier')?.value, DIGITS),
    stated: rows.filter(({ id }) => answerSet.predictions.get(id)?.chances?.[key]).length,
    intervals: Object.fromEntries(
      RANKS.map((name) => [name, roundedInterval(withInterval(rankMean(rows, name)).interval, DIGITS)]),
    ),
    floors: Object.fromEntries(
      contests.map(({ name, rows: theirs, value, interval, outcome }) => [
        name,
        {
          ...figuresOf(theirs),
          difference: rounded(value, DIGITS),
          interval: roundedInterval(interval, DIGITS),
          outcome,
        },
      ]),
    ),
    places: placeRates(question, answerSet),
  };
}
