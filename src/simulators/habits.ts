import { remembered } from '../base/collections.js';
import type { Tally } from '../trace/crowd.js';
import type { Event } from '../trace/event.js';
import type { Answer } from '../trace/questions/kind.js';
import { isNumeric, kindOf, type Question, scenarioOf, type Taxonomy } from '../trace/taxonomy.js';

export interface Habit extends Tally {
  readonly last: number;
}

/** A running count of what one user did, by question. */
export interface Habits {
  /** Takes in the events of a growing past that it has not yet seen. */
  catchUp(past: readonly Event[]): Habits;
  of(question: Question): Habit | undefined;
  /** For a question that is no rate or amount. */
  lastAnswer(question: Question): Answer | undefined;
}

type Counting = { count: number; sum: number; last: number };

const noHabit = (): Counting => ({ count: 0, sum: 0, last: 0 });

export function createHabits(taxonomy: Taxonomy): Habits {
  const tallies = new Map<string, Counting>();
  const answers = new Map<string, Answer>();
  /** By scenario: its questions, and for each that has been met, its tally. */
  const scenarios = new Map<string, { numeric: { key: string; tally: Counting | undefined }[]; others: Question[] }>();
  function questionsOf(scenario: string) {
    const { questions } = scenarioOf(taxonomy, scenario);
    const numeric = questions.filter(isNumeric).map(({ key }) => ({ key, tally: undefined }));
    return { numeric, others: questions.filter((question) => !isNumeric(question)) };
  }

  function add(event: Event): void {
    const { scenario, outcomes } = event;
    const { numeric, others } = scenarios.get(scenario) ?? remembered(scenarios, scenario, () => questionsOf(scenario));
    for (const question of others) {
      const truth = kindOf(question).truth(question, event);
      if (truth !== undefined) answers.set(question.key, truth);
    }
    for (const each of numeric) {
      const outcome = outcomes[each.key];
      if (outcome === undefined) continue;
      each.tally ??= remembered(tallies, each.key, noHabit);
      each.tally.count += 1;
      each.tally.sum += outcome;
      each.tally.last = outcome;
    }
  }

  let seen = 0;
  const habits: Habits = {
    catchUp(past) {
      for (let place = seen; place < past.length; place++) add(past[place] as Event);
      seen = past.length;
      return habits;
    },
    of: ({ key }) => tallies.get(key),
    lastAnswer: ({ key }) => answers.get(key),
  };
  return habits;
}
