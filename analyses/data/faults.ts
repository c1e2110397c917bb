import { at } from '../../src/base/collections.js';
import { literal, literals, pointer } from '../../src/store/sql.js';
import type { Dataset } from '../../src/store/types.js';
import type { Scenario } from '../../src/trace/taxonomy.js';
import { byScenario, NOT_NOISE } from './sql.js';

/** Counts of events, which may overlap. */
export interface Faults {
  /** Copies of another record of the user: the same time, scene and actions. */
  repeats: number;
  /** With a date and no time of day. */
  dateOnly: number;
  /** At the same time of day as an earlier record of the user, repeats apart. */
  tied: number;
  /** None of the scenario's text fields is filled; where it has none, none of its fields. */
  emptyScenes: number;
  noActions: number;
  /** With an action that the taxonomy does not list. */
  unknownActions: number;
  noise: number;
  /** Null where the taxonomy has no periods. */
  outsidePeriods: number | null;
  /** A count of users. */
  noProfile: number;
  /** Records that the import left out, such as those with no readable time, by reason. */
  skipped: Record<string, number>;
}

function emptyScene({ fields }: Scenario): string {
  const named = fields.filter(({ key }) => !key.includes('*'));
  const texts = named.filter(({ role }) => role !== undefined);
  const paths = (texts.length > 0 ? texts : named).map(({ key }) => literal(pointer(key)));
  if (paths.length === 0) return 'false';
  const joined = `array_to_string(json_extract_string(context, [${paths.join(', ')}]), '')`;
  return `NOT regexp_matches(coalesce(${joined}, ''), '[^\\s\\p{Z}]')`;
}

export async function faultsOf({ manifest, query }: Dataset): Promise<Faults> {
  const { taxonomy, skipped } = manifest;
  const { periods, actions, scenarios } = taxonomy;
  const known = [
    ...actions.map(({ key }) => key),
    ...scenarios.flatMap(({ questions }) => questions.map(({ action }) => action)),
  ];
  const within = ([first, last]: readonly [string, string]): string =>
    `time::DATE BETWEEN ${literal(first)} AND ${literal(last)}`;
  const outside = periods ? `count(*) FILTER (NOT (${within(periods.history)} OR ${within(periods.test)}))` : 'NULL';
  const rows = await query<Omit<Faults, 'repeats' | 'tied' | 'skipped'>>(`
    SELECT count(*) FILTER (time_precision = 'day') AS dateOnly,
      count(*) FILTER (${byScenario(taxonomy, emptyScene)}) AS emptyScenes,
      count(*) FILTER (len(types) = 0) AS noActions,
      count(*) FILTER (NOT list_has_all(${literals(known)}, types)) AS unknownActions,
      count(*) FILTER (NOT (${NOT_NOISE})) AS noise,
      ${outside} AS outsidePeriods,
      (SELECT count(*) FROM users WHERE trim(coalesce(profile, '')) = '') AS noProfile
    FROM (SELECT *, json_extract_string(actions, '$[*].type') AS types FROM events)`);
  const copies = await query<Pick<Faults, 'repeats' | 'tied'>>(`
    SELECT coalesce(sum(records - kinds), 0)::BIGINT AS repeats,
      coalesce(sum(kinds - 1) FILTER (time_precision <> 'day'), 0)::BIGINT AS tied
    FROM (
      SELECT time_precision, count(*) AS records, count(DISTINCT hash(scenario, item, context, actions)) AS kinds
      FROM events GROUP BY user_id, time, time_precision)`);
  return { ...at(copies, 0), ...at(rows, 0), skipped };
}
