import { existsSync, readdirSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { InputError } from '../../base/errors.js';
import { fileError } from '../../base/files.js';

interface SourceFiles {
  folder: boolean;
  traces: string[];
  seedOffsets: string | undefined;
}

export const SEED_OFFSETS = 'seed_offsets.json';
const TABLE_ADVICE = 'For a table, run `omni import` first, and name the dataset that it writes.';

function tracesIn(folder: string): string[] {
  const traces = readdirSync(folder)
    .filter((name) => /^[^.].*\.json(\.gz)?$/is.test(name) && name !== SEED_OFFSETS)
    .sort()
    .map((name) => join(folder, name));
  if (traces.length > 0) return traces;
  throw new InputError(
    `${folder} is no dataset and has no .json files. Name the folder that holds them. ${TABLE_ADVICE}`,
  );
}

/** The files that make up an OmniBehavior source. */
export function sourceFiles(source: string): SourceFiles {
  try {
    const stats = statSync(source);
    const folder = stats.isDirectory();
    if (!folder && !stats.isFile())
      throw new InputError(`${source} is not a regular file. Save the data to one first.`);
    if (!folder && /\.(csv|tsv|parquet)(\.gz)?$/i.test(source)) {
      throw new InputError(`${source} is not OmniBehavior JSON. ${TABLE_ADVICE}`);
    }
    const home = folder ? resolve(source) : dirname(resolve(source));
    const seedOffsets = [home, dirname(home)].map((place) => join(place, SEED_OFFSETS)).find(existsSync);
    return { folder, traces: folder ? tracesIn(source) : [source], seedOffsets };
  } catch (error) {
    throw fileError(error, source);
  }
}
