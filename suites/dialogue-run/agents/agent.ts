import type { Json } from '../../../src/base/json.js';
import type { Message } from '../../../src/models/types.js';
import type { Workplace } from '../../mcp-persona/agents/agent.js';
import type { Call } from '../../mcp-persona/world/world.js';
import type { Scene, Turn } from '../types.js';

/** What an agent is given for one turn. */
export interface Prompt {
  task: Pick<Scene, 'id' | 'context'>;
  repeat: number;
  /** Names this dialogue and no other, of any run. It is the same after a resume. */
  session: string;
  system: string;
  /** The last is the user's. */
  turns: readonly Turn[];
  /** The agent's own earlier replies, with what it kept in them. */
  earlier: readonly AgentReply[];
  world: Workplace;
}

/** One turn of an agent. It is journaled whole, so a resume needs nothing else of the agent's past. */
export interface AgentReply {
  content: string;
  /** Those that it says it made, to tools of its own. */
  ownCalls?: readonly Call[];
  /** Those that it made to the run's tools. */
  calls?: readonly Call[];
  /** A program's or an endpoint's, handed back on its next turn. */
  state?: Json;
  /** A model's messages of this turn. */
  messages?: readonly Message[];
  success?: boolean;
  /** It ends the dialogue. */
  done?: boolean;
  /** Why it gave no reply, by its own fault. That ends the dialogue. */
  error?: string;
}

/** It throws a `Failure` where the fault may not be the agent's, which leaves the dialogue open. */
export type DialogueAgent = (prompt: Prompt) => Promise<AgentReply>;

/** The agent's name on the bill. The role `agent` is the one whose flags have no prefix, in omni agent eval. */
export const AGENT_ROLE = 'assistant';
