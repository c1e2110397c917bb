import { randomUUID } from 'node:crypto';
import { createWriteStream, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { fileError } from '../../base/files.js';
import { openDatabase } from '../database.js';
import { filePattern, literal, readParquet } from '../sql.js';
import { MAX_ROW_LENGTH, type Workspace } from './table.js';

// A character is at most three bytes, and a chunk may end a row that is already near the limit.
const MAX_LINE_BYTES = 4 * MAX_ROW_LENGTH;

const HELD_ROWS = 8192;

const PARQUET =
  'FORMAT parquet, COMPRESSION snappy, ROW_GROUP_SIZE 16384, DICTIONARY_SIZE_LIMIT 256, WRITE_BLOOM_FILTER false';

/** For reading a table with no dataset in the making. */
export async function withWorkspace<T>(work: (space: Workspace) => Promise<T>, signal?: AbortSignal): Promise<T> {
  const db = await openDatabase({ signal });
  const scratch = mkdtempSync(join(tmpdir(), 'omni-table-'));
  try {
    return await work({ db, scratch });
  } finally {
    db.close();
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Keeps delimited rows that start with their line number, and gives them back for a FROM clause. */
export async function numberedRows(
  { scratch }: Workspace,
  rows: AsyncIterable<string>,
  names: readonly string[],
  dialect: string,
): Promise<string> {
  const file = join(scratch, `${randomUUID()}.csv`);
  await pipeline(rows, createWriteStream(file)).catch((error: unknown) => {
    throw fileError(error, file);
  });
  const columns = [`line: 'BIGINT'`, ...names.map((name) => `${name}: 'VARCHAR'`)].join(', ');
  return `read_csv(${filePattern(file)}, columns = {${columns}}, ${dialect}, header = false, auto_detect = false,
    new_line = '\\n', hive_partitioning = false, max_line_size = ${MAX_LINE_BYTES}, buffer_size = ${MAX_LINE_BYTES + 1024})`;
}

/** Runs a query once, and gives its rows back for a FROM clause. They wait on disk, not in memory. */
export async function kept({ db, scratch }: Workspace, query: string): Promise<string> {
  const file = join(scratch, `${randomUUID()}.parquet`);
  await db.run(`COPY (${query}) TO ${literal(file)} (${PARQUET})`);
  return readParquet(file);
}

/** The same in several pieces, by the column `piece`, so that each can be read without the others. */
export async function keptInPieces(
  { db, scratch }: Workspace,
  query: string,
): Promise<{ all: string; pieces: string[] }> {
  const folder = join(scratch, randomUUID());
  // The threshold counts the rows of each piece. At its default, ten million rows are all held, and so spill to disk.
  await db.run(`SET partitioned_write_flush_threshold = ${HELD_ROWS};
    COPY (${query}) TO ${literal(folder)} (${PARQUET}, PARTITION_BY (piece))`);
  const pieces = readdirSync(folder)
    .sort()
    .map((piece) => readdirSync(join(folder, piece)).map((file) => join(folder, piece, file)));
  return { all: readParquet(...pieces.flat()), pieces: pieces.map((files) => readParquet(...files)) };
}
