import { drawFor } from '../base/hash.js';
import type { Split } from './selection.js';

/** 60% train, 20% dev and 20% test, by the user's id alone: no seed, flag or other user ever moves one. */
export function splitOf(user: string): Split {
  const draw = drawFor('split', user);
  if (draw < 0.6) return 'train';
  return draw < 0.8 ? 'dev' : 'test';
}

export function inSplit(user: string, split: Split | undefined): boolean {
  return split === undefined || splitOf(user) === split;
}
