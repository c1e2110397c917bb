import type { Tally } from '../../trace/crowd.js';
import { fromScale, toScale } from '../../trace/scale.js';
import { isAmount, type Question } from '../../trace/taxonomy.js';
import type { Compared, Rate, Seen } from '../figures.js';
import { createLearner, type Learner } from './learner.js';
import { addTo, pooled } from './term-tallies.js';

/** The weight that an event keeps with each later one. */
const FADE = { recent: 0.95, latest: 0.67 };
/** In events' worth: how much an item's record must rest on before it counts in full toward what is usual. */
const ITEM_DOUBT = 4;

/** A scene's rows in its scenario's term tallies. */
export interface Rows {
  similar: number[][];
  sized: number[][];
  hour: number[][];
}

/** What one user has done on one question. */
export interface QuestionRecord {
  readonly question: Question;
  readonly learner: Learner;
  readonly lifetime: Tally;
  add(outcome: number, rows: Rows, item: Tally | undefined): void;
  /** `item` and `crowd` are other users' tallies. */
  rate(rows: Rows, item?: Tally, crowd?: Tally): Rate;
}

/** `place` is the question's own in the rows. */
export function createQuestionRecord(question: Question, place: number): QuestionRecord {
  const [lifetime, recent, latest, items] = [noSums(), noSums(), noSums(), noSums()];
  const seen = ({ count, sum }: Tally): Seen => ({ count, mean: count ? fromScale(question, sum / count) : 0 });
  const compared = (rows: readonly number[][]): Compared | undefined => {
    const found = pooled(rows, place);
    return found && isAmount(question)
      ? { count: found.count, mean: fromScale(question, found.mean), usual: fromScale(question, found.usual) }
      : found;
  };

  function itemRecord(item: Tally, crowd: Tally | undefined): Compared | undefined {
    const others = crowd?.count ? { count: 1, sum: crowd.sum / crowd.count } : { count: 0, sum: 0 };
    const weight = items.count + others.count;
    return weight > 0
      ? { count: item.count, mean: item.sum / item.count, usual: (items.sum + others.sum) / weight }
      : undefined;
  }

  return {
    question,
    learner: createLearner(question),
    lifetime,
    add(outcome, rows, item) {
      const value = toScale(question, outcome);
      fadeIn(lifetime, 1, value);
      fadeIn(recent, FADE.recent, value);
      fadeIn(latest, FADE.latest, value);
      const usual = (lifetime.sum / lifetime.count + recent.sum / recent.count) / 2;
      addTo(rows.similar, place, value, usual);
      addTo(rows.sized, place, value, usual);
      addTo(rows.hour, place, value, usual);
      if (!item?.count) return;
      items.count += item.count / (item.count + ITEM_DOUBT);
      items.sum += item.sum / (item.count + ITEM_DOUBT);
    },
    rate: (rows, item, crowd) => ({
      kind: 'rate',
      question: question.key,
      lifetime: seen(lifetime),
      recent: seen(recent),
      latest: seen(latest),
      similar: compared(rows.similar),
      sized: compared(rows.sized),
      hour: compared(rows.hour),
      crowd: crowd?.count ? { count: crowd.count, mean: crowd.sum / crowd.count } : undefined,
      item: item?.count ? itemRecord(item, crowd) : undefined,
    }),
  };
}

interface Sums {
  count: number;
  sum: number;
}

function noSums(): Sums {
  return { count: 0, sum: 0 };
}

function fadeIn(sums: Sums, fade: number, value: number): void {
  sums.count = sums.count * fade + 1;
  sums.sum = sums.sum * fade + value;
}
