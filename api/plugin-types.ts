// A module plug-in's view of the engine's types, without the fields that only the built-in parts use.

import type * as models from '../src/models/types.js';
import type { PluginTools } from '../src/simulators/plugins/tools.js';
import type * as engine from '../src/simulators/types.js';
import type { Person } from '../src/trace/event.js';

export type Request = Pick<models.Request, 'messages'> &
  Partial<Pick<models.Request, 'schema' | 'tools' | 'logprobs' | 'maxTokens' | 'repeat'>> &
  Pick<models.Endpoint, 'temperature' | 'topP'>;

export type Recall = Pick<engine.Recall, 'events' | 'examples' | 'figures' | 'notes'>;

export interface Tools extends Omit<PluginTools, 'templates' | 'tokenizer' | 'model' | 'memory'> {
  readonly tokenizer: Pick<engine.Tools['tokenizer'], 'name' | 'count'>;
  /** A built-in memory, or several joined with `+`, with the options that `--memory-option` would give it. */
  memory(name: string, options?: engine.Tools['options']): Promise<Memory>;
  /** A model behind the run's cache and spending limit. With no name: the summariser, if the run has one. */
  model(name?: string | models.Endpoint): Promise<{ send(request: Request): Promise<models.Reply> } | undefined>;
}

export interface Situation extends Omit<engine.Situation, 'recall'> {
  readonly recall: Recall;
}

interface Plugin {
  /** It keeps no state across users, so it may be asked in any order, which is quicker and takes less memory. */
  readonly stateless?: boolean;
}

export interface Memory extends Plugin, Pick<engine.Memory, 'leave' | 'close'> {
  /** Starts on one user. The function is then called for that user's targets, one at a time and in order. */
  follow(person: Person): (cue: engine.Cue) => Recall | Promise<Recall>;
}

/** It may hold chances alone. */
type Result = Partial<
  Pick<engine.Response, 'answers' | 'probabilities' | 'quantiles' | 'own' | 'reasoning' | 'usage' | 'failure'>
> & {
  /** By choice: the chance of each option, by its id or in their order. */
  readonly chances?: Readonly<Record<string, Readonly<Record<string, number>> | readonly number[]>>;
};

export interface Simulator extends Plugin, Pick<engine.Simulator, 'wholePast' | 'leave' | 'close'> {
  answer(situation: Situation): Result | Promise<Result>;
}

export type MemoryFactory = (tools: Tools) => Memory | Promise<Memory>;
export type SimulatorFactory = (tools: Tools) => Simulator | Promise<Simulator>;
