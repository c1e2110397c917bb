import type { Tally } from '../../trace/crowd.js';
import type { Scale } from '../../trace/scale.js';
import type { Compared, Rate, Seen, Topic } from '../figures.js';
import { Learner } from './learner.js';
import { signalsOf } from './signals.js';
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
export class QuestionRecord {
  readonly learner: Learner;
  private readonly lifetime = noSums();
  private readonly recent = noSums();
  private readonly latest = noSums();
  private readonly items = noSums();

  /** `place` is the question's own in the rows. */
  constructor(
    readonly scale: Scale,
    private readonly place: number,
  ) {
    this.learner = new Learner(scale);
  }

  /** With a `topic`, the event is first forecast and learnt from. `item` is other users' tally. */
  add(outcome: number, rows: Rows, item: Tally | undefined, topic: Topic | undefined): void {
    const { scale, place, lifetime, recent, items } = this;
    const value = scale.to(outcome);
    if (topic && lifetime.count > 1) this.learner.learn(signalsOf(scale, this.rate(rows, item), topic), value);
    fadeIn(lifetime, 1, value);
    fadeIn(recent, FADE.recent, value);
    fadeIn(this.latest, FADE.latest, value);
    const usual = (lifetime.sum / lifetime.count + recent.sum / recent.count) / 2;
    addTo(rows.similar, place, value, usual);
    addTo(rows.sized, place, value, usual);
    addTo(rows.hour, place, value, usual);
    if (!item?.count) return;
    items.count += item.count / (item.count + ITEM_DOUBT);
    items.sum += item.sum / (item.count + ITEM_DOUBT);
  }

  rate(rows: Rows, item?: Tally, crowd?: Tally): Rate {
    return {
      kind: 'rate',
      question: this.scale.key,
      lifetime: this.seen(this.lifetime),
      recent: this.seen(this.recent),
      latest: this.seen(this.latest),
      similar: this.compared(rows.similar),
      sized: this.compared(rows.sized),
      hour: this.compared(rows.hour),
      crowd: crowd?.count ? { count: crowd.count, mean: crowd.sum / crowd.count } : undefined,
      item: item?.count ? this.itemRecord(item, crowd) : undefined,
    };
  }

  private seen({ count, sum }: Sums): Seen {
    return { count, mean: count ? this.scale.from(sum / count) : 0 };
  }

  private compared(rows: readonly number[][]): Compared | undefined {
    const { scale } = this;
    const found = pooled(rows, this.place);
    return found && scale.isSkewed
      ? { count: found.count, mean: scale.from(found.mean), usual: scale.from(found.usual) }
      : found;
  }

  private itemRecord(item: Tally, crowd: Tally | undefined): Compared | undefined {
    const others = crowd?.count ? { count: 1, sum: crowd.sum / crowd.count } : noSums();
    const weight = this.items.count + others.count;
    return weight > 0
      ? { count: item.count, mean: item.sum / item.count, usual: (this.items.sum + others.sum) / weight }
      : undefined;
  }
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
