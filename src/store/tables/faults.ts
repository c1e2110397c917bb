import { sumBy } from '../../base/collections.js';
import { InputError } from '../../base/errors.js';
import { counted } from '../../base/strings.js';
import type { Database } from '../database.js';
import { quoted, type Table } from './table.js';

export interface SkippedRow {
  /** Such as `log.csv, line 7`. */
  place: string;
  reason: string;
  /** The cell at fault. */
  value?: string;
}

/** The rows that an import leaves out. */
export interface Skipped {
  /** Whether a bad row may be left out. If not, it stops the import. */
  readonly allowed: boolean;
  readonly counts: Record<string, number>;
  readonly rows: SkippedRow[];
}

const MAX_LISTED_ROWS = 10_000;

/**
 * Refuses the first faulty row of a table, or notes them all. `culprit` is SQL for the cell at fault, `fixes` says
 * what to do about a reason, and a reason in `expected` never stops an import.
 */
export async function checkRows(
  db: Database,
  table: Pick<Table, 'from' | 'placeOf'>,
  skipped: Skipped,
  {
    culprit = 'NULL',
    fixes = {},
    expected,
  }: { culprit?: string; fixes?: Readonly<Record<string, string>>; expected?: string } = {},
): Promise<void> {
  const faulty = `FROM ${table.from} WHERE fault IS NOT NULL`;
  const reasons = await db.query<{ reason: string; rows: number; line: number; value: string | null }>(
    `SELECT fault AS reason, count(*) AS rows, min(line) AS line, arg_min_null(${culprit}::VARCHAR, line) AS value ${faulty} GROUP BY 1 ORDER BY 3`,
  );
  const bad = reasons.filter(({ reason }) => reason !== expected);
  const [first] = bad;
  if (first && !skipped.allowed) {
    const count = sumBy(bad, ({ rows }) => rows);
    const value = first.value === null ? '' : ` (${quoted(first.value)})`;
    throw new InputError(
      `${table.placeOf(first.line)} has ${first.reason}${value}. ${fixes[first.reason] ?? 'Mend it'}, or leave out ${counted(count, 'bad row')} with --skip-bad.`,
    );
  }
  if (reasons.length === 0) return;
  for (const { reason, rows } of reasons) skipped.counts[reason] = (skipped.counts[reason] ?? 0) + rows;
  const rows = await db.query<{ line: number; reason: string; value: string | null }>(
    `SELECT line, fault AS reason, ${culprit} AS value ${faulty} ORDER BY line LIMIT ${MAX_LISTED_ROWS - skipped.rows.length}`,
  );
  for (const { line, reason, value } of rows) {
    skipped.rows.push({ place: table.placeOf(line), reason, ...(value === null ? {} : { value }) });
  }
}
