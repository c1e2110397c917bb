import type { RunResult } from '../../engine/run.js';
import type { Types } from '../../engine/types.js';
import { door } from '../../src/base/options.js';
import type { NamedModel } from '../../src/runs/endpoint.js';
import * as dialogues from '../../suites/dialogue-run/run.js';
import { DialogueRunOptions } from '../../suites/dialogue-run/setup.js';
import type { AuthorsTypes } from '../../suites/mcp-persona/authors/run.js';
import * as authors from '../../suites/mcp-persona/authors/score-results.js';
import { isAuthorsFile } from '../../suites/mcp-persona/authors/setup.js';
import * as taskFile from '../../suites/mcp-persona/generate/task-file.js';
import {
  AgentEvalOptions,
  evaluateAgent as evaluateInWorlds,
  evaluateOnServers,
} from '../../suites/mcp-persona/run/evaluate.js';
import type { AgentTypes } from '../../suites/mcp-persona/run/storage.js';
import * as traverse from '../../suites/mcp-persona/traverse/traverse.js';

type Evaluation<T extends Types> = Omit<RunResult<T>, 'run'>;

/** Runs an agent on errands, in simulated accounts or on real servers, and scores what it did. The same call resumes. */
function evaluateOnly(
  options: AgentEvalOptions & ({ servers: string } | { judge: NamedModel }),
): Promise<Evaluation<AuthorsTypes>>;
function evaluateOnly(options?: AgentEvalOptions): Promise<Evaluation<AgentTypes>>;
async function evaluateOnly(
  options: AgentEvalOptions = {},
): Promise<Evaluation<AgentTypes> | Evaluation<AuthorsTypes>> {
  const { tasks } = options;
  // The inner run is no promise. Its tries are in the folder.
  const { run: _, ...evaluation } =
    tasks !== undefined && isAuthorsFile(tasks)
      ? await evaluateOnServers(tasks, options)
      : await evaluateInWorlds(options);
  return evaluation;
}

export const evaluateAgent = door('evaluateAgent', { options: AgentEvalOptions }, evaluateOnly);
export const scoreAgentResults = door(
  'scoreAgentResults',
  { options: authors.AgentScoreOptions },
  authors.scoreAgentResults,
);
export const generateAgentTasks = door(
  'generateAgentTasks',
  { options: taskFile.GenerateOptions },
  taskFile.generateAgentTasks,
);
export const runDialogues = door('runDialogues', { options: DialogueRunOptions }, dialogues.runDialogues);
export const traverseServer = door('traverseServer', { options: traverse.TraverseOptions }, traverse.traverseServer);
