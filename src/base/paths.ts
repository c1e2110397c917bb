import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import envPaths from 'env-paths';

// This file moves when it is built, so the root is searched for.
function findRoot(folder: string): string {
  return existsSync(join(folder, 'package.json')) ? folder : findRoot(dirname(folder));
}

const here = dirname(fileURLToPath(import.meta.url));
const root = findRoot(here);

/** What a worker process runs. It is bundled if this process is. */
export const WORKER_PROGRAM =
  basename(here) === 'bundle' ? join(here, 'worker.js') : join(root, 'dist', 'suites', 'worker.js');

/** A file that ships with the package, such as `packagePath('data', 'prices.json')`. */
export function packagePath(...parts: readonly string[]): string {
  return join(root, ...parts);
}

export function packageJson(...parts: readonly string[]): unknown {
  return JSON.parse(readFileSync(packagePath(...parts), 'utf8'));
}

export const VERSION = (packageJson('package.json') as { version: string }).version;

export function cachePath(...parts: readonly string[]): string {
  return resolve(process.env.OMNI_CACHE_DIR || envPaths('omni-eval', { suffix: '' }).cache, ...parts);
}
