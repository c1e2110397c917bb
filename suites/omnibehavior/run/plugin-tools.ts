import { builtInMemory, partsOf } from '../../../memory-strategies/index.js';
import { openMemory } from '../../../memory-strategies/join.js';
import { InputError } from '../../../src/base/errors.js';
import { isLanguageModel } from '../../../src/models/model-name.js';
import type { Model, Reply } from '../../../src/models/types.js';
import { leftToDraw } from '../../../src/simulators/action/acting.js';
import type { Prompter } from '../../../src/simulators/language/prompt.js';
import type { PluginTools } from '../../../src/simulators/plugins/tools.js';
import type { Simulator, Tools } from '../../../src/simulators/types.js';
import type { Setup } from '../setup.js';
import { picksByOutcome } from './floors.js';

interface Lent {
  setup: Setup;
  prompter: Prompter;
  /** What a built-in memory is lent. */
  memoryTools: Tools;
  /** The run's language simulator, on any model. */
  simulatorOn(model: Model): Simulator;
}

const isReply = (given: unknown): given is Reply => typeof (given as Reply | undefined)?.text === 'string';

/** A plug-in's tools, with the parts that the built-in simulator is made of. */
export function withBuiltIns(tools: Tools, { setup, prompter, memoryTools, simulatorOn }: Lent): PluginTools {
  const { maxTokens: _, ...simulator } = setup.endpoints.simulator;
  const writer = setup.endpoints.summarizer ?? (isLanguageModel(simulator) ? simulator : undefined);
  return {
    ...tools,
    memory(name, options = {}) {
      const refuse = (): never => {
        throw new InputError(
          `A plug-in asked for the memory "${name}". Name a built-in one that holds the user's own past, or several joined with +.`,
        );
      };
      if (partsOf(String(name)).some((part) => !builtInMemory(part) || builtInMemory(part)?.isControl)) refuse();
      return openMemory(name, { ...memoryTools, options, model: (own) => memoryTools.model(own ?? writer) }, refuse);
    },
    room: ({ person, target }) => setup.settings.budget - prompter.frame(person, target),
    prompts: ({ person, target, recall, repeat }) =>
      prompter.prompts(person, target, prompter.fit(person, target, recall), repeat),
    async read(given, situation) {
      const asked = { ...situation, recall: { events: [] } };
      const replies = [given].flat().map((each) => (typeof each === 'string' ? { text: each, usage: {} } : each));
      const wanted = prompter.prompts(asked.person, asked.target, asked.recall).length;
      if (replies.length !== wanted || !replies.every(isReply)) {
        throw new InputError(
          `A plug-in asked to read the replies for target ${asked.target.id}. Give one text or reply for each of its prompts, which are ${wanted}.`,
        );
      }
      // Read by the built-in simulator itself, so that a plug-in's answers differ from its answers only by the replies.
      const model = { send: async (): Promise<Reply> => replies.shift() as Reply };
      const { sent: _sent, cached: _cached, ...result } = await simulatorOn(model).answer(asked);
      return picksByOutcome(setup.settings) ? result : leftToDraw(asked.target, result);
    },
  };
}
