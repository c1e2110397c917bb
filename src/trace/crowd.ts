import type { Event } from './event.js';

/** For a yes-or-no question, `sum / count` is the rate. */
export interface Tally {
  readonly count: number;
  readonly sum: number;
}

/** By question. A question that nobody has met is absent. */
export type Tallies = Readonly<Record<string, Tally>>;

/** The other users of the whole dataset, as they were surely before one moment. */
export interface Crowd {
  /** All their outcomes, up to the last whole hour. */
  rates(): Promise<Tallies>;
  /** Their outcomes on one item. With `before`, only up to that earlier time: a later one changes nothing. */
  item(item: string, before?: number): Promise<Tallies>;
  /** The past of one of them, who is always the same for a user and a seed. Empty when there is no one else. */
  stranger(): Promise<readonly Event[]>;
}
