import { remembered } from '../../src/base/collections.js';
import type { Event } from '../../src/trace/event.js';

/** Of each word's events, only the newest are candidates, so a search never grows with the past. */
const NEWEST_FOR_A_WORD = 32;

/** Finds the past events of a scenario that share the rarest words with a scene. */
interface Neighbours {
  add(event: Event, words: readonly string[]): void;
  /** Nearest first. */
  of(scenario: string, words: readonly string[], count: number): Event[];
}

export function createNeighbours(): Neighbours {
  const scenarios = new Map<string, Map<string, Event[]>>();
  return {
    add(event, words) {
      const byWord = remembered(scenarios, event.scenario, () => new Map<string, Event[]>());
      for (const word of words) {
        const events = byWord.get(word);
        if (events) events.push(event);
        else byWord.set(word, [event]);
      }
    },
    of(scenario, words, count) {
      const scores = new Map<Event, number>();
      for (const word of words) {
        const events = scenarios.get(scenario)?.get(word) ?? [];
        const rarity = 1 / Math.sqrt(events.length);
        for (const event of events.slice(-NEWEST_FOR_A_WORD)) scores.set(event, (scores.get(event) ?? 0) + rarity);
      }
      return Array.from(scores.keys(), (event) => ({ event, score: scores.get(event) as number }))
        .sort((a, b) => b.score - a.score || b.event.index - a.event.index)
        .slice(0, count)
        .map(({ event }) => event);
    },
  };
}
