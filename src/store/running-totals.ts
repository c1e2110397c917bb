import { hash } from 'node:crypto';
import type { DuckDBDoubleVector } from '@duckdb/node-api';
import { at } from '../base/collections.js';
import type { Database } from './database.js';
import { pageStore } from './pages.js';

/** Sums for each key, up to any time. */
export interface RunningTotals {
  /** The sum of each amount over a key's rows whose `ended` is at most `time`. Undefined where there is no such row. */
  upTo(key: Key, time: number): Float64Array | undefined;
  close(): void;
}

/** 96 bits of a text's hash, so that every row has the same width. */
type Key = readonly [number, number];

export function keyOf(text: string): Key {
  const digest = hash('md5', text);
  return [Number.parseInt(digest.slice(0, 12), 16), Number.parseInt(digest.slice(12, 24), 16)];
}

/** A row is its key, its time, then its totals. */
const HEAD = 3;
const PAGE_ROWS = 128;

/** The last of some sorted rows that is not after a key and a time, or -1. */
function lastUpTo(rows: ArrayLike<number>, width: number, count: number, key: Key, time: number): number {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >>> 1;
    const start = middle * width;
    const order =
      (rows[start] as number) - key[0] || (rows[start + 1] as number) - key[1] || (rows[start + 2] as number) - time;
    if (order <= 0) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** `rows` is SQL with the columns `key` and `ended`. `amounts` are aggregates of it that give whole numbers. */
export async function runningTotals(
  db: Database,
  rows: string,
  amounts: readonly string[],
  memoryBytes?: number,
): Promise<RunningTotals> {
  const width = HEAD + amounts.length;
  const pages = pageStore(PAGE_ROWS * width, memoryBytes);
  const firstRows: number[] = [];
  const page = new Float64Array(PAGE_ROWS * width);
  const totals = new Float64Array(width).fill(-1);
  let count = 0;
  const keyPart = (start: number): string => `('0x' || substr(md5(key), ${start}, 12))::BIGINT::DOUBLE`;
  const sums = amounts.map((amount) => `, coalesce(${amount}, 0)::DOUBLE`).join('');
  const sql = `SELECT ${keyPart(1)}, ${keyPart(13)}, ended::DOUBLE${sums} FROM (${rows}) GROUP BY key, ended ORDER BY 1, 2, 3`;
  for await (const chunk of db.chunks(sql)) {
    const columns = Array.from({ length: width }, (_, index) => chunk.getColumnVector(index) as DuckDBDoubleVector);
    const cell = (row: number, column: number): number => at(columns, column).getItem(row) ?? 0;
    for (let row = 0, { rowCount } = chunk; row < rowCount; row++) {
      if (cell(row, 0) !== totals[0] || cell(row, 1) !== totals[1]) totals.fill(0);
      for (let i = 0; i < width; i++) totals[i] = cell(row, i) + (i < HEAD ? 0 : at(totals, i));
      if (count % PAGE_ROWS === 0) firstRows.push(...totals.subarray(0, HEAD));
      page.set(totals, (count % PAGE_ROWS) * width);
      if (++count % PAGE_ROWS === 0) pages.add(page);
    }
  }
  if (count % PAGE_ROWS) pages.add(page);
  return {
    upTo(key, time) {
      const index = lastUpTo(firstRows, HEAD, firstRows.length / HEAD, key, time);
      if (index < 0) return undefined;
      const found = pages.get(index);
      const start = width * lastUpTo(found, width, Math.min(PAGE_ROWS, count - index * PAGE_ROWS), key, time);
      return found[start] === key[0] && found[start + 1] === key[1]
        ? found.slice(start + HEAD, start + width)
        : undefined;
    },
    close: pages.close,
  };
}
