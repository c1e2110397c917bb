import { z } from 'zod';
import type { Figure } from '../src/simulators/figures.js';
import { optionsOf } from '../src/simulators/options.js';
import { termsOf } from '../src/simulators/tracking/terms.js';
import { createTracker } from '../src/simulators/tracking/tracker.js';
import type { MemoryFactory } from '../src/simulators/types.js';
import { packed } from '../src/simulators/window.js';
import { questionsIn, scenarioOf } from '../src/trace/taxonomy.js';
import { namesOf } from './ledger/names.js';
import { createNeighbours } from './ledger/neighbours.js';
import { createOverview } from './ledger/overview.js';

const Count = z.number().int().nonnegative();
const MOST_INTENTS = 5;

export const LEDGER_OPTIONS = { events: Count.default(12), similar: Count.default(6) };

/** A person's whole past, counted as it grows, with a few whole events. It calls no model. */
export const ledger: MemoryFactory = (tools) => {
  const { taxonomy } = tools;
  const wanted = optionsOf(tools, '--memory ledger', LEDGER_OPTIONS);
  const allQuestions = questionsIn(taxonomy);
  return {
    follow() {
      const [tracker, overview, neighbours] = [createTracker(taxonomy), createOverview(taxonomy), createNeighbours()];
      const { routine, tallies } = overview;
      return async ({ target, past, crowd, budget }) => {
        await tracker.catchUp(past, crowd, (event, terms) => {
          overview.add(event, terms);
          neighbours.add(event, terms.words);
        });
        const { scene, questions } = target;
        const scenario = scenarioOf(taxonomy, scene.scenario);
        const terms = termsOf(scene, scenario);
        const { rates, guides, topic } = await tracker.evidence(target, crowd);
        const newest = past.slice(Math.max(0, past.length - wanted.events)).reverse();
        const similar = neighbours.of(scene.scenario, terms.words, wanted.similar);
        const others = allQuestions.filter((each) => !scenario.questions.includes(each) && each.funnel !== 'intent');

        const alike = tallies.like(scene, namesOf(scene, terms));
        const topics = topic.count > 0 || topic.intent > 0 ? [topic] : [];
        const [words, quantiles] = [routine.words(questions), routine.quantiles(questions)];
        const intents = tracker.intents(scene.time).slice(0, MOST_INTENTS);
        const person = [...overview.interests(), ...routine.hours()];
        const elsewhere = [...tallies.scenarios(scene.scenario), ...routine.words(others)];
        const byWorth = [rates, topics, words, alike, quantiles, newest.slice(0, 1), guides, intents, person];
        const kept = packed(
          [...byWorth.flat(), ...similar.slice(0, 2), ...newest.slice(0, 3), ...elsewhere, ...similar, ...newest],
          budget,
          tools,
        );
        // What bears on this scene is read first.
        const asked = rates.flatMap((rate) => [
          rate,
          ...quantiles.filter(({ question }) => question === rate.question),
        ]);
        const inOrder: Figure[][] = [alike, topics, words, asked, guides, intents, person, elsewhere];
        return { events: kept.events, figures: inOrder.flat().filter((figure) => kept.figures.includes(figure)) };
      };
    },
  };
};
