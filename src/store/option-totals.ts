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
  const each = `json_extract(context, ${literal(pointer(slate))})::JSON[]`;
  return `coalesce(list_transform(${each}, lambda o: o ->> CASE WHEN starts_with(o, '{') THEN '$.id' ELSE '$' END), [])`;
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

/** `events` is SQL for the question's events, with `ended`. A row is: taken, taken when offered, and the share due by chance. */
export function optionTotals(db: Database, question: Choice, events: string): Promise<RunningTotals> {
  const choices = `
    SELECT ended, ids, list_distinct(CASE WHEN starts_with(answer, '[') AND json_valid(answer)
      THEN json_extract_string(answer, '$[*]') ELSE [answer] END) AS picks
    FROM (SELECT ended, ${idsSql(question)} AS ids, ${answerSql(question)} AS answer FROM (${events}))
    WHERE answer IS NOT NULL`;
  const rows = `
    SELECT ended, unnest(rows, recursive := true) FROM (SELECT ended, CASE WHEN len(ids) = 0
      THEN list_transform(picks, lambda id: {key: id, taken: 1, won: 0, due: 0})
      ELSE list_append(
        list_transform(ids, lambda id: {key: id, taken: list_contains(picks, id)::INTEGER, won: list_contains(picks, id)::INTEGER,
          due: ${UNIT} * len(picks) // len(ids)}),
        {key: ${literal(EVERY_CHOICE)}, taken: 1, won: len(picks), due: 0}) END AS rows FROM (${choices}))`;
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
      for (const id of picks) add(id, [ended, 1, 0, 0]);
      continue;
    }
    const due = Math.floor((UNIT * picks.length) / ids.length);
    const [won, lost] = [[ended, 1, 1, due] as const, [ended, 0, 0, due] as const];
    for (const id of ids) add(id, picks.includes(id) ? won : lost);
    add(EVERY_CHOICE, [ended, 1, picks.length, 0]);
  }
  return rows;
}

/** The tallies of everyone but the user whose events of the question's scenario are given. */
export function othersOptions(
  question: Choice,
  totals: RunningTotals,
  events: readonly Event[],
): (ids: readonly string[], time: number) => OptionTallies {
  const own = ownRows(question, events);
  const keys = new Map<string, ReturnType<typeof keyOf>>();
  const upTo = (id: string, time: number): ArrayLike<number> => {
    const all = totals.upTo(
      remembered(keys, id, () => keyOf(id)),
      time,
    );
    if (!all) return [0, 0, 0];
    for (const row of own.get(id) ?? []) {
      if (row[0] <= time) for (let i = 0; i < all.length; i++) all[i] = at(all, i) - at(row, i + 1);
    }
    return all;
  };
  return (ids, time) => {
    const [rows, every] = [ids.map((id) => upTo(id, time)), upTo(EVERY_CHOICE, time)];
    return {
      taken: rows.map((row) => at(row, 0)),
      won: rows.map((row) => at(row, 1)),
      due: rows.map((row) => at(row, 2) / UNIT),
      picks: { count: at(every, 0), sum: at(every, 1) },
    };
  };
}
