import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { InputError } from '../../src/base/errors.js';
import { isFolder, listFolder } from '../../src/base/files.js';
import { KINDS, type Kind, TIERS, type Tier } from './pairs.js';

export interface PairFile {
  path: string;
  tier?: Tier;
  kind?: Kind;
}

/** In each pair of a built set. The published layouts have none. */
export const SET_VERSION = 1;
export const PAIRS_FILE = 'pairs.jsonl';
export const PERSONAS_FILE = 'personas.jsonl';

/** Any spelling that the published files use. */
export function tierNamed(name: string): Tier | undefined {
  const plain = name.trim().toLowerCase();
  return plain === 'mid' ? 'medium' : TIERS.find((tier) => tier === plain);
}

export function kindNamed(name: string): Kind | undefined {
  const plain = name.trim().toLowerCase();
  return plain === 'spedific' ? 'specific' : KINDS.find((kind) => kind === plain);
}

export function namesIn(folder: string): string[] {
  return listFolder(folder).filter((name) => !name.startsWith('.'));
}

/** What a path such as `general_mid.jsonl` or `general/medium.jsonl` says of its rows. */
function described(path: string): PairFile {
  const [, kind, tier = ''] = /^(?:([a-z]+)_)?([a-z]+)\.jsonl(?:\.gz)?$/i.exec(basename(path)) ?? [];
  return { path, tier: tierNamed(tier), kind: kindNamed(kind ?? basename(dirname(resolve(path)))) };
}

/** The files of pairs in either published layout or in a built set, or the one file that was named. */
export function pairFilesOf(data: string): PairFile[] {
  if (!isFolder(data)) return [described(data)];
  if (existsSync(join(data, PAIRS_FILE))) return [{ path: join(data, PAIRS_FILE) }];
  const inside = (folder: string): string[] => namesIn(folder).map((name) => join(folder, name));
  const roots = [data, ...inside(data).filter((path) => basename(path) === 'data' && isFolder(path))];
  const byKind = roots.flatMap(inside).filter((path) => kindNamed(basename(path)) && isFolder(path));
  const files = [...roots, ...byKind]
    .flatMap(inside)
    .map(described)
    .filter(({ tier, kind }) => tier && kind);
  if (files.length === 0) {
    throw new InputError(
      `${data} holds no pairs. It needs general_easy.jsonl and the like, data/general/easy.jsonl and the like, or ${PAIRS_FILE}; or name one file.`,
    );
  }
  for (const file of files) {
    const twin = files.find(({ tier, kind }) => tier === file.tier && kind === file.kind);
    if (twin !== file)
      throw new InputError(`${twin?.path} and ${file.path} both hold the ${file.kind} ${file.tier} pairs. Remove one.`);
  }
  return files;
}

/** Where a layout keeps the personas for this file of pairs. */
export function personasBeside({ path, tier, kind }: PairFile): string | undefined {
  const folder = dirname(path);
  const above = tier && kind ? [join(folder, '..'), join(folder, '..', '..')] : [];
  const published = [folder, ...above].flatMap((root) => [
    join(root, 'persona_all'),
    join(root, 'persona', 'all_personas.jsonl'),
  ]);
  return [join(folder, PERSONAS_FILE), ...published].find((candidate) => existsSync(candidate));
}
