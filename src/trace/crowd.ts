import type { Event } from './event.js';

/** For a yes-or-no question, `sum / count` is the rate. */
export interface Tally {
  readonly count: number;
  readonly sum: number;
}

/** By question. A question that nobody has met is absent. */
export type Tallies = Readonly<Record<string, Tally>>;

/** For each of some options: how often it was taken, how often from a slate, and how often guesses would have done that. */
export type OptionCounts = Readonly<Record<'taken' | 'won' | 'due', ArrayLike<number>>>;

export interface OptionTallies extends OptionCounts {
  /** Over all choices: how many there were, and how many options they took. */
  readonly picks: Tally;
}

export interface Popularity extends OptionTallies {
  /** The same in some spans just before, longest first. */
  readonly lately: readonly OptionCounts[];
}

/** Another user's event, beside what everyone else had done before it: on everything, and on its item. */
export interface PeerEvent {
  readonly user: string;
  readonly event: Event;
  readonly rates: Tallies;
  readonly item: Tallies;
  /** By question, for each choice that it offered. */
  readonly popularity?: Readonly<Record<string, Popularity>>;
}

export interface Peers {
  /** Lists with the same `sample` hold the same objects for a user's events. */
  readonly sample: symbol;
  readonly group: symbol;
  /** How many events there are. Reading `events` copies them all. */
  readonly size: number;
  readonly events: readonly PeerEvent[];
}

/** The other users of the whole dataset, as they were surely before one moment. */
export interface Crowd {
  /** All their outcomes, up to the last whole hour. */
  rates(): Promise<Tallies>;
  /** Their outcomes on one item. With `before`, only up to that earlier time: a later one changes nothing. */
  item(item: string, before?: number): Promise<Tallies>;
  /** What they did with some options of a choice. `before` is as for an item. */
  options?(question: string, ids: readonly string[], before?: number): Promise<OptionTallies>;
  /** The past of one of them, who is always the same for a user and a seed. Empty when there is no one else. */
  stranger(): Promise<readonly Event[]>;
  /**
   * A sample of their events to learn from, in the order that they ended. Two lists with the same `group` begin alike,
   * whoever they are for, so what is learnt from one serves the other.
   */
  peers?(): Promise<Peers>;
}
