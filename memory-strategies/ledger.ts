import { z } from 'zod';
import type { Figure } from '../src/simulators/figures.js';
import { optionsOf } from '../src/simulators/options.js';
import { termsOf } from '../src/simulators/tracking/terms.js';
import { createTracker } from '../src/simulators/tracking/tracker.js';
import type { MemoryFactory, Recall, Tools } from '../src/simulators/types.js';
import type { Event } from '../src/trace/event.js';
import { questionsIn, scenarioOf } from '../src/trace/taxonomy.js';
import { createInterests } from './ledger/interests.js';
import { createNeighbours } from './ledger/neighbours.js';
import { createRoutine } from './ledger/routine.js';

const Count = z.number().int().nonnegative();
const MOST_INTERESTS = 6;
const MOST_INTENTS = 5;

/** Takes the parts in order of worth, each if there is still room for it. */
function packed(parts: readonly (Event | Figure)[], budget: number, size: Tools['size']): Recall {
  let room = budget;
  const kept = [...new Set(parts)].filter((part) => {
    if (room <= 0 || size(part) > room) return false;
    room -= size(part);
    return true;
  });
  return {
    events: kept.filter((part): part is Event => 'actions' in part).sort((a, b) => a.index - b.index),
    figures: kept.filter((part): part is Figure => !('actions' in part)),
  };
}

/** A person's whole past, counted as it grows, with a few whole events. It calls no model. */
export const ledger: MemoryFactory = (tools) => {
  const { taxonomy } = tools;
  const wanted = optionsOf(tools, '--memory ledger', { events: Count.default(6), similar: Count.default(4) });
  const allQuestions = questionsIn(taxonomy);
  return {
    follow() {
      const tracker = createTracker(taxonomy);
      const [interests, routine, neighbours] = [createInterests(), createRoutine(taxonomy), createNeighbours()];
      return async ({ target, past, crowd, budget }) => {
        await tracker.catchUp(past, crowd, (event, terms, engaged) => {
          interests.add(terms, engaged);
          routine.add(event);
          neighbours.add(event, terms.words);
        });
        const { scene, questions } = target;
        const scenario = scenarioOf(taxonomy, scene.scenario);
        const { rates, guides, topic } = await tracker.evidence(target, crowd);
        const newest = past.slice(Math.max(0, past.length - wanted.events)).reverse();
        const similar = neighbours.of(scene.scenario, termsOf(scene, scenario).words, wanted.similar);
        const isElsewhere = (key: string): boolean => !scenario.questions.some((question) => question.key === key);
        const parts = [
          ...rates,
          ...(topic.count > 0 || topic.intent > 0 ? [topic] : []),
          ...routine.words(questions),
          ...routine.quantiles(questions),
          ...newest.slice(0, 1),
          ...tracker.intents.figures(scene.time).slice(0, MOST_INTENTS),
          ...interests.figures(MOST_INTERESTS),
          ...routine.hours(),
          ...guides,
          ...similar.slice(0, 2),
          ...newest.slice(0, 3),
          ...routine.words(allQuestions.filter(({ key, funnel }) => isElsewhere(key) && funnel !== 'intent')),
          ...tracker.rates(await crowd.rates()).filter(({ question }) => isElsewhere(question)),
          ...similar,
          ...newest,
        ];
        return packed(parts, budget, tools.size);
      };
    },
  };
};
