// The track record: a file that says how far each predictor's past effects could be believed.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { FITS, type Tested } from '../../analyses/experiments/backtest.js';
import type { Standing } from '../../analyses/experiments/forecast.js';
import { InputError } from '../../src/base/errors.js';
import type { Feedback } from '../../src/base/feedback.js';
import { checkOwn, jsonKind, writeOwnJson } from '../../src/base/own-files.js';
import { readStored, readText } from '../../src/base/read.js';
import { oneLine } from '../../src/base/strings.js';
import { differences } from '../../src/runs/differences.js';
import type { RunSettings } from '../../src/runs/eval-run.js';
import { MIN_CLUSTERS } from '../../src/scoring/inference.js';
import { folded, quoted } from '../../src/store/tables/table.js';
import { simulatorOf } from '../predict/track-record.js';

export const RECORD_FILE = 'record.json';
const FORMAT = 'omni-track-record';
const VERSION = 1;
const KIND = jsonKind('a track record', FORMAT);

const Size = z.number().min(0);

export const StandingShape = z.object({
  name: z.string(),
  source: z.string(),
  fit: z.enum(FITS),
  correction: z.object({ slope: Size, spread: Size.positive(), growth: Size, studies: z.int().min(MIN_CLUSTERS) }),
  addedPrecision: Size,
  largest: Size,
  lowerIsBetter: z.boolean(),
  questions: z.array(z.string()).optional(),
});

const Entry = StandingShape.extend({
  /** For a run's: all that makes it the same simulator. */
  simulator: z.record(z.string(), z.unknown()).optional(),
  /** The hashes of the data whose users it played. */
  data: z.array(z.string()).optional(),
});
type Entry = z.infer<typeof Entry>;

const Stored = z.object({ format: z.literal(FORMAT), predictors: z.array(Entry).min(1) });

export type Identity = Pick<Entry, 'simulator' | 'data' | 'questions' | 'lowerIsBetter'>;

/** The people are left out: a record follows the simulator to next month's data. */
export function identityOf(settings: RunSettings): Record<string, unknown> {
  return { ...simulatorOf(settings), action: settings.action, data: undefined };
}

export const checkRecordFile = (file: string): void => checkOwn(file, KIND);

/** Gives whether any predictor had enough studies for one. */
export function writeRecord(
  file: string,
  source: string,
  predictors: readonly { name: string; tested: Tested; identity: Identity }[],
): boolean {
  const entries = predictors.flatMap(({ name, identity, tested: { fit, correction, addedPrecision, largest } }) =>
    correction && addedPrecision !== null
      ? [{ name, source, fit, correction, addedPrecision, largest, ...identity } satisfies Entry]
      : [],
  );
  if (entries.length > 0) writeOwnJson(file, { format: FORMAT, version: VERSION, predictors: entries }, KIND);
  return entries.length > 0;
}

/** `path` is the file, or a backtest's folder. */
function readEntries(path: string): Entry[] {
  const file = statSync(path, { throwIfNoEntry: false })?.isDirectory() ? join(path, RECORD_FILE) : path;
  if (!readText(file).includes(FORMAT))
    throw new InputError(`${file} is not a track record. Make one with omni experiment backtest.`);
  return readStored(file, Stored, VERSION).predictors;
}

const standingOf = ({ simulator: _, data: __, ...standing }: Entry): Standing => standing;
const namesOf = (entries: readonly Entry[]): string => entries.map(({ name }) => quoted(name)).join(', ');

/** The record of this very simulator. Another's errors say nothing of it. */
export function recordOfRun(
  path: string,
  { settings, questions }: { settings: RunSettings; questions: readonly { key: string }[] },
  { onNotice }: Feedback,
): Standing {
  const entries = readEntries(path);
  const [nearest] = entries
    .filter(({ simulator }) => simulator)
    .map((entry) => ({ entry, changed: differences(entry.simulator, identityOf(settings), FLAGS) }))
    .sort((a, b) => a.changed.length - b.changed.length);
  const fix = 'Backtest a run of this one, with omni experiment backtest --run.';
  if (!nearest)
    throw new InputError(`${path} was made with another simulator: the table's ${namesOf(entries)}. ${fix}`);
  const { entry, changed } = nearest;
  if (changed.length > 0)
    throw new InputError(`${path} was made with another simulator: ${changed.join('; ')}. ${fix}`);
  if (!questions.some(({ key }) => entry.questions?.includes(key)))
    throw new InputError(
      `${path} is a record of effects on ${oneLine(entry.questions?.join(', ') ?? '')}, which this does not ask. Ask that, or backtest this question.`,
    );
  if (!entry.data?.includes(settings.data.hash))
    onNotice?.(`${path} was made with other people. It holds as far as these, and these tests, are like those.`);
  return standingOf(entry);
}

const FLAGS = { plugins: "a plug-in's files", namedFiles: 'the files that a plug-in names', prompts: 'the prompts' };

/** The record of the predictor that a table's column is named for. */
export function recordOfColumn(path: string, column: string): Standing {
  const entries = readEntries(path);
  const entry =
    entries.find(({ name }) => name === column) ?? entries.find(({ name }) => folded(name) === folded(column));
  if (entry) return standingOf(entry);
  throw new InputError(
    `${path} was made with another simulator: it has ${namesOf(entries)}, and no ${quoted(column)}. Name the column as it was named there, or backtest this one.`,
  );
}
