import type { Compared } from '../figures.js';

/** The weight that a term's older events keep each time it comes again, so that tastes can change. */
const FADE = 0.98;
const FIELDS = 3;

/** For each term and each of some outcomes: how many events had the term, their sum, and the sum that was usual then. */
export class TermTallies {
  private readonly rows = new Map<string, number[]>();
  private readonly empty: number[] = [];

  constructor(outcomes: number) {
    // Rows that hold doubles from the start are never converted.
    for (let place = 0; place < outcomes * FIELDS; place++) this.empty.push(0.5);
    this.empty.fill(0);
  }

  /** The rows of those terms that have been seen. With `create`, of them all. */
  rowsOf(terms: readonly string[], create: boolean): number[][] {
    const found: number[][] = [];
    for (const term of terms) {
      let row = this.rows.get(term);
      if (!row && create) {
        row = this.empty.slice();
        this.rows.set(term, row);
      }
      if (row) found.push(row);
    }
    return found;
  }
}

export function addTo(rows: readonly number[][], outcome: number, value: number, usual: number): void {
  const place = outcome * FIELDS;
  for (const row of rows) {
    row[place] = (row[place] as number) * FADE + 1;
    row[place + 1] = (row[place + 1] as number) * FADE + value;
    row[place + 2] = (row[place + 2] as number) * FADE + usual;
  }
}

/**
 * Pools some terms' events. A common term has many events and tells little, so each counts by the root of its number;
 * and terms share their events, so their numbers do not simply add.
 */
export function pooled(rows: readonly number[][], outcome: number): Compared | undefined {
  const place = outcome * FIELDS;
  let weight = 0;
  let sum = 0;
  let usual = 0;
  let events = 0;
  let terms = 0;
  for (const row of rows) {
    const count = row[place] as number;
    if (count === 0) continue;
    const share = 1 / Math.sqrt(count);
    weight += share * count;
    sum += share * (row[place + 1] as number);
    usual += share * (row[place + 2] as number);
    events += count;
    terms += 1;
  }
  return terms === 0 ? undefined : { count: events / Math.sqrt(terms), mean: sum / weight, usual: usual / weight };
}
