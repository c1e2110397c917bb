/** Who holds money for work in flight. A plug-in's answer may wait on our models, but never the other way round. */
export type Spender = 'models' | 'plugin';

/** US dollars of a limit. `total` is all that is spent or held, and `flying` its parts that are soon to be settled. */
export interface Use {
  total: number;
  flying: Record<Spender, number>;
}

export const noUse = (): Use => ({ total: 0, flying: { models: 0, plugin: 0 } });

/** Sums of dollars drift by less than this. */
export const CRUMB = 1e-9;

/** The other runs under one limit. */
export interface Others {
  /** Claims an amount on top of this run's use, if the others leave room for it. */
  claim(own: Use, amount: number): boolean;
  /** Tells them of this run's use, if it has passed its claim. */
  tell(own: Use): void;
  /** Theirs, when it was last looked at. */
  use(): Use;
}

/** What `--max-cost` leaves, for all who spend under it: this run's models and plug-in, and any other runs. */
export interface Limit {
  dollars: number;
  /** Counts an amount as spent or held. A negative one comes back. */
  add(amount: number): void;
  /** Marks a part of what was added as in flight, or with a negative amount as landed. */
  fly(spender: Spender, amount: number): void;
  fits(amount: number): boolean;
  /** For a spender with nothing in flight: whether others' work may yet leave room for an amount that does not fit. */
  isWorthWaiting(spender: Spender, amount: number): boolean;
  /** What is spent or may be billed, by all runs, apart from work in flight. */
  settled(): number;
}

/** How long to wait before asking again. It varies, so that two runs which claimed the same room part ways. */
export const askAgainMs = (): number => 100 + 200 * Math.random();

export function openLimit(dollars = Infinity, others?: Others): Limit {
  const own = noUse();
  const overAll = (part: (use: Use) => number): number => part(own) + part(others?.use() ?? noUse());
  return {
    dollars,
    add(amount) {
      own.total += amount;
      others?.tell(own);
    },
    fly(spender, amount) {
      own.flying[spender] += amount;
    },
    fits: (amount) => amount <= 0 || (others ? others.claim(own, amount) : own.total + amount <= dollars + CRUMB),
    isWorthWaiting(spender, amount) {
      const mayReturn = overAll(({ flying }) => flying.models + (spender === 'plugin' ? flying.plugin : 0));
      return mayReturn > CRUMB && overAll(({ total }) => total) - mayReturn + amount <= dollars + CRUMB;
    },
    settled: () => overAll(({ total, flying }) => total - flying.models - flying.plugin),
  };
}
