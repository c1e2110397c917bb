import type { Output } from '../../engine/types.js';
import type { Json } from '../../src/base/json.js';
import type { DialogueEnding } from '../../src/dialogue/dialogue.js';
import type { Endpoint } from '../../src/models/types.js';
import type { SharedSettings } from '../../src/runs/benchmark-run.js';
import type { Language } from '../../src/trace/event.js';
import type { AuthorsTask } from '../mcp-persona/authors/files.js';
import type { Task } from '../mcp-persona/tasks/task.js';
import type { Change } from '../mcp-persona/world/tree.js';
import type { Call } from '../mcp-persona/world/world.js';
import type { Condition } from './tasks/condition.js';

export interface Turn {
  role: 'user' | 'assistant';
  content: string;
  /** The tools that the agent used before it spoke. */
  calls?: readonly Call[];
  /** It came with the task, and nobody in the run wrote it. */
  isGiven?: boolean;
}

/** All that the simulated user knows. The agent sees none of it. */
export interface Role {
  /** With `[NAME]` in place of each detail. Absent where a real opening stands for it. */
  goal?: string;
  persona?: string;
  /** By name: what the user holds back until asked. */
  details: Record<string, string>;
  /** Real turns of other people. */
  examples: string[];
}

/** What decides success, where the task says. */
export type Test =
  | { kind: 'accounts'; task: Task }
  | { kind: 'checkpoints'; task: AuthorsTask }
  | { kind: 'condition'; condition: Condition }
  | { kind: 'criterion'; criterion: string };

export interface DialogueTask {
  readonly id: string;
  /** Whose goal it is. Intervals resample people, and a task that names none is a person of its own. */
  person?: string;
  /** The real dialogue that it was taken from. */
  source?: string;
  role: Role;
  /** How the dialogue starts, up to and with the user's first words. */
  opening: Turn[];
  /** For the agent alone, such as a customer's record. */
  context?: Json;
  test?: Test;
}

export type PlacedTask = DialogueTask & { readonly place: number };

/** A task less its test. */
export type Scene = Omit<DialogueTask, 'test'>;

/** One dialogue, as the journal keeps it. */
export interface Played extends Output {
  turns: Turn[];
  ended: DialogueEnding;
  /** Why, in the words of whoever ended it. */
  reason: string;
  /** The agent's own last word on whether it succeeded. */
  reported?: boolean;
  /** In simulated accounts: the final state against the first. */
  changes?: readonly Change[];
}

/** All that shapes a run's dialogues. */
export interface DialogueSettings extends SharedSettings {
  /** A hash of the tasks, with their personas and examples. */
  tasks: string;
  /** The tasks are in the built-in accounts. */
  data: { synthetic: boolean };
  model: Endpoint;
  agent: Endpoint;
  /** A hash of the agent's own system prompt, where one was given. */
  agentSystem?: string;
  repeats: number;
  /** The most messages that a user sends. */
  turns: number;
  language: Language;
  prompts: string;
  /** Hashes of the servers and joined apps, by name. */
  apps: Record<string, string>;
}

export const clusterOf = ({ id, person }: Pick<DialogueTask, 'id' | 'person'>): string => person ?? id;
