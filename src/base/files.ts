import { randomUUID } from 'node:crypto';
import {
  appendFileSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { dirname, resolve } from 'node:path';
import { codeOf, InputError, Stop } from './errors.js';

const nameBeside = (path: string): string => `${path}.${process.pid}-${randomUUID().slice(0, 8)}.tmp`;

const staged = new Set<string>();

// A second Ctrl-C ends the process in the middle of its work, and a draft may be gigabytes.
process.on('exit', () => {
  for (const path of staged) discard(path);
});

/** A name beside `path`, to build in before a rename. What is still there when the process ends is removed. */
export function stagingPath(path: string): string {
  const staging = resolve(nameBeside(path));
  staged.add(staging);
  return staging;
}

/** Removes what is at a staging path. */
export function discard(staging: string): void {
  staged.delete(staging);
  try {
    rmSync(staging, { recursive: true, force: true });
  } catch {
    // Such a path could not be written either, and that fault is the one to report.
  }
}

const PART_LENGTH = 2 ** 20;

function writeParts(path: string, parts: Iterable<string>): void {
  writeFileSync(path, '');
  let text = '';
  for (const part of parts) {
    text += part;
    if (text.length < PART_LENGTH) continue;
    appendFileSync(path, text);
    text = '';
  }
  appendFileSync(path, text);
}

/**
 * Writes by rename, so that a reader sees the old file or the new one, never a part. It is for our own folders: a path
 * that the user names takes `writeOwn`.
 */
export function writeAtomic(path: string, content: string | Uint8Array | Iterable<string>): void {
  const staging = nameBeside(path);
  try {
    mkdirSync(dirname(path), { recursive: true });
    if (typeof content === 'string' || content instanceof Uint8Array) writeFileSync(staging, content);
    else writeParts(staging, content);
    renameSync(staging, path);
  } catch (error) {
    discard(staging);
    throw fileError(error, path);
  }
}

export function writeJson(path: string, value: unknown): void {
  writeAtomic(path, `${JSON.stringify(value, null, 2)}\n`);
}

const PATH_FAULTS: Readonly<Record<string, string>> = {
  ENOENT: 'does not exist. Check the path.',
  ENOTDIR: 'has a file where a folder should be. Check the path.',
  EEXIST: 'has a file where a folder should be. Choose another path.',
  EISDIR: 'is a folder. Name a file.',
  EACCES: 'is not open to this user. Change its permissions, or choose another path.',
  EPERM: 'is not open to this user. Change its permissions, or choose another path.',
  EROFS: 'is on a read-only disk. Choose another path.',
  ELOOP: 'is a link that leads back to itself. Check the path.',
  ENAMETOOLONG: 'is too long a name. Choose a shorter one.',
};

/** Words a file system's error for the user. Any other error comes back as it is. */
export function fileError(error: unknown, path: string): unknown {
  const code = codeOf(error) ?? '';
  if (['ENOSPC', 'EDQUOT', 'EFBIG'].includes(code)) {
    return new Stop(`The disk is full, so ${path} could not be written. Free some space and run the command again.`);
  }
  return code in PATH_FAULTS ? new InputError(`${path} ${PATH_FAULTS[code]}`, { cause: error }) : error;
}

/** The names in a folder, in order. */
export function listFolder(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch (error) {
    throw fileError(error, folder);
  }
}

export function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch (error) {
    throw fileError(error, path);
  }
}

/** Marks a file of the cache as used, since pruning goes by that. */
export function touch(file: string): void {
  try {
    utimesSync(file, new Date(), new Date());
  } catch {
    // A cache that cannot be written still serves.
  }
}
