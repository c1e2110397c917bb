import { z } from 'zod';
import { optionsOf } from '../src/simulators/options.js';
import type { MemoryFactory } from '../src/simulators/types.js';
import { newestEvents, WindowStep } from '../src/simulators/window.js';
import { countedSummary } from './summary/counted.js';
import { writtenSummary } from './summary/written.js';

const Tokens = z.number().int().positive();
export const SUMMARY_OPTIONS = { chunk: Tokens.default(4000), length: Tokens.default(1000), step: WindowStep };

/** The paper's rolling summary of the whole past, then the newest events. */
export const summary: MemoryFactory = async (tools) => {
  const options = optionsOf(tools, '--memory summary', SUMMARY_OPTIONS);
  const model = await tools.model();
  if (!model) {
    tools.note(
      'With no language model, the summary was made by counting rates and interests. Use --summarizer for a written one.',
    );
  }
  return {
    follow(person) {
      const condense = model ? writtenSummary(tools, model, person, options) : countedSummary(tools, options.length);
      return async ({ past, target, budget, held }) => {
        const { tokens, isProvisional, ...condensed } = await condense(past, target, Math.floor(budget / 2));
        const window = newestEvents({ past, budget: budget - tokens, held }, tools, options.step);
        if (!isProvisional) return { ...condensed, ...window };
        const whole = window.events.length === past.length && tokens + tools.sizeOf(window);
        return { ...condensed, ...window, provisional: whole || budget };
      };
    },
  };
};
