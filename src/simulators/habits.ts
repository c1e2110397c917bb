import { remembered } from '../base/collections.js';
import { utteranceOf } from '../trace/content.js';
import type { Tally } from '../trace/crowd.js';
import type { Event } from '../trace/event.js';
import { type Question, scenarioOf, type Taxonomy } from '../trace/taxonomy.js';

export interface Habit extends Tally {
  readonly last: number;
}

/** A running count of what one user did, by question. */
export interface Habits {
  /** Takes in the events of a growing past that it has not yet seen. */
  catchUp(past: readonly Event[]): Habits;
  of(question: Question): Habit | undefined;
  lastWords(question: Question): string | undefined;
}

const noHabit = (): { count: number; sum: number; last: number } => ({ count: 0, sum: 0, last: 0 });

export function createHabits(taxonomy: Taxonomy): Habits {
  const tallies = new Map<string, ReturnType<typeof noHabit>>();
  const words = new Map<string, string>();
  let seen = 0;
  const habits: Habits = {
    catchUp(past) {
      for (const event of past.slice(seen)) {
        for (const question of scenarioOf(taxonomy, event.scenario).questions) {
          const written = question.kind === 'text' && utteranceOf(event, question.truth);
          if (written) words.set(question.key, written.text);
        }
        const { outcomes } = event;
        for (const key in outcomes) {
          const outcome = outcomes[key] as number;
          const tally = remembered(tallies, key, noHabit);
          tally.count += 1;
          tally.sum += outcome;
          tally.last = outcome;
        }
      }
      seen = past.length;
      return habits;
    },
    of: ({ key }) => tallies.get(key),
    lastWords: ({ key }) => words.get(key),
  };
  return habits;
}
