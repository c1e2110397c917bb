import { resolve } from 'node:path';
import { at } from '../../base/collections.js';
import { InputError } from '../../base/errors.js';
import type { Feedback } from '../../base/feedback.js';
import { oneLine, shellWord } from '../../base/strings.js';
import { dateOrderOf, timeSql } from '../times.js';
import { flagSql, unknownSql } from './cells.js';
import { durationSql } from './durations.js';
import { unnested } from './nested.js';
import { openTables, stemOf, tableFiles } from './open.js';
import { presetNamed, presetNames, type Recipe } from './recipe.js';
import { kept, withWorkspace } from './scratch.js';
import { type ColumnFacts, type Holds, suggestionFor, TIME, USER_NAMES } from './suggest.js';
import { surveyColumns } from './survey.js';
import { keyOf, type Table, type Workspace } from './table.js';

/** What a source holds, and how it might be imported. */
export interface Preview {
  source: string;
  /** Null for OmniBehavior JSON, which has no columns and needs no options. */
  rows: number | null;
  /** `use` is the flag that the suggestion gives it, or `scene`. */
  columns: { name: string; holds: Holds; examples: string[]; use: string }[];
  /** Options for `importData`. They are guesses from names and values. */
  suggestion: Recipe & { preset?: string };
  /** The flags that the user must still fill in. */
  missing: string[];
  /** The suggestion as a command line. */
  command: string;
}

const ROWS_LOOKED_AT = 10_000;
const EXAMPLES = 3;

async function factsOf(whole: Table, space: Workspace): Promise<ColumnFacts[]> {
  const { db } = space;
  const table = { ...whole, from: await kept(space, `FROM ${whole.from} WHERE fault IS NULL LIMIT ${ROWS_LOOKED_AT}`) };
  const cells = `(SELECT line, unnest([${table.columns.map(({ sql }) => sql).join(', ')}]) AS cell, unnest(range(${table.columns.length})) AS place FROM ${table.from})`;
  const isTime = `CASE WHEN strlen(cell) < 50 AND regexp_matches(cell, '\\d') THEN ${timeSql('cell', { dateOrder: 'dmy' }).time} IS NOT NULL
    OR regexp_matches(cell, '^\\d\\d?[./-]\\d\\d?[./-]\\d{2,4}(?:$| )') END`;
  const found = await db.query<{
    place: number;
    known: number;
    distinct: number;
    flags: number;
    times: number;
    examples: string[];
  }>(`
    SELECT place, sum(rows) AS known, count(*) AS "distinct", avg((${flagSql('cell')} IS NOT NULL)::INTEGER) AS flags,
      avg(coalesce(${isTime}, false)::INTEGER) FILTER (rank <= 50) AS times, list(left(cell, 200) ORDER BY rank) FILTER (rank <= 20) AS examples
    FROM (SELECT *, row_number() OVER (PARTITION BY place ORDER BY first) AS rank FROM (
      SELECT place, cell, count(*) AS rows, min(line) AS first FROM ${cells} WHERE NOT ${unknownSql('cell')} GROUP BY ALL)) GROUP BY place`);
  const surveys = await surveyColumns(db, table, table.columns);
  const facts: ColumnFacts[] = [];
  for (const [column, survey] of surveys) {
    const {
      known = 0,
      distinct = 0,
      flags = 0,
      times = 0,
      examples = [],
    } = found.find(({ place }) => table.columns[place] === column) ?? {};
    const { type, isMixed } = survey;
    const mayBeDuration = times < 0.9 && /^p?t?\d/i.test(examples[0] ?? '');
    const isDuration =
      column.isDuration || (mayBeDuration && (await durationSql(db, table, survey).catch(() => undefined)));
    const isNumber =
      type === 'whole' || type === 'number' || (isMixed && examples.every((cell) => /^\P{L}*$/u.test(cell)));
    const isTimed =
      times >= 0.9 &&
      (!examples.every((cell) => /^[\d.]+$/.test(cell)) || TIME.test(keyOf(column.name)) || table.isHeaderless);
    const holds =
      (
        [
          [known === 0, 'nothing'],
          [type === 'json', 'JSON'],
          [isDuration, 'durations'],
          [isTimed, 'times'],
          [flags === 1, 'yes or no'],
          [isNumber, 'numbers'],
        ] as const
      ).find(([is]) => is)?.[1] ?? 'text';
    const isAmbiguous = holds === 'times' && (await dateOrderOf(db, whole.from, column.sql)).ambiguous !== undefined;
    facts.push({ name: column.name, holds, known, distinct, examples, isAmbiguous });
  }
  return facts;
}

/** A log of sessions or users has its events in lists, which are opened if they hold the only times. */
async function withEvents(table: Table, space: Workspace): Promise<{ table: Table; facts: ColumnFacts[] }> {
  const facts = await factsOf(table, space);
  const nests = facts.filter(({ holds }) => holds === 'JSON');
  const timeKey = ({ examples }: ColumnFacts): string | undefined =>
    [...examples.join().matchAll(/"([^"]+)":/g)].map(([, key = '']) => key).find((key) => TIME.test(keyOf(key)));
  const hasTime = facts.some(({ holds }) => holds === 'times');
  const nest = nests.find(
    (each) =>
      (timeKey(each) || TIME.test(keyOf(each.name))) && (!hasTime || /^(?:events|actions|history)$/i.test(each.name)),
  );
  if (!nest) return { table, facts };
  const key = timeKey(nest);
  const inner = await unnested(table, space, key ? { expected: [`${nest.name}.${key}`] } : { time: nest.name });
  return { table: inner, facts: await factsOf(inner, space) };
}

export function suggested(
  source: string,
  suggestion: Preview['suggestion'],
  missing: string[] = [],
): Pick<Preview, 'suggestion' | 'missing' | 'command'> {
  const flags = Object.entries(suggestion).flatMap(([flag, value]) =>
    value === undefined ? [] : [`--${flag}`, value === '\t' ? 'tab' : [value].flat().join(',')],
  );
  const out = `${stemOf(resolve(source)).replace(/\W+/g, '-').replace(/^-|-$/g, '') || 'log'}-data`;
  const words = ['omni', 'import', source, '--out', out, ...flags].map((word) => shellWord(oneLine(word)));
  return { suggestion, missing, command: [...words, ...missing].join(' ') };
}

/** Reads a table and writes nothing. `recipe` says how to read it, and is part of the suggestion. */
export function previewTable(source: string, recipe: Recipe, { onNotice, signal }: Feedback): Promise<Preview> {
  return withWorkspace(async (space) => {
    const files = tableFiles(source);
    const preset = presetFor(files);
    const log = preset?.file ?? at(files, 0);
    if (files.length > 1) onNotice?.(`${source} holds ${files.length} tables. These are the columns of ${log}.`);
    const { table, facts } = await withEvents(
      await openTables(source, [log], space, { ...recipe, mentioned: USER_NAMES, signal }),
      space,
    );
    for (const note of table.notes) onNotice?.(note);
    if (table.isHeaderless) onNotice?.(`${log} has no header. Name its columns with --columns.`);
    const { rows } = at(await space.db.query<{ rows: number }>(`SELECT count(*) AS rows FROM ${table.from}`), 0);
    if (rows === 0) throw new InputError(`${table.name} has a header and no rows. Export it again.`);
    const fits =
      preset &&
      // A query makes columns of its own.
      (preset.recipe.sql !== undefined ||
        [preset.recipe.user, preset.recipe.time, preset.recipe.item].every((name) =>
          table.isHeaderless ? preset.recipe.columns : facts.some((each) => each.name === name),
        ));
    const { options, missing } = fits
      ? { options: preset.recipe, missing: [] }
      : suggestionFor(facts, table.isHeaderless ?? false);
    const useOf = (name: string): string => {
      const flag = Object.entries(options).find(
        ([key, value]) => key !== 'show' && key !== 'columns' && [value].flat().includes(name),
      )?.[0];
      return flag ? `--${flag}` : fits ? 'preset' : 'scene';
    };
    return {
      source,
      rows,
      columns: facts.map(({ name, holds, examples }) => ({
        name,
        holds,
        examples: examples.slice(0, EXAMPLES),
        use: useOf(name),
      })),
      ...suggested(source, { ...recipe, ...(fits ? { preset: preset.name } : options) }, missing),
    };
  });
}

/** The preset whose files are named as one of these is. */
function presetFor(files: readonly string[]): { name: string; recipe: Recipe; file: string } | undefined {
  const fitting = presetNames().flatMap((name) => {
    const { recipe, files: start } = presetNamed(name);
    const file = files.find((each) => stemOf(each).toLowerCase().startsWith(start));
    return file ? [{ name, recipe, file }] : [];
  });
  // MIND and EB-NeRD name their logs alike, and only MIND's is text with no header.
  return fitting.find(({ recipe, file }) => Boolean(recipe.columns) === /\.[ct]sv(\.gz)?$/i.test(file)) ?? fitting[0];
}
