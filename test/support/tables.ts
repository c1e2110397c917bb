import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { importData } from '../../api/data/import.js';
import { scratch } from './omni.js';

export function writeScratch(name: string, text: string): string {
  const file = join(scratch(), name);
  writeFileSync(file, text);
  return file;
}

/** Imports rows that have `user`, `time` (Unix seconds) and `clicked`, and gives the dataset's folder. */
export async function importRows(rows: Record<string, unknown>[], options: object = {}): Promise<string> {
  const columns = Object.keys(rows[0]!);
  const lines = [columns, ...rows.map((row) => columns.map((column) => row[column]))].map((cells) => cells.join(','));
  const out = join(scratch(), 'log');
  await importData(writeScratch('log.csv', lines.join('\n')), {
    out,
    user: 'user',
    time: 'time',
    flags: ['clicked'],
    ...options,
  });
  return out;
}

export const START = 1_700_000_000;

/** One row for each user and step, a step being an hour. */
export function grid(
  users: number,
  steps: number,
  row: (user: number, step: number) => object,
): Record<string, unknown>[] {
  return Array.from({ length: users * steps }, (_, place) => {
    const [user, step] = [Math.floor(place / steps), place % steps];
    return { user: `u${user}`, time: START + 3601 * step, ...row(user, step) };
  });
}
