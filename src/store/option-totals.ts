// How often each option of a choice was taken, by everyone but one user, up to any time.
import { at, remembered } from '../base/collections.js';
import type { OptionTallies } from '../trace/crowd.js';
import { type Event, endOf } from '../trace/event.js';
import { type Choice, choice } from '../trace/questions/choice.js';
import { idsOf, picksIn } from '../trace/questions/options.js';
import type { Database } from './database.js';
import { keyOf, type RunningTotals, runningTotals } from './running-totals.js';
import { literal, literals, pointer } from './sql.js';

/** Shares are kept as whole numbers, so that a user's own can be taken out with no trace. */
const UNIT = 1e6;
/** No option has this id, so its row counts the choices themselves. */
const EVERY_CHOICE = '';

function idsSql({ options, slate = '' }: Choice): string {
  if (options) return literals(options);
  const list = `coalesce(json_extract(context, ${literal(pointer(slate))})::VARCHAR, '[]')`;
  return `CASE WHEN starts_with(${list}, '[{') THEN json_extract_string(${list}, '$[*].id') ELSE json_extract_string(${list}, '$[*]') END`;
}

/** An id, or a JSON list of them. */
function answerSql({ truth, options = [] }: Choice): string {
  if ('flags' in truth) {
    const outcomes = `[${truth.flags.map((flag) => `outcomes[${literal(flag)}] = 1`)}]`;
    return `CASE WHEN list_count(${outcomes}) = ${options.length} THEN to_json(list_where(${literals(options)}, list_transform(${outcomes}, lambda x: x IS TRUE)))::VARCHAR END`;
  }
  const first = `(actions::JSON[])[list_position(json_extract_string(actions, '$[*].type'), ${literal(truth.action)})]`;
  return `json_extract_string(${first}, ${literal(pointer(truth.field))})`;
}

/**
 * A past that came with no times is dated the day before the user's first row, but may be of that row's own day. It is
 * surely earlier only for that user, so nobody else's popularity counts it.
 */
const mayHoldUndated = ({ slate, order }: Choice): boolean => slate !== undefined && order !== 'sampled';

/** `events` is SQL for the question's events, with `ended`. A row is: taken, taken when offered, and the share due by chance. */
export function optionTotals(db: Database, question: Choice, events: string): Promise<RunningTotals> {
  const choices = `
    SELECT ended, ids, list_distinct(CASE WHEN starts_with(answer, '[') AND json_valid(answer)
      THEN json_extract_string(answer, '$[*]') ELSE [answer] END) AS picks
    FROM (SELECT ended, time_precision, ${idsSql(question)} AS ids, ${answerSql(question)} AS answer FROM (${events}))
    WHERE answer IS NOT NULL AND NOT (${mayHoldUndated(question)} AND time_precision = 'day' AND len(ids) = 0)`;
  const rows = `
    SELECT ended, key, CASE WHEN key = ${literal(EVERY_CHOICE)} THEN 1 ELSE list_contains(picks, key)::INTEGER END AS taken,
      CASE WHEN size = 0 THEN 0 WHEN key = ${literal(EVERY_CHOICE)} THEN len(picks) ELSE taken END AS won,
      CASE WHEN size = 0 OR key = ${literal(EVERY_CHOICE)} THEN 0 ELSE ${UNIT} * len(picks) // size END AS due
    FROM (SELECT ended, picks, len(ids) AS size,
      unnest(CASE WHEN len(ids) = 0 THEN picks ELSE list_append(ids, ${literal(EVERY_CHOICE)}) END) AS key FROM (${choices}))`;
  return runningTotals(db, rows, ['sum(taken)', 'sum(won)', 'sum(due)']);
}

type OwnRow = readonly [ended: number, taken: number, won: number, due: number];

function ownRows(question: Choice, events: readonly Event[]): Map<string, OwnRow[]> {
  const rows = new Map<string, OwnRow[]>();
  const add = (id: string, row: OwnRow): number => remembered(rows, id, () => []).push(row);
  for (const event of events) {
    const truth = choice.truth(question, event);
    if (truth === undefined) continue;
    const [ids, picks, ended] = [idsOf(question, event), picksIn(truth), endOf(event)];
    if (ids.length === 0) {
      if (!(mayHoldUndated(question) && event.precision === 'day')) for (const id of picks) add(id, [ended, 1, 0, 0]);
      continue;
    }
    const due = Math.floor((UNIT * picks.length) / ids.length);
    const [won, lost] = [[ended, 1, 1, due] as const, [ended, 0, 0, due] as const];
    for (const id of ids) add(id, picks.includes(id) ? won : lost);
    add(EVERY_CHOICE, [ended, 1, picks.length, 0]);
  }
  return rows;
}

const NOTHING = [0, 0, 0];
/** Items recur, and hashing each id again would be most of a look-up. */
const keys = new Map<string, ReturnType<typeof keyOf>>();
const MOST_KEYS = 100_000;

/** The tallies of everyone but the user whose events of the question's scenario are given. */
export function othersOptions(
  question: Choice,
  totals: RunningTotals,
  events: readonly Event[],
): (ids: readonly string[], time: number) => OptionTallies {
  const own = ownRows(question, events);
  const rowOf = (id: string, time: number): ArrayLike<number> => {
    if (keys.size > MOST_KEYS) keys.clear();
    const all = totals.upTo(
      remembered(keys, id, () => keyOf(id)),
      time,
    );
    if (!all) return NOTHING;
    for (const row of own.get(id) ?? []) {
      if (row[0] <= time) for (let i = 0; i < all.length; i++) (all[i] as number) -= row[i + 1] as number;
    }
    return all;
  };
  return (ids, time) => {
    const [taken, won, due] = [
      new Float64Array(ids.length),
      new Float64Array(ids.length),
      new Float64Array(ids.length),
    ];
    for (const [place, id] of ids.entries()) {
      const row = rowOf(id, time);
      [taken[place], won[place], due[place]] = [at(row, 0), at(row, 1), at(row, 2) / UNIT];
    }
    const every = rowOf(EVERY_CHOICE, time);
    return { taken, won, due, picks: { count: at(every, 0), sum: at(every, 1) } };
  };
}
