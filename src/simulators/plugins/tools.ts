import type { JsonObject } from '../../base/json.js';
import type { Reply } from '../../models/types.js';
import type { Prompt } from '../language/prompt.js';
import type { Memory, Response, Situation, Tools } from '../types.js';

/** What a plug-in is lent: also the parts of the built-in simulator, so that it need write only what it changes. */
export interface PluginTools extends Tools {
  /** A built-in memory, or several joined with `+`, with the options that `--memory-option` would give it. */
  memory(name: string, options?: JsonObject): Promise<Memory>;
  /** The tokens that the run's budget leaves for a recall. */
  room(situation: Pick<Situation, 'person' | 'target'>): number;
  /** The requests that a language model would be sent. A recall over the budget loses its oldest events. */
  prompts(situation: Pick<Situation, 'person' | 'target' | 'recall'> & { repeat?: number }): Prompt[];
  /** The result that some replies give, one for each of `prompts` and in their order. */
  read(replies: Reply | string | readonly (Reply | string)[], situation: Situation): Promise<Response>;
}
