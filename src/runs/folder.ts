import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { InputError } from '../base/errors.js';
import { writeJson } from '../base/files.js';
import { hashOf } from '../base/hash.js';
import { hasMark, REPORT_PAGE } from '../base/own-files.js';
import { readStored } from '../base/read.js';
import type { Shapes } from './journal.js';
import { type Journal, readJournal } from './journal.js';

export const RUN_FORMAT = 2;
export const HEADER_FILE = 'run.json';
export const JOURNAL_FILE = 'journal.jsonl';

const Header = z.object({
  format: z.literal('omni-run'),
  version: z.number().int(),
  /** What made the folder, such as `eval` or `persona`. */
  kind: z.string(),
  release: z.string(),
  command: z.string(),
  settings: z.record(z.string(), z.unknown()),
});
export type Header = z.infer<typeof Header>;

export function isJobFolder(folder: string): boolean {
  return existsSync(join(folder, HEADER_FILE));
}

/** The run that was probably meant: the one that holds this file, or one inside this folder. */
function runNear(path: string): string | undefined {
  if (!existsSync(path)) return undefined;
  const near = statSync(path).isDirectory() ? readdirSync(path).map((name) => join(path, name)) : [dirname(path)];
  return near.find(isJobFolder);
}

export function readHeader(folder: string): Header {
  if (!isJobFolder(folder)) {
    const fault = existsSync(folder) ? `is not a run: it has no ${HEADER_FILE}` : 'does not exist';
    const near = runNear(folder);
    throw new InputError(
      `${folder} ${fault}. Name a folder that an evaluation wrote${near ? `, such as ${near}` : ''}.`,
    );
  }
  const path = join(folder, HEADER_FILE);
  return readStored(path, Header, RUN_FORMAT);
}

/** A job's folder, to read. With `kind`, another kind is refused. */
export function readJob(
  folder: string,
  kind?: string,
  shapes?: Shapes,
  unread?: readonly string[],
): { header: Header; journal: Journal } {
  const header = readHeader(folder);
  if (kind !== undefined && header.kind !== kind) {
    throw new InputError(`${folder} is a run of "${header.kind}", and this needs one of "${kind}". Name another.`);
  }
  return { header, journal: readJournal(join(folder, JOURNAL_FILE), shapes, unread) };
}

/** `runs/<parts>-<hash of the settings>`: the same command finds it again, and another never does. */
export function defaultFolder(parts: readonly (string | number)[], settings: object): string {
  const slugs = parts.map((part) =>
    String(part)
      .replace(/[^\p{L}\p{N}.]+/gu, '-')
      .slice(-32)
      .replace(/^[-.]+|[-.]+$/g, ''),
  );
  return join('runs', [...slugs.filter(Boolean), hashOf(settings).slice(0, 8)].join('-'));
}

/** Writes the file that a folder's report is drawn from. A report of other figures goes, since none may replace it. */
export function writeResult(folder: string, name: string, result: object): void {
  const path = join(folder, name);
  const textOf = (): string | undefined => (existsSync(path) ? readFileSync(path, 'utf8') : undefined);
  const before = textOf();
  writeJson(path, result);
  const report = join(folder, 'report.html');
  if (textOf() !== before && hasMark(report, REPORT_PAGE)) rmSync(report);
}
