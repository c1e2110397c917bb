import { existsSync, rmdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, InputError } from '../base/errors.js';
import { writeJson } from '../base/files.js';
import { VERSION } from '../base/paths.js';
import { CHARGE, type Charge } from '../models/usage.js';
import { keepWordings, keptWordings, PROMPTS_FILE, type Templates } from '../text/templates.js';
import { differences } from './differences.js';
import { EXCHANGES_FOLDER } from './exchanges/format.js';
import { HEADER_FILE, type Header, isJobFolder, JOURNAL_FILE, RUN_FORMAT, readHeader } from './folder.js';
import type { Shapes } from './journal.js';
import { type Journal, memoryJournal, openJournal, readJournal } from './journal.js';
import { lockFolder } from './lock.js';

export interface JobSpec {
  /** Such as `eval` or `persona`. Commands that read a folder tell it by this. */
  kind: string;

  folder: string;
  /** All that shapes the results. Once the folder holds one, a change is refused by name. Never put a key here. */
  settings: object;
  /** The flag for a setting's dotted path, where that is not its last part in kebab case. */
  flags?: Readonly<Record<string, string>>;
  /** Those whose hash is the setting `prompts`. The folder keeps them. */
  templates?: Templates;
  /** The command line that repeats the job. */
  command?: string;
  /** Types of record that cost nothing to make again. A folder with only these is not yet bound to its settings. */
  free?: readonly string[];
  shapes?: Shapes;
  /** What this kind of job writes in its folder, besides what any run may. */
  files?: readonly string[];
}

interface Claim {
  journal: Journal;
  /** With `discard`, a folder that holds no result is left as if the job had never begun. */
  release(discard: boolean): void;
}

/** The type of record that marks a piece of work as having failed once. */
export const FAILED = 'failed';
/** What a job and its gateway note down even when every request is refused. */
const REMARKS = ['note', 'warning', 'server', 'form', 'takes', 'served', FAILED, CHARGE];
const OUTPUTS = [
  JOURNAL_FILE,
  PROMPTS_FILE,
  'predictions.jsonl',
  'scores.json',
  'report.html',
  'manifest.json',
  EXCHANGES_FOLDER,
];
const LATER = [
  'predictions.calibrated.jsonl',
  'calibration.json',
  'forecast.json',
  'tries.jsonl',
  'dialogues.jsonl',
  'tone.json',
  'unsent',
];

/** Locks a job's folder and opens its journal. A dry run checks the same things, and writes nothing. */
export async function claimFolder(spec: JobSpec, dryRun: boolean): Promise<Claim> {
  const { folder } = spec;
  const journalPath = join(folder, JOURNAL_FILE);
  if (dryRun) {
    return { journal: resumes(spec) ? readJournal(journalPath, spec.shapes) : memoryJournal(), release: () => {} };
  }
  const existed = existsSync(folder);
  if (existed && !statSync(folder).isDirectory()) throw new InputError(`${folder} is a file. Give --out a folder.`);
  const unlock = await lockFolder(folder);
  try {
    if (!resumes(spec)) {
      remove(folder, [JOURNAL_FILE, PROMPTS_FILE, EXCHANGES_FOLDER]);
      writeJson(join(folder, HEADER_FILE), headerOf(spec));
    }
    if (spec.templates) keepWordings(folder, [spec.templates.wording]);
    const journal = openJournal(journalPath, spec.shapes);
    const release = (discard: boolean): void => {
      const unused = discard && !holdsResults(journal, spec);
      try {
        journal.close();
        if (unused) remove(folder, [...OUTPUTS, HEADER_FILE]);
      } finally {
        unlock();
      }
      if (unused && !existed) removeIfEmpty(folder);
    };
    return { journal, release };
  } catch (error) {
    unlock();
    throw error;
  }
}

export function headerOf({ kind, command = '', settings }: JobSpec): Header {
  return {
    format: 'omni-run',
    version: RUN_FORMAT,
    kind,
    release: VERSION,
    command,
    settings: { ...settings },
  };
}

function resumes(spec: JobSpec): boolean {
  const { folder } = spec;
  if (!isJobFolder(folder)) {
    const inTheWay = [...OUTPUTS, ...LATER, ...(spec.files ?? [])].find((name) => existsSync(join(folder, name)));
    if (!inTheWay) return false;
    throw new InputError(`${folder} is not a run, and its ${inTheWay} would be lost. Choose another --out.`);
  }
  const header = readHeader(folder);
  if (header.kind !== spec.kind) {
    throw new InputError(`${folder} holds a run of "${header.kind}". Choose another --out.`);
  }
  const changed = differences(header.settings, spec.settings, spec.flags);
  if (changed.length === 0) return true;
  if (!isBound(spec)) return false;
  const isReworded = spec.templates && header.settings.prompts && header.settings.prompts !== spec.templates.hash;
  if (isReworded && keptWordings(folder).length === 0) {
    throw new InputError(
      `${folder} was begun with other prompts, by release ${header.release}, which kept no copy of them. So this release cannot resume it. Nothing is lost: its answers still open and score. Finish it with that release, or choose another --out.`,
    );
  }
  const fix = isReworded ? `Use its settings, and --prompts ${folder},` : 'Use its settings';
  throw new InputError(
    `${folder} was begun with other settings: ${changed.join('; ')}. ${fix} to resume it, or choose another --out.`,
  );
}

/** Whether a folder's settings are frozen, which they are once it holds a result. */
export function isBound(spec: JobSpec): boolean {
  return holdsResults(readJournal(join(spec.folder, JOURNAL_FILE)), spec);
}

function holdsResults(journal: Journal, { free = [] }: JobSpec): boolean {
  const isCharged = [...journal.all<Charge>(CHARGE).values()].some(({ state }) => state !== 'free');
  return isCharged || journal.types().some((type) => ![...REMARKS, ...free].includes(type));
}

function remove(folder: string, names: readonly string[]): void {
  for (const name of names) rmSync(join(folder, name), { force: true, recursive: name === EXCHANGES_FOLDER });
}

function removeIfEmpty(folder: string): void {
  try {
    rmdirSync(folder);
  } catch (error) {
    if (codeOf(error) !== 'ENOTEMPTY') throw error;
  }
}
