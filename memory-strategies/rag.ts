import { z } from 'zod';
import { at, sumBy } from '../src/base/collections.js';
import { Deferred } from '../src/base/errors.js';
import { cutText } from '../src/base/strings.js';
import { keywordsOf } from '../src/base/words.js';
import type { Embedder } from '../src/models/types.js';
import { optionsOf } from '../src/simulators/options.js';
import type { Cue, MemoryFactory, Recall, Tools } from '../src/simulators/types.js';
import { createBm25, dot, topPlaces } from '../src/text/bm25.js';
import { contentOf } from '../src/trace/content.js';
import type { Event, Scene } from '../src/trace/event.js';
import { scenarioOf, wordsIn } from '../src/trace/taxonomy.js';

/** Within the input limit of the usual embedding models, in any language. */
const LONGEST_EMBEDDED_TEXT = 2000;

export const RAG_OPTIONS = { top: z.number().int().positive().default(100) };

/** Scores each event of a growing past against a scene. */
type Ranker = (past: readonly Event[], scene: Scene) => ArrayLike<number> | Promise<ArrayLike<number>>;

function byWords({ taxonomy }: Tools): Ranker {
  const index = createBm25();
  // The scenario counts as a word, so that a scene with no text finds its own kind.
  const wordsOf = (shown: Event | Scene): string[] => {
    const words = keywordsOf(contentOf(shown, scenarioOf(taxonomy, shown.scenario)));
    words.push(` ${shown.scenario}`);
    return words;
  };
  return (past, scene) => {
    for (const event of past.slice(index.size)) index.add(wordsOf(event));
    return index.scores(wordsOf(scene));
  };
}

function byVectors({ taxonomy, language }: Tools, embedder: Embedder): Ranker {
  const vectors: Float32Array[] = [];
  const textOf = (shown: Event | Scene): string => {
    const scenario = scenarioOf(taxonomy, shown.scenario);
    return cutText(`${wordsIn(scenario.label, language)}\n${contentOf(shown, scenario)}`, LONGEST_EMBEDDED_TEXT);
  };
  let counted = 0;
  return async (past, scene) => {
    try {
      const made = await embedder.embed([...past.slice(Math.max(counted, vectors.length)), scene].map(textOf));
      if (counted > vectors.length) throw new Deferred();
      const query = at(made, made.length - 1);
      for (const vector of made.slice(0, -1)) vectors.push(vector);
      return vectors.map((vector) => dot(vector, query));
    } catch (error) {
      // A dry run has now counted these events, and need not be shown them again.
      if (error instanceof Deferred) counted = past.length;
      throw error;
    }
  };
}

/** The past events nearest the scene, in time order. */
export const rag: MemoryFactory = async (tools) => {
  const { top } = optionsOf(tools, '--memory rag', RAG_OPTIONS);
  const embedder = await tools.embedder();

  function nearest({ past, budget, held }: Cue, scores: ArrayLike<number>): Recall {
    let room = budget;
    const places = topPlaces(scores, top).filter((place) => {
      const size = tools.size(at(past, place));
      if (size > room || held?.has(at(past, place))) return false;
      room -= size;
      return true;
    });
    return { events: places.sort((a, b) => a - b).map((place) => at(past, place)) };
  }

  function atMost(past: readonly Event[], budget: number): Recall {
    const sizes = past.map(tools.size);
    return {
      events: [],
      provisional: Math.min(
        budget,
        sumBy(topPlaces(sizes, top), (place) => at(sizes, place)),
      ),
    };
  }

  return {
    follow() {
      const rank = embedder ? byVectors(tools, embedder) : byWords(tools);
      return async (cue) => {
        const { past, target, budget } = cue;
        if (past.length === 0) return { events: [] };
        try {
          return nearest(cue, await rank(past, target.scene));
        } catch (error) {
          if (error instanceof Deferred && tools.dryRun) return atMost(past, budget);
          throw error;
        }
      };
    },
  };
};
