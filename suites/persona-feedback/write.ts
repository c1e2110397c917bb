import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { mean } from 'simple-statistics';
import { InputError } from '../../src/base/errors.js';
import { writeAtomic } from '../../src/base/files.js';
import { type Json, jsonLines } from '../../src/base/json.js';
import type { Estimate } from '../../src/scoring/inference.js';
import { PAIRS_FILE, PERSONAS_FILE, SET_VERSION } from './layouts.js';
import { longerCredit, type Pair, TIERS, type Tier } from './pairs.js';
import { decided, kappaOf, MIN_VOTES, type Voted, votesIn } from './votes.js';

/** Every pair that was made, for people to label, whether or not the judges agreed on it. */
export const CANDIDATES_FILE = 'candidates.jsonl';

export interface SetSummary {
  folder: string;
  labels: 'people' | 'model';
  personas: number;
  /** Those in the set, by tier. */
  pairs: number;
  tiers: Record<Tier, number>;
  /** Left out: the votes were too even, or there were too few. */
  split: number;
  unvoted: number;
  /** Fleiss'. */
  kappa: Omit<Estimate, 'clusters'>;
  /** What `baseline:longer` scores on the set. */
  longer: number | null;
}

export function refuseToReplace(folder: string): void {
  const file = [PAIRS_FILE, PERSONAS_FILE, CANDIDATES_FILE].find((name) => existsSync(join(folder, name)));
  if (file) throw new InputError(`${folder} already has a ${file}, which would be lost. Choose another --out.`);
}

export function writePairs(path: string, pairs: readonly Pair[]): void {
  const rows = pairs.map(({ id: _, persona, question, chosen, rejected, ...rest }) => ({
    version: SET_VERSION,
    user_id: persona,
    question,
    chosen,
    reject: rejected,
    ...rest,
  }));
  writeAtomic(path, jsonLines(rows));
}

/** Writes the pairs that the votes decide, as a folder that `readPairs` reads. */
export function writeSet(
  folder: string,
  personas: ReadonlyMap<string, Json>,
  voted: readonly Voted[],
  labels: SetSummary['labels'],
): SetSummary {
  const pairs = voted.flatMap((one) => decided(one, labels) ?? []);
  const unvoted = voted.filter((one) => votesIn(one) < MIN_VOTES).length;
  writeAtomic(join(folder, PERSONAS_FILE), jsonLines([...personas].map(([id, persona]) => ({ user_id: id, persona }))));
  writePairs(join(folder, PAIRS_FILE), pairs);
  const inTier = (tier: Tier): [Tier, number] => [tier, pairs.filter((pair) => pair.tier === tier).length];
  return {
    folder,
    labels,
    personas: new Set(pairs.map(({ persona }) => persona)).size,
    pairs: pairs.length,
    tiers: Object.fromEntries(TIERS.map(inTier)) as Record<Tier, number>,
    split: voted.length - unvoted - pairs.length,
    unvoted,
    kappa: kappaOf(voted),
    longer: pairs.length > 0 ? 100 * mean(pairs.map(longerCredit)) : null,
  };
}
