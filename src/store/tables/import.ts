import { basename, resolve } from 'node:path';
import { z } from 'zod';
import { sumBy } from '../../base/collections.js';
import { InputError } from '../../base/errors.js';
import { Feedback } from '../../base/feedback.js';
import type { JsonObject } from '../../base/json.js';
import { Flag, optional, Text } from '../../base/options.js';
import { parseWith, readJson } from '../../base/read.js';
import { LANGUAGES } from '../../trace/event.js';
import { Taxonomy } from '../../trace/taxonomy.js';
import { inLanes } from '../lanes.js';
import { lookalikeUsers } from '../parts.js';
import type { Manifest } from '../types.js';
import { writeDataset } from '../write.js';
import { beforeFolding, folded, type Stored, withActionChoice } from './choices/fold.js';
import { type Prepared, preparedForChoice } from './choices/prepare.js';
import { namesIn, type Uses, usesOf } from './column-uses.js';
import { eventsSql, usersSql } from './events-sql.js';
import type { Skipped, SkippedRow } from './faults.js';
import { findingsOf } from './findings.js';
import { checkTaxonomy } from './given-taxonomy.js';
import { inferTaxonomy } from './infer-taxonomy.js';
import { openTables, stemOf, tableFiles } from './open.js';
import { openQuery } from './query.js';
import { readRows } from './read-rows.js';
import { type Preset, presetFiles, presetNamed, Recipe } from './recipe.js';
import { type Leak, screened } from './screen/screen.js';
import { withLeaves } from './sessions.js';
import { profilesSql, withItems } from './side-tables.js';
import { findColumn, quoted, requireColumn, type Table, type Workspace } from './table.js';

export const TableOptions = optional({
  ...Recipe.shape,
  ...Feedback.shape,
  /** A published data set, such as `movielens` or `mind`. Other options replace its own. */
  preset: Text,
  /** A file that replaces the inferred taxonomy. */
  taxonomy: Text,
  /** Leaves out the rows that cannot be read. Without it, the first one stops the import. */
  skipBad: Flag,
  name: Text,
  language: z.enum(LANGUAGES),
  synthetic: Flag,
});
export type TableOptions = z.infer<typeof TableOptions>;

export interface ImportedTable {
  manifest: Manifest;
  /** Columns, and keys inside them, that are neither an outcome nor part of a scene. */
  hidden: string[];
  skippedRows: SkippedRow[];
  leaks: Leak[];
}

interface Reading {
  recipe: Recipe;
  skipped: Skipped;
  notice(message: string): void;
  signal: AbortSignal | undefined;
}

function recipeOf(
  source: string,
  options: TableOptions,
  preset: Preset | undefined,
): { recipe: Recipe; files: string[] } {
  const given = parseWith(
    Recipe,
    Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined)),
    'The options',
  );
  if (!preset) return { recipe: given, files: tableFiles(source) };
  const { files, items } = presetFiles(source, preset);
  return { recipe: { ...preset.recipe, ...(items && { items }), ...given }, files };
}

async function openLog(
  name: string,
  files: readonly string[],
  space: Workspace,
  reading: Reading & { preset: Preset | undefined; taxonomy: Taxonomy | undefined },
): Promise<Prepared> {
  const options = { ...reading, ...reading.recipe, expected: namesIn(reading.recipe) };
  const source = options.sql
    ? await openQuery({ name, files }, options.sql, space, options)
    : await openTables(name, files, space, options);
  source.notes.forEach(reading.notice);
  const prepared = await preparedForChoice(source, reading.recipe, space, { ...reading, files });
  const { table: log, recipe } = prepared;
  if (recipe.items === undefined) return prepared;
  if (recipe.item === undefined) throw new InputError('--items needs --item, the column to join by. Add it.');
  const table = await withItems(log, requireColumn(log, recipe.item, '--item'), recipe.items, space, {
    ...options,
    columns: recipe.itemColumns,
  });
  return { ...prepared, table };
}

function hiddenIn(table: Table, { user, time, scenario, item, action, outcomes, scene }: Uses): string[] {
  const used = new Set([user, time, scenario, item, action, ...[...outcomes, ...scene].map(({ column }) => column)]);
  return table.columns.filter((column) => !used.has(column)).map(({ name }) => name);
}

/** Builds a dataset from a table, or from a folder of them. */
export async function importTable(source: string, out: string, options: TableOptions): Promise<ImportedTable> {
  const preset = options.preset === undefined ? undefined : presetNamed(options.preset);
  const { recipe, files } = recipeOf(source, options, preset);
  const own = options.taxonomy === undefined ? undefined : readJson(options.taxonomy, Taxonomy);
  const given = own && beforeFolding(own);
  const skipped: Skipped = { allowed: options.skipBad ?? false, counts: {}, rows: [] };
  const reading: Reading = {
    recipe,
    skipped,
    notice: (message) => options.onNotice?.(message),
    signal: options.signal,
  };
  let hidden: string[] = [];
  let leaks: Leak[] = [];
  const manifest = await writeDataset(out, async (draft) => {
    const {
      table,
      plan,
      uses,
      rows,
      pieces,
      durations,
      findings: first,
    } = await draft.withAllThreads(async () => {
      const { table, plan, ...log } = await openLog(source, files, draft, { ...reading, preset, taxonomy: own });
      for (const [column, notice] of Object.entries(preset?.notices ?? {}))
        if (findColumn(table, column)) reading.notice(notice);
      const uses = usesOf(table, log.recipe, given, preset?.hasLayouts ?? false);
      const known = { taxonomy: given, scenario: preset?.scenario.key ?? 'log', period: preset?.period };
      const { durations, ...read } = await readRows(table, uses, recipe, draft, { ...known, ...reading });
      const { rows, pieces } = await withLeaves(read, uses.session, draft, reading.notice);
      options.signal?.throwIfAborted();
      return { table, plan, uses, rows, pieces, durations, findings: await findingsOf(draft.db, rows, uses) };
    });
    const total = sumBy(first.scenarios, (each) => each.rows);
    if (total === 0) {
      const [first] = skipped.rows;
      throw new InputError(`${table.name} has no good row: ${first?.place} has ${first?.reason}. Check the options.`);
    }
    if (given) checkTaxonomy(options.taxonomy ?? '', given, uses, first);
    hidden = hiddenIn(table, uses);
    const asked = {
      taxonomy: given ?? inferTaxonomy(uses, first, { preset, durations }),
      isGiven: given !== undefined,
    };
    const { findings, mend, totals, ...found } = await draft.withAllThreads(() =>
      screened({ db: draft.db, rows, uses, findings: first, hidden, ...asked, ...reading }),
    );
    [hidden, leaks] = [[...hidden, ...found.withheld], found.leaks];
    // An outcome that is now kept once a session has gaps that it did not have.
    if (given) checkTaxonomy(options.taxonomy ?? '', given, uses, findings);
    const ofRows =
      given ?? withActionChoice(inferTaxonomy(uses, findings, { preset, durations, totals }), uses, findings);
    let stored: Stored = { uses, findings, mend, taxonomy: ofRows };
    if (plan) {
      const choices = await draft.withAllThreads(() =>
        folded(stored, { space: draft, rows, plan, preset, taxonomy: own, ...reading }),
      );
      const isUsed = (name: string): boolean => [plan.slate, plan.position, plan.size].includes(name);
      hidden = [...hidden.filter((name) => !isUsed(name)), ...choices.withheld];
      [stored, leaks] = [choices, [...leaks, ...choices.leaks]];
    }
    const { taxonomy } = stored;
    for (const [index, { name }] of findings.outcomes.entries()) {
      if (findings.scenarios.every(({ known }) => !known[index]))
        reading.notice(`${quoted(name)} is empty, so it is never asked.`);
    }
    const profiles =
      recipe.profiles &&
      (await profilesSql(recipe.profiles, uses.user.name, `FROM ${rows}`, draft, {
        ...reading,
        ...recipe,
        columns: recipe.profileColumns,
      }));
    await inLanes(draft.lanes, async (start) => {
      let done = 0;
      options.onProgress?.({ label: 'events', done, total });
      for (const piece of pieces) {
        await start(async () => {
          options.signal?.throwIfAborted();
          const events = eventsSql(stored.mend(piece), stored.uses, stored.findings, taxonomy);
          await draft.add(taxonomy, { users: usersSql(piece, profiles), events });
          options.onProgress?.({ label: 'events', done: Math.round((total * ++done) / pieces.length), total });
        });
      }
    });
    const alike = await lookalikeUsers(draft.db);
    if (alike) {
      reading.notice(
        `Some user ids differ only in letter case, such as ${alike.slice(0, 2).map(quoted).join(' and ')}, and are kept as different people. To join them, apply lower() with --sql.`,
      );
    }
    const paths = Object.entries({ items: recipe.items, profiles: recipe.profiles });
    const recorded = {
      ...recipe,
      ...Object.fromEntries(paths.map(([key, path]) => [key, path && basename(path)])),
      preset: options.preset,
    };
    return {
      name: options.name ?? options.preset ?? stemOf(resolve(source)),
      taxonomy,
      source: { format: 'table', folder: false, options: recorded as JsonObject },
      skipped: skipped.counts,
      leaks: leaks.filter(({ shown }) => shown).map(({ column, question }) => ({ field: column, question })),
      synthetic: options.synthetic ?? preset?.synthetic ?? false,
      ...(options.language && { language: options.language }),
    };
  });
  return { manifest, hidden, skippedRows: skipped.rows, leaks };
}
