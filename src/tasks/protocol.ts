import type { Event, Outline } from '../trace/event.js';
import type { Question } from '../trace/taxonomy.js';

export interface Pick {
  index: number;
  weight: number;
}

/** The rules of one benchmark method, for one dataset and selection. */
export interface Protocol {
  /** Events with any of these tags are in no past, crowd or sample. */
  readonly leftOut: readonly string[];
  /** What a user needs in order to take part, for the message when nobody has it. */
  readonly needs: string;
  /** A user's targets in order, or undefined where the user does not qualify. */
  pick(user: string, outline: readonly Outline[]): Pick[] | undefined;
  /** Of the users, given in id order, those who may be chosen, in the order that `choose` tries them. */
  candidates(users: readonly string[]): readonly string[];
  /** Chooses among the `candidates`. Those for whom `qualifies` is false are never chosen. */
  choose(candidates: readonly string[], qualifies: (user: string) => Promise<boolean>): Promise<string[]>;
  /** The events of the history period, without those left out. */
  history<T extends Outline>(timeline: readonly T[]): T[];
  /** The events that can be in a past, in the order that they enter it. */
  entering<T extends Outline>(timeline: readonly T[]): T[];
  isBefore(event: Outline, target: Omit<Outline, 'scenario' | 'tags'>): boolean;
  /** The question as this protocol scores it, or undefined where it never asks it. */
  adapt(question: Question): Question | undefined;
  /** Whether it is asked of one event. `known` says whether the event has a truth for it. */
  asks(question: Question, event: Event, known: boolean): boolean;
}

export function hasTag(event: Outline, tags: readonly string[]): boolean {
  return event.tags.some((tag) => tags.includes(tag));
}

/** Gives the past of each target in turn. The one array grows, so a long timeline is never copied. */
export function pastWalker<T extends Outline>(
  protocol: Protocol,
  timeline: readonly T[],
): (target: Parameters<Protocol['isBefore']>[1]) => readonly T[] {
  const waiting = protocol.entering(timeline);
  const past: T[] = [];
  return (target) => {
    for (let next = waiting[past.length]; next && protocol.isBefore(next, target); next = waiting[past.length]) {
      past.push(next);
    }
    return past;
  };
}
