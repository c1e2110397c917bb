import { z } from 'zod';
import { remembered } from '../src/base/collections.js';
import { optionsOf } from '../src/simulators/options.js';
import { termsOf } from '../src/simulators/tracking/terms.js';
import type { MemoryFactory } from '../src/simulators/types.js';
import { isEngaged } from '../src/trace/content.js';
import type { Event } from '../src/trace/event.js';
import { kindOf, scenarioOf } from '../src/trace/taxonomy.js';
import { createNeighbours } from './ledger/neighbours.js';

export const EXAMPLES_OPTIONS = { count: z.number().int().positive().default(4) };

/** How many of the nearest and of the newest events are looked through, for each example that is wanted. */
const CANDIDATES = 10;

/** Worked examples: the user's own past scenes that are most like this one, each with its true answers. */
export const examples: MemoryFactory = (tools) => {
  const { taxonomy } = tools;
  const { count } = optionsOf(tools, '--memory examples', EXAMPLES_OPTIONS);
  const sizeOf = (event: Event): number => tools.sizeOf({ events: [event], examples: [event.index] });
  return {
    follow() {
      const neighbours = createNeighbours();
      const byScenario = new Map<string, Event[]>();
      let seen = 0;
      return ({ past, target: { scene, questions }, budget }) => {
        // One with too little context to be a target is no example of one.
        for (const event of past.slice(seen).filter(({ tags }) => !tags.includes('bare'))) {
          neighbours.add(event, termsOf(event, scenarioOf(taxonomy, event.scenario)).words);
          remembered(byScenario, event.scenario, () => []).push(event);
        }
        seen = past.length;
        const scenario = scenarioOf(taxonomy, scene.scenario);
        const nearest = neighbours.of(scene.scenario, termsOf(scene, scenario).words, count * CANDIDATES);
        const newest = (byScenario.get(scene.scenario) ?? []).slice(-count * CANDIDATES).reverse();
        const ranked = [...new Set([...nearest, ...newest])].filter((event) =>
          questions.some((question) => kindOf(question).truth(question, event) !== undefined),
        );
        // Examples that all went one way would teach that they always do, so the last place goes to one that did not.
        const sides = new Set(ranked.slice(0, count).map((event) => isEngaged(event, scenario)));
        const contrast =
          sides.size === 1 && count > 2 && ranked.find((event) => !sides.has(isEngaged(event, scenario)));
        if (contrast) ranked.splice(count - 1, 0, contrast);

        let room = budget;
        const chosen = ranked.slice(0, count).filter((event) => {
          if (sizeOf(event) > room) return false;
          room -= sizeOf(event);
          return true;
        });
        const events = chosen.sort((a, b) => a.index - b.index);
        return { events, examples: events.map(({ index }) => index) };
      };
    },
  };
};
