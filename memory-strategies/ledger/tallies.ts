import { median } from 'simple-statistics';
import { remembered } from '../../src/base/collections.js';
import type { Figure, Likeness } from '../../src/simulators/figures.js';
import { createHabits, type Habits } from '../../src/simulators/habits.js';
import type { Event, Scene } from '../../src/trace/event.js';
import { isAmount, isNumeric, scenarioOf, type Taxonomy } from '../../src/trace/taxonomy.js';
import type { Name } from './names.js';

/** A median is of the newest, so that its cost does not grow with the past. */
const MOST_AMOUNTS = 200;
const MOST_CATEGORIES = 3;
/** What nearly all of a scenario's events share tells no more than the scenario does. */
const LARGEST_SHARE = 2 / 3;

/** Plain counts of what the user did, over whole scenarios and over the events that share a name with a scene. */
export interface Tallies {
  add(event: Event, names: readonly Name[]): void;
  /** The closest likeness first. */
  like(scene: Scene, names: readonly Name[]): Figure[];
  /** One for each scenario that the user has met. */
  scenarios(except?: string): Figure[];
}

interface Group {
  events: Event[];
  habits?: Habits;
}

export function createTallies(taxonomy: Taxonomy): Tallies {
  const scenarios = new Map<string, { all: Group; named: Map<Likeness, Map<string, Group>> }>();
  function groupOf(scenario: string, name?: Name): Group | undefined {
    const own = scenarios.get(scenario);
    return name ? own?.named.get(name.of)?.get(name.term) : own?.all;
  }
  const eventsOf = (scenario: string, name?: Name): readonly Event[] => groupOf(scenario, name)?.events ?? [];

  function tallyOf(scenario: string, name?: Name): Figure[] {
    const group = groupOf(scenario, name);
    if (!group) return [];
    group.habits ??= createHabits(taxonomy);
    const habits = group.habits.catchUp(group.events);
    const newest = group.events.slice(-MOST_AMOUNTS);
    const outcomes = scenarioOf(taxonomy, scenario)
      .questions.filter(isNumeric)
      .flatMap((question) => {
        const habit = habits.of(question);
        if (!habit) return [];
        const amounts = isAmount(question) ? newest.flatMap((event) => event.outcomes[question.key] ?? []) : undefined;
        if (amounts?.length === 0) return [];
        return [{ question: question.key, count: habit.count, value: amounts ? median(amounts) : habit.sum }];
      });
    return outcomes.length > 0 ? [{ kind: 'tally', scenario, ...name, count: group.events.length, outcomes }] : [];
  }

  return {
    add(event, names) {
      const { all, named } = remembered(scenarios, event.scenario, () => ({ all: { events: [] }, named: new Map() }));
      all.events.push(event);
      for (const { of, term } of names) {
        const groups = remembered(named, of, () => new Map<string, Group>());
        const group = groups.get(term);
        if (group) group.events.push(event);
        else groups.set(term, { events: [event] });
      }
    },
    like({ scenario }, names) {
      const countOf = (name: Name): number => eventsOf(scenario, name).length;
      const met = names.filter((name) => countOf(name) > 0);
      const telling = met.filter((name) => countOf(name) <= Math.max(1, LARGEST_SHARE * eventsOf(scenario).length));
      const categories = telling.filter(({ of }) => of === 'category').sort((a, b) => countOf(a) - countOf(b));
      const chosen = [...telling.filter(({ of }) => of !== 'category'), ...categories.slice(0, MOST_CATEGORIES)];
      // An item and its title, or a category and its only subcategory, pick the same events.
      const isSame = (a: Name, b: Name): boolean =>
        countOf(a) === countOf(b) && eventsOf(scenario, a).every((event, at) => event === eventsOf(scenario, b)[at]);
      return chosen
        .filter((name, place) => !chosen.slice(0, place).some((earlier) => isSame(earlier, name)))
        .flatMap((name) => tallyOf(scenario, name));
    },
    scenarios: (except) => taxonomy.scenarios.flatMap(({ key }) => (key === except ? [] : tallyOf(key))),
  };
}
