import { type CompareOptions, compareRuns } from '../../analyses/compare.js';
import type { Comparison } from '../../analyses/leaderboard.js';
import { InputError } from '../../src/base/errors.js';
import { readHeader } from '../../src/runs/folder.js';
import { loadRun } from '../../src/runs/load.js';
import { distinctFolders } from '../../src/runs/several.js';

export type { CompareOptions };

/** A leaderboard of runs' folders, with paired differences. */
export async function compare(given: readonly string[], options: CompareOptions = {}): Promise<Comparison> {
  const kinds = new Set(given.map((folder) => readHeader(folder).kind));
  if (kinds.size !== 1) {
    throw new InputError(`A leaderboard takes runs of one kind, and these are of: ${[...kinds].join(', ') || 'none'}.`);
  }
  const folders = distinctFolders(given);
  const [kind] = kinds;
  if (kind !== 'persona' && kind !== 'agent') return compareRuns(folders.map(loadRun), options);
  if (options.question !== undefined || options.paper) {
    throw new InputError(`--question and --paper do not apply to runs of "${kind}". Use --metric alone.`);
  }
  return kind === 'persona'
    ? (await import('../persona/runs.js')).comparePersonaRuns(folders, options)
    : (await import('../agent/compare.js')).compareAgentRuns(folders, options);
}
