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
/** For each candidate. Draws repeat, so more are made than are needed, and the last are all from the crowd, to fill the slate. */
const [DRAWS, OWN_DRAWS] = [6, 3];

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
    `SELECT row_number() OVER (ORDER BY ended, item) AS turn, item, ended, known_from <= at_ms AS is_known, own_from <= at_ms AS is_repeat
    FROM (SELECT item, epoch_ms(time) AS at_ms, ${ENDED} AS ended, min(${ENDED}) OVER (PARTITION BY user_id, item) AS own_from FROM ${rows})
      JOIN ${items} USING (item)`,
  );
  const sofar = (flag: string): string => `sum(count_if(${flag})) OVER (ORDER BY ended)`;
  const sizes = await kept(
    space,
    `SELECT ended, max(turn) AS earlier, (${sofar('is_repeat')} + 0.5) / (${sofar('is_known')} + 1) AS repeating FROM ${pool} GROUP BY ended`,
  );
  const { all, fresh } = at(
    await space.db.query<{ all: number; fresh: number }>(
      `SELECT count(*) AS "all", count(*) FILTER (known_from > epoch_ms(time)) AS fresh FROM ${rows} JOIN ${items} USING (item)`,
    ),
    0,
  );
  notice(
    `Each event asks which item comes next: the true one, or up to ${counted(candidates - 1, 'other')} drawn from earlier events, so by their popularity then. They come from the user's own past as often as true items had. ${withCommas(fresh)} of ${counted(all, 'event')} are never asked, since their item is new and would stand out.`,
  );

  // If only true items came from a user's own past, any that they had met before would be the answer.
  const isOwn = `draw < ${OWN_DRAWS * candidates} AND own_earlier > 0 AND hash(luck) % 1000000 < 1e6 * repeating`;
  const events = (some: string): string => `(
    WITH own_pool AS MATERIALIZED (
      SELECT user_id, item, ended, row_number() OVER (PARTITION BY user_id ORDER BY ended, item) AS turn
      FROM (SELECT user_id, item, ${ENDED} AS ended FROM ${some})),
    asked AS MATERIALIZED (
      SELECT line, known.user_id, item, earlier, repeating, coalesce(own_earlier, 0) AS own_earlier,
        concat_ws(chr(31), known.user_id, at_ms, row_number() OVER (PARTITION BY known.user_id, at_ms ORDER BY line)) AS seed
      FROM (SELECT line, user_id, item, epoch_ms(time) AS at_ms FROM ${some} JOIN ${items} USING (item) WHERE known_from <= epoch_ms(time)) AS known
        ASOF JOIN ${sizes} AS sizes ON at_ms >= sizes.ended
        ASOF LEFT JOIN (SELECT user_id, ended, max(turn) AS own_earlier FROM own_pool GROUP BY ALL) AS own
          ON own.user_id = known.user_id AND at_ms >= own.ended),
    draws AS NOT MATERIALIZED (
      SELECT line, seed, user_id, item AS truth, draw, ${isOwn} AS is_own,
        1 + (luck % (CASE WHEN is_own THEN own_earlier ELSE earlier END)::UBIGINT)::BIGINT AS turn
      FROM (SELECT *, hash(hash(seed) // 65536 + draw::UBIGINT) AS luck FROM asked, range(${DRAWS * candidates}) AS each(draw))),
    drawn AS (
      SELECT line, seed, truth, draw, item FROM draws JOIN ${pool} USING (turn) WHERE NOT is_own
      UNION ALL SELECT line, seed, truth, draw, item FROM draws JOIN own_pool USING (user_id, turn) WHERE is_own),
    rivals AS (
      SELECT line, seed, item FROM (SELECT line, seed, item, min(draw) AS draw FROM drawn WHERE item <> truth GROUP BY ALL)
      QUALIFY row_number() OVER (PARTITION BY line ORDER BY draw) < ${candidates}),
    slates AS (
      SELECT line, '[' || string_agg(option, ',' ORDER BY md5(seed || item)) || ']' AS options
      FROM (FROM rivals UNION ALL SELECT line, seed, item FROM asked) JOIN ${items} USING (item) GROUP BY line HAVING count(*) > 1)
    SELECT own.*, [own.item] AS picks, options, CASE WHEN options IS NULL THEN '[' || option || ']' END AS taken_options
    FROM ${some} AS own JOIN ${items} AS items ON items.item = own.item LEFT JOIN slates ON slates.line = own.line)`;
  return { several: false, none: false, order: 'sampled', fields, withheld, leaks: [], events };
}
