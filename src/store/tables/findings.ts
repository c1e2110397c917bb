import { sumBy } from '../../base/collections.js';
import { InputError } from '../../base/errors.js';
import type { Json } from '../../base/json.js';
import { LEAVES } from '../../trace/sessions.js';
import type { CellType } from '../../trace/taxonomy.js';
import type { Database } from '../database.js';
import { literal } from '../sql.js';
import type { Uses } from './column-uses.js';
import { quoted } from './table.js';

/** An outcome's column, or one value of the column of actions. */
export interface Outcome {
  name: string;
  kind: CellType;
  /** Over the rows that were read; NULL where it is not known. */
  sql: string;
  isAction: boolean;
}

export interface ScenarioFindings {
  key: string;
  rows: number;
  /** For each outcome: the rows where it is known, those where it is yes, and the spread of a number. */
  known: number[];
  yes: number[];
  spread: (number | null)[];
  /** For each scene column, the rows that hold something. */
  filled: number[];
}

interface SampleRow {
  scenario: string;
  item: string | null;
  scene: Json[];
}

/** What the rows hold, as far as a taxonomy depends on it. */
export interface Findings {
  outcomes: Outcome[];
  scenarios: ScenarioFindings[];
  sample: SampleRow[];
}

const MAX_KINDS = 100;
const SAMPLE_ROWS = 20_000;
const SAMPLE_CELLS = 400_000;

async function kindsOf(db: Database, rows: string, column: 'scenario' | 'action'): Promise<string[]> {
  const found = await db.query<{ kind: string }>(
    `SELECT DISTINCT ${column} AS kind FROM ${rows} WHERE kind <> '' ORDER BY 1 LIMIT ${MAX_KINDS + 1}`,
  );
  if (found.length > MAX_KINDS) {
    throw new InputError(
      `The column in --${column} has over ${MAX_KINDS} different values. Name another, or group them with --sql.`,
    );
  }
  return found.map(({ kind }) => kind);
}

async function outcomesIn(db: Database, rows: string, uses: Uses): Promise<Outcome[]> {
  const actions = uses.action ? await kindsOf(db, rows, 'action') : [];
  const outcomes: Outcome[] = [
    ...actions.map((name) => ({ name, kind: 'flag' as const, sql: `(action = ${literal(name)})`, isAction: true })),
    ...uses.outcomes.map(({ name, kind }, index) => ({ name, kind, sql: `o${index}`, isAction: false })),
    ...(uses.session?.isGiven === false ? [{ name: LEAVES, kind: 'flag' as const, sql: LEAVES, isAction: false }] : []),
  ];
  const repeated = outcomes.find(({ name }, index) => outcomes.findIndex((other) => other.name === name) !== index);
  if (repeated) throw new InputError(`Two outcomes are named ${quoted(repeated.name)}. Rename one with --sql.`);
  return outcomes;
}

export async function findingsOf(db: Database, rows: string, uses: Uses): Promise<Findings> {
  if (uses.scenario) await kindsOf(db, rows, 'scenario');
  const outcomes = await outcomesIn(db, rows, uses);
  const fields = uses.scene.map((_, index) => `f${index}`);
  const each = (kind: Outcome['kind'], figure: (sql: string) => string): string =>
    `[${outcomes.map((outcome) => (outcome.kind === kind ? figure(outcome.sql) : 'NULL')).join(', ')}]::DOUBLE[]`;
  // A few extreme values would make every error look small.
  const spread = (sql: string): string => {
    const middle = `quantile_disc(${sql}, [0.01, 0.99])`;
    return `coalesce(nullif(${middle}[2] - ${middle}[1], 0), nullif(max(${sql}) - min(${sql}), 0))`;
  };
  const scenarios = await db.query<ScenarioFindings>(`
    SELECT scenario AS key, count(*) AS rows, [${outcomes.map(({ sql }) => `count(${sql})`).join(', ')}]::BIGINT[] AS known,
      ${each('flag', (sql) => `coalesce(count_if(${sql}), 0)`)} AS yes, ${each('number', spread)} AS spread,
      [${fields.map((field) => `count(${field})`).join(', ')}]::BIGINT[] AS filled
    FROM ${rows} GROUP BY 1 ORDER BY 1`);
  const size = Math.min(SAMPLE_ROWS, SAMPLE_CELLS / (fields.length + outcomes.length + 1));
  const share = Math.min(1, size / sumBy(scenarios, (scenario) => scenario.rows));
  // A small scenario keeps enough rows to be judged by.
  const steps = scenarios.map(
    ({ key, rows }) => `WHEN ${literal(key)} THEN ${Math.ceil(rows / Math.max(rows * share, 200))}`,
  );
  const short = (field: string): string =>
    `CASE WHEN strlen(${field}::VARCHAR) > 400 THEN to_json(left(${field}::VARCHAR, 400)) ELSE to_json(${field}) END`;
  const sampled = scenarios.length
    ? await db.query<{ row: string }>(`
      SELECT json_object('scenario', scenario, 'item', item, 'scene', json_array(${fields.map(short).join(', ')}))::VARCHAR AS row
      FROM ${rows} WHERE hash(line) % (CASE scenario ${steps.join(' ')} END)::UBIGINT = 0 ORDER BY line LIMIT ${2 * SAMPLE_ROWS}`)
    : [];
  return { outcomes, scenarios, sample: sampled.map(({ row }) => JSON.parse(row) as SampleRow) };
}
