// The runs in the viewer's folder. A request names one of these, and never a path.
import { type Dirent, readdirSync, realpathSync } from 'node:fs';
import { basename, isAbsolute, join, relative, sep } from 'node:path';
import { InputError } from '../../src/base/errors.js';
import { EXCHANGES_FOLDER } from '../../src/runs/exchanges/format.js';
import { HEADER_FILE } from '../../src/runs/folder.js';

const MOST_DEPTH = 5;
const PASSED_OVER = /^\.|^node_modules$/;
/** All that is read of a run has such a name. */
const READ = new RegExp(`\\.(jsonl?|br|index)$|^\\.lock-|^${EXCHANGES_FOLDER}$`);

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    // It has gone since, or is someone else's.
    return [];
  }
}

/** By name: the folders that have a header. Links are not followed. `root` is a real path. */
export function foldersIn(root: string): Map<string, string> {
  const found = new Map<string, string>();
  function visit(folder: string, depth: number): void {
    const entries = entriesOf(folder);
    const isJob = entries.some(({ name }) => name === HEADER_FILE);
    if (isJob) found.set(relative(root, folder).replaceAll(sep, '/') || basename(root), folder);
    if (depth === MOST_DEPTH) return;
    for (const entry of entries) {
      const isPassed = PASSED_OVER.test(entry.name) || (isJob && entry.name === EXCHANGES_FOLDER);
      if (entry.isDirectory() && !isPassed) visit(join(folder, entry.name), depth + 1);
    }
  }
  visit(root, 0);
  return found;
}

function leadsInside(root: string, path: string): boolean {
  try {
    const way = relative(root, realpathSync(path));
    return way.split(sep)[0] !== '..' && !isAbsolute(way);
  } catch {
    return false;
  }
}

/** A folder that someone sent may hold a link to a file of the reader's, or a pipe that would never end. */
export function checkConfined(root: string, folder: string): void {
  const refuse = (path: string, fault: string): never => {
    throw new InputError(`${relative(root, path)} ${fault}, so this run is not read. Put a copy in its place.`);
  };
  if (!leadsInside(root, folder)) refuse(folder, 'is gone, or leads out of the viewer’s folder');
  for (const own of [folder, join(folder, EXCHANGES_FOLDER)]) {
    for (const entry of entriesOf(own)) {
      if (!READ.test(entry.name) || entry.isFile() || entry.isDirectory()) continue;
      const path = join(own, entry.name);
      if (!entry.isSymbolicLink()) refuse(path, 'is not a plain file');
      if (!leadsInside(root, path)) refuse(path, 'is a link that leads out of the viewer’s folder');
    }
  }
}
