// A session is a run of one user's events that ends where they leave.
import type { Event } from './event.js';
import { isRate, type Question, type Scenario, scenarioOf, type Taxonomy } from './taxonomy.js';

/** Names the action, its question, and the tag of an event after which the user left. */
export const LEAVES = 'leaves';

export const isLeaving = (question: Question): boolean => question.action === LEAVES && isRate(question);

export const leavingIn = ({ questions, tags }: Scenario): Question | undefined =>
  LEAVES in tags ? questions.find(isLeaving) : undefined;

export const hasSessions = ({ scenarios }: Taxonomy): boolean => scenarios.every(leavingIn);

/** Undefined where the log does not say, as at its very end. */
export function leftAfter({ scenario, outcomes }: Event, taxonomy: Taxonomy): boolean | undefined {
  const outcome = outcomes[leavingIn(scenarioOf(taxonomy, scenario))?.key ?? LEAVES];
  return outcome === undefined ? undefined : outcome === 1;
}

/** The newest events of a past that are in a session which is still open. A gap in the past hides what came before it. */
export function openSession(past: readonly Event[]): readonly Event[] {
  let start = past.length;
  for (let event = past[start - 1]; event && !event.tags.includes(LEAVES); event = past[start - 1]) {
    if ((past[start]?.index ?? event.index + 1) !== event.index + 1) break;
    start -= 1;
  }
  return past.slice(start);
}
