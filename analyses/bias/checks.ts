import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { writeJson } from '../../src/base/files.js';
import { cachePath, packagePath } from '../../src/base/paths.js';
import { readStored } from '../../src/base/read.js';
import { MIN_CLUSTERS } from '../../src/scoring/inference.js';

export const LEXICON = { model: 'lexicon', id: 'lexicon' } as const;
const VERSION = 1;

const Figure = z.object({
  value: z.number().nullable(),
  interval: z.tuple([z.number(), z.number()]).readonly().nullable(),
});

const JudgeCheck = z.object({
  judge: z.string(),
  /** The labelled file's name, and the hash of its rows. */
  file: z.string(),
  hash: z.string(),
  scale: z.string(),
  /** The rows put to the judge, and those that it marked. */
  rows: z.number(),
  marked: z.number(),
  spearman: Figure,
  /** The share of marks that equal the label, both rounded, and Cohen's kappa with quadratic weights. */
  exact: Figure.nullable(),
  kappa: Figure.nullable(),
  /** The judge's mark less people's, on average. */
  offset: Figure.nullable(),
  /** For sentiment: the share of messages that each calls negative. */
  negative: z.object({ people: z.number(), judge: z.number() }).optional(),
  note: z.string().optional(),
});
/** How far a judge agrees with people on one labelled file. */
export type JudgeCheck = z.infer<typeof JudgeCheck>;

const Stored = z.object({ version: z.number().int(), check: JudgeCheck });

/**
 * Keeps a check in the cache, where every later bias report of this judge finds it. A smaller one never replaces it,
 * and one too small for an interval is a trial that vouches for nothing.
 */
export function keepCheck(judgeId: string, check: JudgeCheck): void {
  if (check.rows < MIN_CLUSTERS) return;
  const path = cachePath('judge-checks', judgeId, `${check.scale}-${check.hash}.json`);
  if (!existsSync(path) || readCheck(path).marked <= check.marked) writeJson(path, { version: VERSION, check });
}

/** The lexicon ships with one check. */
export function checksOf(judgeId: string): JudgeCheck[] {
  const folder = cachePath('judge-checks', judgeId);
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith('.json')) : [];
  const paths = [
    ...(judgeId === LEXICON.id ? [packagePath('data', 'lexicon-check.json')] : []),
    ...names.sort().map((name) => join(folder, name)),
  ];
  return [...new Map(paths.map(readCheck).map((check) => [`${check.scale} ${check.hash}`, check])).values()];
}

function readCheck(path: string): JudgeCheck {
  return readStored(path, Stored, VERSION).check;
}
