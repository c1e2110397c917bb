// A user's rows that share a slate become one event.
import { at } from '../../../base/collections.js';
import { InputError } from '../../../base/errors.js';
import { withCommas } from '../../../base/strings.js';
import { literal, pointer } from '../../sql.js';
import { idSql } from '../cells.js';
import { isAmong, keepFlag, type Leak } from '../screen/screen.js';
import { keyOf, quoted } from '../table.js';
import { type Fold, type Folding, fieldsGiven, optionSql } from './folding.js';
import { EARLIER } from './lists.js';
import { type Evidence, evidenceOf, pointersIn } from './pointers.js';

/** A place or a field gives the pick away where it marks it in this share of slates. People do favour a real first place. */
const NEARLY_ALWAYS = { rows: 0.9, certain: 0.985 };
/** Shuffling costs little, so it needs less proof than taking a field out. */
const BY_CHANCE = { order: 1e-3, field: 1e-6 };
/** A column that differs within fewer slates than this is of the slate, and a few rows are untidy. */
const UNTIDY = 0.01;

type Told = Evidence & { by: Leak['by']; fact: string };
const EXTREME = { by: 'order', fact: 'is at one extreme of its slate for what was taken' } as const;

const hiddenSql = (name: string): string => `json_extract_string(extra, ${literal(pointer(keyOf(name)))})`;

/** The rows with `slate_id` and `place`. Each row of a past is a slate of its own. */
function placedSql({ plan, taken }: Folding, rows: string): string {
  const place = plan.position ? `${hiddenSql(plan.position)}::DOUBLE` : 'line';
  const isWhole =
    plan.size &&
    `QUALIFY ${taken} IS NULL OR count(*) OVER (PARTITION BY user_id, slate_id) >= ${hiddenSql(plan.size)}::BIGINT`;
  return `(SELECT *, ${idSql('slate_cell')} AS slate_id, ${place} AS place
    FROM (SELECT *, ${hiddenSql(plan.slate ?? '')} AS slate_cell FROM ${rows}) ${isWhole ?? ''})`;
}

async function surveyed(folding: Folding) {
  const { space, rows, taken, shown } = folding;
  // As text, the longer of two numbers is the greater.
  const ordered = ['place', `lpad(item, 40, '0')`, ...shown.map((place) => `TRY_CAST(f${place}::VARCHAR AS DOUBLE)`)];
  const apart = (value: string, side: string): string =>
    `(max(${value}) FILTER (${side}) < min(${value}) FILTER (NOT (${side})))`;
  const rates = (name: string): string =>
    `[${ordered.map((_, index) => `coalesce(count_if(${name}[${index + 1}]), 0)`)}]::DOUBLE[]`;
  const found = at(
    await space.db.query<
      Record<'rows' | 'slates' | 'offers' | 'telling' | 'chance' | 'several' | 'none', number> &
        Record<'varies' | 'lowest' | 'highest', number[]>
    >(`
      SELECT coalesce(sum(size), 0)::DOUBLE AS "rows", count(*) AS slates, count(*) FILTER (size > 1) AS offers, count(*) FILTER (picks BETWEEN 1 AND size - 1) AS telling,
        coalesce(avg(1 / size) FILTER (picks BETWEEN 1 AND size - 1), 1) AS chance,
        count(*) FILTER (picks > 1) AS several, count(*) FILTER (picks = 0 AND size > 1) AS "none",
        [${shown.map((_, index) => `coalesce(count_if(varies[${index + 1}]), 0)`)}]::DOUBLE[] AS varies,
        ${rates('lowest')} AS lowest, ${rates('highest')} AS highest
      FROM (
        SELECT count(DISTINCT item) AS size, count(DISTINCT item) FILTER (${taken}) AS picks,
          [${shown.map((place) => `min(hash(f${place})) <> max(hash(f${place}))`)}]::BOOLEAN[] AS varies,
          [${ordered.map((value) => apart(value, taken))}] AS lowest, [${ordered.map((value) => apart(value, `NOT ${taken}`))}] AS highest
        FROM ${placedSql(folding, rows)} WHERE ${taken} IS NOT NULL GROUP BY user_id, slate_id)`),
    0,
  );
  // Of the slates with a pick and an option left: how often the picks are lowest, or highest.
  const extremes = ordered.map((_, index) =>
    evidenceOf(Math.max(at(found.lowest, index), at(found.highest, index)), found.telling, found.chance),
  );
  return { ...found, byPlace: at(extremes, 0), byId: at(extremes, 1), byField: extremes.slice(2) };
}

function orderOf({ plan, given, notice }: Folding, { share, luck }: Evidence): Fold['order'] {
  const asked = plan.order ?? (given?.order === 'shuffled' ? given.order : undefined);
  const gives = share >= NEARLY_ALWAYS[plan.position ? 'certain' : 'rows'] && luck < BY_CHANCE.order;
  if (!gives || asked === 'shuffled') return asked ?? 'shown';
  const fact = `What was taken stands at the same end of ${Math.round(100 * share)}% of the slates`;
  notice(
    asked
      ? `Warning: ${fact}, and that order is kept because you asked for it.`
      : `${fact}, so they are shuffled. If users really saw that order, give --slate-order shown.`,
  );
  return asked ?? 'shuffled';
}

function eventsSql(folding: Folding, rows: string, fields: readonly number[], order: Fold['order']): string {
  const { uses, taken, others: outcomes } = folding;
  // An amount or a text is that of the option which was taken, where that has one.
  const merged = outcomes.map(({ kind, sql }) =>
    kind === 'flag' ? `bool_or(${sql}) AS ${sql}` : `arg_min(${sql}, (NOT took, line)) AS ${sql}`,
  );
  const isUntimed = `starts_with(slate_id, '${EARLIER.untimed}') AND ${taken} IS NULL`;
  const all = `SELECT *, coalesce(${taken}, true) AS took, ${isUntimed} AS is_untimed,
    CASE WHEN ${taken} IS NULL THEN 'line ' || line ELSE 'slate ' || slate_id END AS event_id FROM ${placedSql(folding, rows)}`;
  // A past that has no times is that of the user's first row, and is dated the day before.
  const firsts = `SELECT user_id, arg_min(slate_id, (time, line)) AS first_id FROM all_rows WHERE ${taken} IS NOT NULL GROUP BY 1`;
  const day = 'time::DATE - 1';
  const key = order === 'shown' ? 'place, line' : `md5(concat_ws(chr(31), user_id, epoch_ms(began), item))`;
  const listed = (filter: string): string => `'[' || string_agg(option, ',' ORDER BY ${key}) FILTER (${filter}) || ']'`;
  return `(
    WITH all_rows AS NOT MATERIALIZED (${all}),
    heads AS (
      SELECT user_id, event_id, min(time) AS began, arg_min(line, (time, line)) AS head, ${[...merged, 'NULL AS spare']}
      FROM all_rows GROUP BY ALL),
    options AS (
      SELECT user_id, event_id, item, bool_or(took) AS took, min(place) AS place, min(line) AS line,
        arg_min(${optionSql(uses, fields)}, (took, line)) AS option FROM all_rows GROUP BY ALL),
    slates AS (
      SELECT head, coalesce(list(item ORDER BY item) FILTER (took), []) AS picks,
        CASE WHEN count(*) > 1 THEN ${listed('true')} END AS options,
        CASE WHEN count(*) = 1 THEN any_value('[' || option || ']') FILTER (took) END AS taken_options
      FROM options JOIN heads USING (user_id, event_id) GROUP BY head)
    SELECT all_rows.* REPLACE (${[
      ...outcomes.map(({ sql }) => `CASE WHEN all_rows.${taken} IS NOT NULL THEN heads.${sql} END AS ${sql}`),
      `CASE WHEN is_untimed THEN ${day} ELSE time END AS time`,
      `CASE WHEN is_untimed THEN (${day})::VARCHAR ELSE time_text END AS time_text`,
      `CASE WHEN is_untimed THEN 'day' ELSE time_precision END AS time_precision`,
    ]}), picks, options, taken_options
    FROM all_rows JOIN heads ON heads.head = all_rows.line JOIN slates ON slates.head = all_rows.line
      LEFT JOIN (${firsts}) AS firsts ON firsts.user_id = all_rows.user_id
    WHERE NOT is_untimed OR slate_id = '${EARLIER.untimed}' || first_id)`;
}

export async function foldSlates(folding: Folding): Promise<Fold> {
  const { uses, plan, shown, recipe, given, notice } = folding;
  const found = await surveyed(folding);
  if (found.offers === 0) {
    throw new InputError(
      `No slate in ${quoted(plan.slate ?? '')} has two options. Name the column that a user's rows share in --slate.`,
    );
  }
  if (found.telling === 0) {
    throw new InputError(
      `${quoted(plan.name)} marks every option or none, in every slate. Name the column that tells them apart in --choice.`,
    );
  }
  // A slate whose rows spell its user or its id in two ways falls apart, and this is the only sign.
  if (found.slates > found.offers)
    notice(`Slates with one option are history, and are never asked: ${withCommas(found.slates - found.offers)}.`);
  const gives = ({ share, luck }: Evidence): boolean => share >= NEARLY_ALWAYS.certain && luck < BY_CHANCE.field;
  const leaks: Fold['leaks'] = [];
  const leak = (column: string, { share, by, fact }: Told, isShown: boolean, more: string): void => {
    leaks.push({ column, by, strength: share, shown: isShown });
    notice(`${isShown ? 'Warning: ' : ''}${quoted(column)} ${fact}, ${more}.`);
  };
  const isWithheld = (place: number, told: Told | undefined): boolean => {
    if (!told || !gives(told)) return false;
    const { name } = at(uses.scene, place).column;
    const isWanted = Boolean(given) || isAmong(recipe.keep, name) || isAmong(recipe.show, name);
    const fix = `so it is kept out of the scene. If it is known before the user acts, give ${keepFlag(name)}`;
    leak(name, told, isWanted, isWanted ? 'and is in the scene because you named it' : fix);
    return !isWanted;
  };
  if (gives(found.byId))
    leak(
      uses.item?.name ?? '',
      { ...found.byId, ...EXTREME },
      true,
      'so the ids give it away. Number the items afresh',
    );

  const varies = (index: number): number => at(found.varies, index) / found.offers;
  const own = fieldsGiven(folding) ?? shown.filter((_, index) => varies(index) > UNTIDY);
  const fields = own.filter((place) => !isWithheld(place, { ...at(found.byField, shown.indexOf(place)), ...EXTREME }));
  const order = orderOf(folding, found.byPlace);
  const ofSlate = shown.filter((place) => !own.includes(place));
  const columns = { ofSlate, ofOption: fields, keepsOrder: order === 'shown' };
  const pointers = (await pointersIn(folding, placedSql(folding, folding.rows), found.rows, columns)).filter(gives);
  const withheld = [
    ...own.filter((place) => !fields.includes(place)),
    ...ofSlate.filter((place) =>
      isWithheld(
        place,
        pointers.find(({ column }) => column === place),
      ),
    ),
  ];
  return {
    ...{ several: found.several > 0, none: found.none > 0, order, fields, withheld, leaks },
    events: (rows) => eventsSql(folding, rows, fields, order),
  };
}
