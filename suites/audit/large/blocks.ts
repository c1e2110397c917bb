// A large table in a journal: its outline is the plan, and its cells are records of many rows each.

import { z } from 'zod';
import { InputError } from '../../../src/base/errors.js';
import type { Log } from '../../../src/models/types.js';
import type { Shapes } from '../../../src/runs/journal.js';
import { Question } from '../../../src/trace/taxonomy.js';
import { arraysIn, emptyCells, type LargeTable, type Outline } from './columns.js';

export const BLOCK = 'block';
const BLOCK_ROWS = 8192;

/** The question's place, and a list for each of its arrays. A null is an answer that was not given. */
type Block = Record<string, (number | null)[] | undefined>;

export const blockShapes: Shapes = () => ({
  plan: z.object({
    users: z.array(z.string()),
    items: z.array(z.string()),
    arms: z.array(z.string()),
    occasions: z.int(),
    asked: z.array(z.object({ question: Question, rows: z.int().positive(), isChance: z.boolean() })),
  }),
});

/** Several times as fast as spreading. */
function listOf(values: ArrayLike<number>): number[] {
  const list = new Array<number>(values.length);
  for (let row = 0; row < list.length; row++) list[row] = values[row] as number;
  return list;
}

export function writeBlocks(journal: Log, { cells }: LargeTable): void {
  for (const [question, own] of cells.entries()) {
    for (let start = 0; start < own.user.length; start += BLOCK_ROWS) {
      const key = `${question}:${start}`;
      if (journal.has(BLOCK, key)) continue;
      const lists = arraysIn(own).map(([name, values]) => [name, listOf(values.subarray(start, start + BLOCK_ROWS))]);
      journal.put(BLOCK, key, { question, ...Object.fromEntries(lists) });
    }
  }
}

export function readBlocks(
  journal: Log,
  outline: Outline,
  { folder, command }: Record<'folder' | 'command', string>,
): LargeTable {
  const cells = outline.asked.map((asked, question) => {
    const own = emptyCells(asked, outline);
    for (let start = 0; start < asked.rows; start += BLOCK_ROWS) {
      const block = journal.get<Block>(BLOCK, `${question}:${start}`);
      for (const [name, values] of arraysIn(own)) {
        const list = block?.[name];
        if (list?.length !== Math.min(BLOCK_ROWS, asked.rows - start))
          throw new InputError(`${folder} does not hold all of its answers. Run its command again: ${command}`);
        for (let row = 0; row < list.length; row++) values[start + row] = list[row] ?? Number.NaN;
      }
    }
    return own;
  });
  return { ...outline, cells };
}
