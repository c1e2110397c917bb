import { createHash } from 'node:crypto';
import { closeSync, openSync, readSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { at } from '../base/collections.js';
import { fileError, stagingPath } from '../base/files.js';
import type { Database } from './database.js';

/** Sums for each key, up to any time. */
export interface RunningTotals {
  /** The sum of each amount over a key's rows whose `ended` is at most `time`. Undefined where there is no such row. */
  upTo(key: Key, time: number): Float64Array | undefined;
  close(): void;
}

/** 96 bits of a text's hash, so that every row has the same width. */
export type Key = readonly [number, number];

export function keyOf(text: string): Key {
  const digest = createHash('md5').update(text).digest();
  return [digest.readUIntBE(0, 6), digest.readUIntBE(6, 6)];
}

/** A row is its key, its time, then its totals. */
const HEAD = 3;
const PAGE_ROWS = 128;
/** Pages past this many bytes go to a file, so that memory does not grow with the dataset. */
const MEMORY_BYTES = 32 * 2 ** 20;

function pageStore(
  pageLength: number,
  memoryBytes: number,
): { add(page: Float64Array): void; get(index: number): Float64Array; close(): void } {
  const pageBytes = pageLength * Float64Array.BYTES_PER_ELEMENT;
  const held: Float64Array[] = [];
  const path = stagingPath(join(tmpdir(), 'omni-crowd'));
  const buffer = new Float64Array(pageLength);
  let file: number | undefined;
  return {
    add(page) {
      if (held.length * pageBytes < memoryBytes) return void held.push(page.slice());
      try {
        if (file === undefined) {
          file = openSync(path, 'wx+', 0o600);
          // An open file outlives its name, so nothing is left behind however the process ends.
          rmSync(path);
        }
        writeFileSync(file, page);
      } catch (error) {
        throw fileError(error, path);
      }
    },
    get(index) {
      if (index < held.length || file === undefined) return at(held, index);
      readSync(file, buffer, 0, pageBytes, (index - held.length) * pageBytes);
      return buffer;
    },
    close() {
      if (file !== undefined) closeSync(file);
      file = undefined;
    },
  };
}

/** The last of some sorted rows that is not after a key and a time, or -1. */
function lastUpTo(rows: ArrayLike<number>, width: number, count: number, key: Key, time: number): number {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >>> 1;
    const start = middle * width;
    const order = at(rows, start) - key[0] || at(rows, start + 1) - key[1] || at(rows, start + 2) - time;
    if (order <= 0) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** `rows` is SQL with the columns `key` and `ended`. `amounts` are expressions on it that give whole numbers or NULL. */
export async function runningTotals(
  db: Database,
  rows: string,
  amounts: readonly string[],
  memoryBytes = MEMORY_BYTES,
): Promise<RunningTotals> {
  const width = HEAD + amounts.length;
  const pages = pageStore(PAGE_ROWS * width, memoryBytes);
  const firstRows: number[] = [];
  const page = new Float64Array(PAGE_ROWS * width);
  const totals = new Float64Array(width).fill(-1);
  let count = 0;
  const keyPart = (start: number): string => `('0x' || substr(md5(key), ${start}, 12))::BIGINT::DOUBLE`;
  const sums = amounts.map((amount, index) => `, coalesce(sum(${amount}), 0)::DOUBLE AS amount_${index}`).join('');
  const sql = `SELECT ${keyPart(1)} AS a, ${keyPart(13)} AS b, ended::DOUBLE${sums} FROM (${rows}) GROUP BY key, ended ORDER BY 1, 2, 3`;
  for await (const batch of db.batches<Record<string, number>>(sql)) {
    for (const record of batch) {
      const row = Object.values(record);
      if (row[0] !== totals[0] || row[1] !== totals[1]) totals.fill(0);
      for (let i = 0; i < width; i++) totals[i] = at(row, i) + (i < HEAD ? 0 : at(totals, i));
      if (count % PAGE_ROWS === 0) firstRows.push(...row.slice(0, HEAD));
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
