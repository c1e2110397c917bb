// A column that is the same on all of a slate's rows passes every test of one row, and may still point at the pick:
// the address of the next page, the position that was clicked, or the category that was bought.
import { at } from '../../../base/collections.js';
import type { Leak } from '../screen/screen.js';
import type { Folding } from './folding.js';

/** How often something marks the pick, among the slates where it could. */
export interface Evidence {
  share: number;
  /** How likely that is by chance, at most. */
  luck: number;
}

export interface Pointer extends Evidence {
  /** The column's place in the scene. */
  column: number;
  by: Leak['by'];
  /** Follows the column's name. */
  fact: string;
}

/** `chance` is the mean chance of a hit. */
export function evidenceOf(hits: number, tries: number, chance: number): Evidence {
  const misses = tries - hits;
  return {
    share: hits / (tries || 1),
    luck: Math.exp(hits * Math.log(chance) + misses * Math.log(Math.max(1, (Math.E * tries) / (misses || 1)))),
  };
}

const SAMPLE_ROWS = 200_000;
const MOST_FIELDS = 12;
/** A search that now and then is an option's very title is an honest signal. */
const LEAST_REACH = 0.5;

interface Columns {
  /** By place in the scene: those of a whole slate, and those of each option. */
  ofSlate: readonly number[];
  ofOption: readonly number[];
  /** A position points at nothing once the slate is shuffled. */
  keepsOrder: boolean;
}

const text = (column: number): string => `lower(f${column}::VARCHAR)`;
const number = (column: number): string => `TRY_CAST(f${column}::VARCHAR AS DOUBLE)`;

/** Each way in which a column of the slate could name an option. */
function matchesOf(column: number, { ofOption, keepsOrder }: Columns, { uses }: Folding) {
  const places = keepsOrder ? ['rank', 'rank - 1', 'place'] : [];
  return [
    { sql: `contains(${text(column)}, lower(item))`, fact: 'holds the id of what was taken' },
    ...places.map((place) => ({ sql: `${number(column)} = ${place}`, fact: 'is the position of what was taken' })),
    ...ofOption.slice(0, MOST_FIELDS).map((field) => ({
      sql: `(${text(column)} = ${text(field)} OR ${number(column)} = ${number(field)})`,
      fact: `is the "${at(uses.scene, field).column.name}" of what was taken`,
    })),
  ];
}

/** Every way in which a column of the slate might tell the answer, with its evidence. `placed` has `size` rows. */
export async function pointersIn(folding: Folding, placed: string, size: number, columns: Columns): Promise<Pointer[]> {
  const { space, taken } = folding;
  const found: Pointer[] = [];
  for (const column of columns.ofSlate) {
    const matches = matchesOf(column, columns, folding);
    const each = (sql: (index: number) => string): string => `[${matches.map((_, index) => sql(index))}]::DOUBLE[]`;
    const tries = (index: number): string => `FILTER (picks > 0 AND matches${index} BETWEEN 1 AND size - 1)`;
    const counts = matches.map(
      ({ sql }, index) => `count_if(${sql}) AS matches${index}, bool_or(${sql} AND took) AS hit${index}`,
    );
    const all = at(
      await space.db.query<
        Record<'tries' | 'hits' | 'chances' | 'values', number[]> & Record<'some' | 'none' | 'both' | 'neither', number>
      >(`
        SELECT ${each((index) => `count(*) ${tries(index)}`)} AS tries,
          ${each((index) => `coalesce(count_if(hit${index}) ${tries(index)}, 0)`)} AS hits,
          ${each((index) => `coalesce(avg(least(1, picks * matches${index} / size)) ${tries(index)}, 1)`)} AS chances,
          ${each((index) => `count(DISTINCT cell) ${tries(index)}`)} AS "values",
          count(*) FILTER (picks > 0) AS "some", count(*) FILTER (picks = 0) AS "none",
          count(*) FILTER (picks > 0 AND is_filled) AS "both", count(*) FILTER (picks = 0 AND NOT is_filled) AS neither
        FROM (
          SELECT count(*) AS size, count_if(took) AS picks, any_value(${text(column)}) AS cell, ${counts},
            coalesce(bool_or(${text(column)} <> 'false' AND coalesce(${number(column)} > 0, true)), false) AS is_filled
          FROM (
            SELECT *, ${taken} AS took, row_number() OVER (PARTITION BY user_id, slate_id ORDER BY place, line) AS rank
            FROM ${placed} WHERE ${taken} IS NOT NULL AND hash(user_id, slate_id) % ${Math.ceil(size / SAMPLE_ROWS)} = 0)
          GROUP BY user_id, slate_id HAVING size > 1)`),
      0,
    );
    for (const [index, { fact }] of matches.entries()) {
      const tried = at(all.tries, index);
      if (tried < LEAST_REACH * all.both || at(all.values, index) < 2) continue;
      found.push({ column, by: 'copy', fact, ...evidenceOf(at(all.hits, index), tried, at(all.chances, index)) });
    }
    if (all.some === 0 || all.none === 0) continue;
    // Both kinds of slate must agree, so the weaker share counts, and either's luck will do.
    const filled = (all.both + all.none - all.neither) / (all.some + all.none);
    const sides = [evidenceOf(all.both, all.some, filled), evidenceOf(all.neither, all.none, 1 - filled)];
    found.push({
      ...{ column, by: 'presence', fact: 'is filled only where something was taken' },
      share: Math.min(...sides.map(({ share }) => share)),
      luck: Math.min(...sides.map(({ luck }) => luck)),
    });
  }
  return found;
}
