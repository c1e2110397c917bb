import { readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { z } from 'zod';
import { choose, InputError } from '../../base/errors.js';
import { isFolder } from '../../base/files.js';
import { wholeNumber } from '../../base/options.js';
import { packageJson, packagePath } from '../../base/paths.js';
import { parseWith } from '../../base/read.js';
import { DATE_ORDERS } from '../times.js';
import { stemOf, tableFiles } from './open.js';
import { gapMs } from './sessions.js';

const Name = z.string().trim().min(1);
const Names = z.array(Name).readonly();

/** Runs a check that tells a bad value by throwing. */
const accepted =
  (check: (value: string) => unknown): ((value: string) => boolean) =>
  (value) => {
    try {
      return Boolean(check(value));
    } catch {
      return false;
    }
  };

/** How a table becomes events. Each field is a flag of `omni import`. */
export const Recipe = z
  .object({
    user: Name,
    time: Name,
    scenario: Name,
    item: Name,
    /** Yes-or-no columns, or tests such as `liked=rating>=4` and `bought=event=purchase`. */
    flags: Names,
    amounts: Names,
    /** Columns of what the user wrote. */
    texts: Names,
    /** A column that names one action a row. */
    action: Name,
    /** The column of sessions' ids, or the pause that ends a session, such as `30m`. Either adds the question `leaves`. */
    session: Name,
    sessionGap: Name.refine((gap) => gapMs(gap) > 0, 'use a pause with its unit, such as 90s, 30m or 2h'),
    /** What the user took: a yes or no on each row of a slate, a list of ids, or with no `slate` one of a fixed set. */
    choice: Name,
    /** What a user's rows share when they were shown together, or a list of options in each cell. */
    slate: Name,
    position: Name,
    slateOrder: z.enum(['shown', 'shuffled']),
    /** Beside slates that are lists: a list of what the user took earlier. */
    past: Name,
    /** Makes a next-item task, with this many options. A log with no outcome has one of 10. */
    candidates: wholeNumber(2, 1000),
    hide: Names,
    /** The scene is these columns alone. */
    show: Names,
    /** Fields to show although they give an outcome away or identify people. `props.key` is a key in a JSON cell. */
    keep: Names,
    /** A query over `source` that gives the rows to import. */
    sql: Name,
    /** A table with a row for each item, whose columns join the scene. */
    items: Name,
    /** A table with a row for each user. */
    profiles: Name,
    /** The names of the columns, for a file with no header. */
    columns: Names,
    itemColumns: Names,
    profileColumns: Names,
    /** The sheet of a workbook. */
    sheet: Name,
    /** `none`: a quote is an ordinary character. `strict`: it always encloses a cell, however many lines that has. */
    quotes: z.enum(['strict', 'none']),
    delimiter: z
      .string()
      .transform((mark) => (['tab', '\\t'].includes(mark) ? '\t' : mark))
      .pipe(
        z.string().regex(/^[^"\w\r\n\u0080-\uffff]{1,4}$/, 'use up to four ASCII marks, such as ";" or "::", or "tab"'),
      ),
    decimal: z.enum(['point', 'comma']),
    encoding: z.string().refine(
      accepted((label) => new TextDecoder(label)),
      'use an encoding such as windows-1252 or gbk',
    ),
    dateOrder: z.enum(DATE_ORDERS),
    timeZone: z.string().refine(
      accepted((timeZone) => /^[a-z]+\/|^utc$/i.test(timeZone) && new Intl.DateTimeFormat('en', { timeZone })),
      'use a zone such as Asia/Shanghai',
    ),
    timeFormat: z
      .string()
      .regex(
        /^(seconds|milliseconds|spreadsheet)$|%/,
        'use seconds, milliseconds, spreadsheet or a pattern such as %d.%m.%Y',
      ),
  })
  .partial();
export type Recipe = z.infer<typeof Recipe>;

const Overrides = z.record(z.string(), z.record(z.string(), z.json()));

const Preset = z.strictObject({
  recipe: Recipe,
  /** How the names of the log's files start, in a folder, and the name of the table of items beside them. */
  files: Name,
  items: Name.optional(),
  /** A table beside them of what each user took earlier, and its columns of lists. */
  history: z.strictObject({ file: Name, items: Name, times: Name }).optional(),
  /** The data comes in several layouts, so an outcome's column need not be there. */
  hasLayouts: z.boolean().default(false),
  synthetic: z.boolean().default(false),
  /** Rows outside these times are faults of the published file, and are left out. */
  period: z.tuple([z.iso.datetime(), z.iso.datetime()]).optional(),
  /** What to tell the user when the table has a column. */
  notices: z.record(z.string(), z.string()).default({}),
  /** These replace what is inferred for the scenario, a question or a field. */
  scenario: z.strictObject({ key: Name, label: z.strictObject({ en: z.string(), zh: z.string() }) }),
  questions: Overrides,
  fields: Overrides,
});
export type Preset = z.infer<typeof Preset>;

export function presetNames(): string[] {
  return readdirSync(packagePath('data', 'presets'))
    .map((file) => basename(file, '.json'))
    .sort();
}

export function presetNamed(name: string): Preset {
  const file = choose('--preset', name, Object.fromEntries(presetNames().map((each) => [each, `${each}.json`])));
  return parseWith(Preset, packageJson('data', 'presets', file), file);
}

/** The files of a published data set, given its folder or its log. */
export function presetFiles(source: string, preset: Preset): { files: string[]; items: string | undefined } {
  const named =
    (start: string): ((file: string) => boolean) =>
    (file) =>
      stemOf(file).toLowerCase().startsWith(start);
  const files = isFolder(source) ? tableFiles(source).filter(named(preset.files)) : [source];
  const [first] = files;
  if (first === undefined)
    throw new InputError(`${source} has no table whose name starts with "${preset.files}". Name the file.`);
  const beside = readdirSync(dirname(first)).sort();
  const items = preset.items === undefined ? undefined : beside.find(named(preset.items));
  return { files, items: items && join(dirname(first), items) };
}
