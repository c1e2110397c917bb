// Marks where each session ends, as the yes-or-no outcome `leaves`.
import { at, sumBy } from '../../base/collections.js';
import { InputError } from '../../base/errors.js';
import { counted } from '../../base/strings.js';
import { hasSessions, LEAVES } from '../../trace/sessions.js';
import type { Taxonomy } from '../../trace/taxonomy.js';
import { idSql, unknownSql } from './cells.js';
import { kept } from './scratch.js';
import { type Column, quoted, requireColumn, type Table, type Workspace } from './table.js';

export interface SessionUse {
  column: Column | undefined;
  /** A longer pause, in milliseconds, ends a session. */
  gap: number | undefined;
  /** The table has its own `leaves`, as the log of a rollout has. */
  isGiven: boolean;
  /** Its rows are the options of slates, which share their times. */
  hasSlates: boolean;
}

const UNITS_MS = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const GAP = /^(\d+(?:\.\d+)?) ?(s|sec|seconds?|m|mins?|minutes?|h|hours?|d|days?)$/i;
/** Under a column of ids, a session may still be open if this share of all pauses are longer than the rest of the log. */
const LONG_PAUSES = 0.05;
/** So few open sessions cannot bias a rate, and their earlier rows keep their noes. */
const FEW_OPEN = 5;
/** As the dataset orders a user's events. */
const ORDER = `ORDER BY time, time_precision <> 'day', line`;

/** Such as `30m`, in milliseconds. NaN for anything else. */
export function gapMs(text: string): number {
  const [, count, unit = ''] = GAP.exec(text) ?? [];
  return Number(count) * UNITS_MS[unit.charAt(0).toLowerCase() as keyof typeof UNITS_MS];
}

export function sessionUse(
  table: Table,
  { session, sessionGap, slate }: { session?: string; sessionGap?: string; slate?: string },
  outcomes: readonly { name: string; kind: string }[],
): SessionUse | undefined {
  if (session === undefined && sessionGap === undefined) return undefined;
  const given = outcomes.find(({ name }) => name === LEAVES);
  if (given && given.kind !== 'flag')
    throw new InputError(`${table.name}: sessions add the outcome "${LEAVES}". Rename yours with --sql.`);
  return {
    column: session === undefined ? undefined : requireColumn(table, session, '--session'),
    gap: sessionGap === undefined ? undefined : gapMs(sessionGap),
    isGiven: given !== undefined,
    hasSlates: slate !== undefined,
  };
}

export const sessionIdSql = ({ sql }: Column): string => `CASE WHEN NOT ${unknownSql(sql)} THEN ${idSql(sql)} END`;

/** Visitors who are not signed in would otherwise be one user named `NA`, or none. */
export function userIdSql(user: Column, session: Column | undefined): string {
  if (!session || session === user) return idSql(user.sql);
  return `CASE WHEN ${unknownSql(user.sql)} OR ${idSql(user.sql)} IS NULL THEN 'session ' || ${sessionIdSql(session)}
    ELSE ${idSql(user.sql)} END`;
}

/** Adds `ends`: every session that the user has begun is over. `pause` is the time to their next row. */
function endsSql(rows: string, { column, gap }: SessionUse): string {
  const mine = `PARTITION BY user_id ${ORDER}`;
  const isBreak = gap === undefined ? 'false' : `coalesce(pause > ${gap}, false)`;
  const paused = `SELECT *, row_number() OVER (${mine}) AS place, lead(epoch_ms(time)) OVER (${mine}) - epoch_ms(time) AS pause FROM ${rows}`;
  if (!column) return `SELECT *, ${isBreak} OR pause IS NULL AS ends, false AS overlaps_another FROM (${paused})`;
  const sofar = 'PARTITION BY user_id ORDER BY place ROWS UNBOUNDED PRECEDING';
  return `SELECT * EXCLUDE (stretch, last), max(last) OVER (${sofar}) = place AS ends,
      last = place AND max(last) OVER (${sofar}) > place AS overlaps_another
    FROM (SELECT *, max(place) OVER (PARTITION BY user_id, stretch, session) AS last
      FROM (SELECT *, sum(${isBreak}::INTEGER) OVER (${sofar}) - ${isBreak}::INTEGER AS stretch FROM (${paused})))`;
}

interface Rows {
  rows: string;
  pieces: string[];
}

const joined = (pieces: readonly string[]): string => `(${pieces.map((piece) => `FROM ${piece}`).join(' UNION ALL ')})`;

/** The rows with the column `leaves`. It is NULL where the log ends too soon to tell. */
export async function withLeaves(
  read: Rows,
  use: SessionUse | undefined,
  space: Workspace,
  notice: (message: string) => void,
): Promise<Rows> {
  if (!use || use.isGiven) return read;
  const marked: string[] = [];
  for (const piece of read.pieces) marked.push(await kept(space, endsSql(piece, use)));
  type Facts = Record<'end' | 'pause' | 'steps' | 'ties' | 'joined' | 'nameless', number>;
  const facts = at(
    await space.db.query<Facts>(`
      SELECT coalesce(max(epoch_ms(time)), 0) AS end, coalesce(quantile_disc(pause, ${1 - LONG_PAUSES}) FILTER (NOT ends), 0) AS pause,
        count(*) FILTER (NOT ends) AS steps, count(*) FILTER (NOT ends AND pause = 0) AS ties,
        count(*) FILTER (overlaps_another) AS joined,
        ${use.column ? `count(*) FILTER (place = 1 AND user_id = 'session ' || session)` : 0} AS nameless
      FROM ${joined(marked)}`),
    0,
  );
  const isLate = `epoch_ms(time) > ${facts.end - Math.min(use.gap ?? Infinity, use.column ? facts.pause : Infinity)}`;
  const open = sumBy(
    await space.db.query<{ open: number }>(
      `SELECT count(*) AS open FROM ${joined(marked)} WHERE pause IS NULL AND ${isLate}`,
    ),
    (row) => row.open,
  );
  // Late in the log a stay can be seen and a leaving cannot, so keeping the stays would make people look patient.
  const isUnknown = open > FEW_OPEN ? isLate : `${isLate} AND pause IS NULL`;
  const pieces = marked.map(
    (piece) =>
      `(SELECT * EXCLUDE (place, pause, ends, overlaps_another), CASE WHEN NOT (${isUnknown}) THEN ends END AS ${LEAVES} FROM ${piece})`,
  );

  const name = quoted(use.column?.name ?? '');
  if (facts.nameless > 0)
    notice(`${counted(facts.nameless, 'session')} had no user, so each is kept as a user of its own.`);
  if (facts.joined > 0)
    notice(
      `${counted(facts.joined, 'session')} ended while the same user had another open, and each is joined to that one. If the ids in ${name} are used again, add --session-gap.`,
    );
  if (open > 0)
    notice(
      `${counted(open, 'session')} may have gone on after the log ends, so "${LEAVES}" is unknown at its very end.`,
    );
  if (facts.steps === 0) notice(`Every session has one event. Check ${use.column ? '--session' : '--session-gap'}.`);
  else if (!use.hasSlates && facts.ties > facts.steps / 2)
    notice(
      "Most events of a session share one time, so they are taken in the file's order, and omni eval puts none in another's past. If the log has finer times, join them with --sql.",
    );
  return { rows: joined(pieces), pieces };
}

const TRUTH = { first: LEAVES, flag: 'value' };

/** What replaces the inferred wording and rules of the question. */
export const LEAVING_QUESTION = {
  text: { en: 'Will the user end this session right after this?', zh: '用户会在这之后立即结束本次会话吗？' },
  label: { en: 'left the session', zh: '结束了会话' },
  truth: TRUTH,
  polarity: 'neutral',
  component: 'sessions',
};

export const LEAVING_TAG = { [LEAVES]: TRUTH };

/** Refuses a user's taxonomy that would lose the sessions. */
export function checkLeaving(path: string, taxonomy: Taxonomy): void {
  if (hasSessions(taxonomy)) return;
  throw new InputError(
    `${path}: sessions need the question and the tag "${LEAVES}" in each scenario. To see them, import once with --write-taxonomy and no --taxonomy.`,
  );
}
