import { hashOf } from '../../src/base/hash.js';
import type { Json } from '../../src/base/json.js';
import type { Language } from '../../src/trace/event.js';

export const TIERS = ['easy', 'medium', 'hard'] as const;
export const KINDS = ['general', 'specific'] as const;
export type Tier = (typeof TIERS)[number];
export type Kind = (typeof KINDS)[number];

/** Two answers to one persona's question. `chosen` suits the persona better. */
export interface Pair {
  readonly id: string;
  readonly persona: string;
  readonly question: string;
  readonly chosen: string;
  readonly rejected: string;
  readonly tier?: Tier;
  readonly kind?: Kind;
  /** Who chose, where the file says. With `none`, nobody has, and the order of the two means nothing. */
  readonly labels?: 'people' | 'model' | 'none';
}

export interface PairSet {
  readonly name: string;
  /** Of the pairs and their personas, at any path. */
  readonly hash: string;
  readonly language: Language;
  /** It is the built-in sample. */
  readonly sample: boolean;
  readonly pairs: readonly Pair[];
  /** By id: those that some pair names. */
  readonly personas: ReadonlyMap<string, Json>;
}

/** It does not tell which answer was chosen. The letter stops a spreadsheet from reading it as a number. */
export function pairId({ persona, question, chosen, rejected }: Omit<Pair, 'id'>): string {
  return `p${hashOf([persona, question, [chosen, rejected].sort()]).slice(0, 12)}`;
}

/** The two answers in an order that rests on their text alone, and so gives no label away. */
export function blindOrder({ id, chosen, rejected }: Pair): [string, string] {
  return hashOf([id, chosen]) < hashOf([id, rejected]) ? [chosen, rejected] : [rejected, chosen];
}

/** What picking the longer answer earns: 1, 0, or a half for a tie. Length is in code points. */
export function longerCredit({ chosen, rejected }: Pick<Pair, 'chosen' | 'rejected'>): number {
  return (1 + Math.sign([...chosen].length - [...rejected].length)) / 2;
}
