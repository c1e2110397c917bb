// In a log of what users took, each row becomes a choice between its item and some that were taken before it.
import { at } from '../../../base/collections.js';
import { counted, withCommas } from '../../../base/strings.js';
import { PRECISION_MS } from '../../../trace/event.js';
import { kept } from '../scratch.js';
import { isAmong, keepFlag } from '../screen/screen.js';
import { quoted } from '../table.js';
import { type Fold, type Folding, fieldsGiven, optionSql } from './folding.js';

/** A column tells of the item where this share of its later rows agree with its first. */
const STEADY = 0.8;
/** Draws repeat, so more are made than are needed. */
const DRAWS_A_CANDIDATE = 4;

const SPANS = Object.entries(PRECISION_MS).map(([name, span]) => `WHEN '${name}' THEN ${span}`);
const ENDED = `epoch_ms(time) + CASE time_precision ${SPANS.join(' ')} END`;

/** The columns that belong to an item. */
async function itemFields({ space, rows, shown }: Folding): Promise<number[]> {
  if (shown.length === 0) return [];
  const agree = shown.map((place) => `coalesce(avg((f${place} IS NOT DISTINCT FROM first_${place})::INTEGER), 1)`);
  const firsts = shown.map((place) => `arg_min_null(f${place}, (time, line)) AS first_${place}`);
  const [found] = await space.db.query<{ agree: number[]; values: number[] }>(`
    SELECT [${agree}] AS agree
    FROM ${rows} JOIN (SELECT item, arg_min(line, (time, line)) AS first_line, ${firsts} FROM ${rows} GROUP BY item) USING (item)
    WHERE line <> first_line`);
  return shown.filter((_, index) => (found?.agree[index] ?? 1) >= STEADY);
}

export async function foldNextItems(folding: Folding): Promise<Fold> {
  const { space, rows, uses, plan, shown, recipe, given, notice } = folding;
  const { candidates = 0 } = plan;
  const nameOf = (place: number): string => at(uses.scene, place).column.name;
  const isKept = (place: number): boolean => isAmong(recipe.keep, nameOf(place));
  const fields = fieldsGiven(folding) ?? (await itemFields(folding)).filter((place) => !isKept(place));
  // The price on the row itself, say, would point at one candidate.
  const withheld = given ? [] : shown.filter((place) => !fields.includes(place) && !isKept(place));
  for (const name of withheld.map(nameOf)) {
    notice(
      `${quoted(name)} differs between rows of one item and may tell which was taken, so it is kept out of the scene. If it is known before the user acts, give ${keepFlag(name)}.`,
    );
  }

  // Every candidate is described by its item's first row, so the true one is no fresher than the others.
  const items = await kept(
    space,
    `SELECT item, min(${ENDED}) AS known_from, arg_min(${optionSql(uses, fields)}, (${ENDED}, line)) AS option FROM ${rows} GROUP BY item`,
  );
  const pool = await kept(
    space,
    `SELECT row_number() OVER (ORDER BY ended, item) AS turn, item, ended FROM (SELECT item, ${ENDED} AS ended FROM ${rows})`,
  );
  const sizes = await kept(space, `SELECT ended, max(turn) AS earlier FROM ${pool} GROUP BY ended`);
  const { all, fresh } = at(
    await space.db.query<{ all: number; fresh: number }>(
      `SELECT count(*) AS "all", count(*) FILTER (known_from > epoch_ms(time)) AS fresh FROM ${rows} JOIN ${items} USING (item)`,
    ),
    0,
  );
  notice(
    `Each event asks which item comes next: the true one, or up to ${counted(candidates - 1, 'other')} drawn from everyone's earlier events, so in proportion to their popularity then. ${withCommas(fresh)} of ${counted(all, 'event')} are never asked, since their item is new and would stand out.`,
  );

  const events = (some: string): string => `(
    WITH asked AS MATERIALIZED (
      SELECT line, item, earlier, concat_ws(chr(31), user_id, at_ms, row_number() OVER (PARTITION BY user_id, at_ms ORDER BY line)) AS seed
      FROM (SELECT line, user_id, item, epoch_ms(time) AS at_ms FROM ${some} JOIN ${items} USING (item) WHERE known_from <= epoch_ms(time))
        ASOF JOIN ${sizes} ON at_ms >= ended),
    draws AS (
      SELECT line, seed, item AS truth, draw, 1 + (hash(hash(seed) // 65536 + draw::UBIGINT) % earlier::UBIGINT)::BIGINT AS turn
      FROM asked, range(${DRAWS_A_CANDIDATE * candidates}) AS each(draw)),
    rivals AS (
      SELECT line, seed, item FROM (SELECT line, seed, item, min(draw) AS draw FROM draws JOIN ${pool} USING (turn) WHERE item <> truth GROUP BY ALL)
      QUALIFY row_number() OVER (PARTITION BY line ORDER BY draw) < ${candidates}),
    slates AS (
      SELECT line, '[' || string_agg(option, ',' ORDER BY md5(seed || item)) || ']' AS options
      FROM (FROM rivals UNION ALL SELECT line, seed, item FROM asked) JOIN ${items} USING (item) GROUP BY line HAVING count(*) > 1)
    SELECT own.*, [own.item] AS picks, options, CASE WHEN options IS NULL THEN '[' || option || ']' END AS taken_options
    FROM ${some} AS own JOIN ${items} AS items ON items.item = own.item LEFT JOIN slates ON slates.line = own.line)`;
  return { several: false, none: false, order: 'sampled', fields, withheld, leaks: [], events };
}
