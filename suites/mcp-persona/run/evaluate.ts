import { z } from 'zod';
import { runFromOptions } from '../../../engine/resume.js';
import type { RunResult } from '../../../engine/run.js';
import { RunOptions } from '../../../engine/run.js';
import { InputError } from '../../../src/base/errors.js';
import { hashOf } from '../../../src/base/hash.js';
import { Count, Flag, optional, Positive, Text, Texts, wholeNumber } from '../../../src/base/options.js';
import { readText } from '../../../src/base/read.js';
import { withoutSecrets } from '../../../src/base/secrets.js';
import { endpointFrom, NamedModel, recordable } from '../../../src/runs/endpoint.js';
import { isPlugin, namedFilesHash, pluginHash } from '../../../src/simulators/plugins/files.js';
import { Shard } from '../../../src/tasks/resolve.js';
import { loadTemplates } from '../../../src/text/templates.js';
import { LANGUAGES } from '../../../src/trace/event.js';
import { brief, MAX_DISTRACTORS } from '../agents/briefing.js';
import { mcpPersona } from '../benchmark.js';
import { loadApps } from '../simulators/app-file.js';
import { flawIn, solve } from '../tasks/prove.js';
import { BUILT_IN_TASKS, readTasks, type Task } from '../tasks/task.js';
import type { JoinedApp } from '../world/world.js';
import { checkAgentName } from './play.js';
import type { AgentSettings } from './run.js';
import type { AgentTypes } from './storage.js';

const MAX_ROUNDS = 20;
const MAX_REPEATS = 100;

export const AgentEvalOptions = optional({
  ...RunOptions.shape,
  /** A task file; the built-in tasks unless given. */
  tasks: Text,
  /** `baseline:oracle` unless given; `baseline:idle`, `openai:NAME`, `anthropic:NAME` or `exec:COMMAND`. */
  model: NamedModel,
  /** Only the tasks with these ids. */
  ids: Texts,
  /** Only the first so many tasks. */
  limit: Count,
  repeats: wholeNumber(1, MAX_REPEATS),
  /** At most 20, which is the default. */
  rounds: wholeNumber(1, MAX_ROUNDS),
  tools: z.enum(['all', 'needed']),
  /** True for the built-in skill guide, or the path of another. */
  guide: z.union([Flag, Text], "Use true, or a file's path"),
  distractors: wholeNumber(0, MAX_DISTRACTORS),
  /** Simulators that join each world. */
  apps: Texts,
  /** Seconds for one try of an outside program. */
  agentTimeout: Positive,
  language: z.enum(LANGUAGES),
  prompts: Text,
  shard: Shard,
});
export type AgentEvalOptions = z.infer<typeof AgentEvalOptions>;

/** Runs an agent on errands in simulated accounts, and scores what it did. The same call resumes. */
export async function evaluateAgent(options: AgentEvalOptions = {}): Promise<RunResult<AgentTypes>> {
  return runFromOptions(mcpPersona, options, prepare);
}

async function prepare(options: AgentEvalOptions): Promise<AgentTypes['setup']> {
  const endpoint = endpointFrom(options.model ?? 'baseline:oracle');
  const { language = 'en', tools = 'all' } = options;
  const { repeats = 1, rounds = MAX_ROUNDS, distractors = 0, agentTimeout = 600 } = options;
  checkAgentName(endpoint.model);
  const templates = loadTemplates('agent', language, options.prompts);
  const guide =
    options.guide === true
      ? templates.render('agent-guide')
      : options.guide
        ? readText(options.guide).trim()
        : undefined;
  const joined = await loadApps(options.apps);
  const tasks = await provenTasks(options, joined);
  const settings: AgentSettings = {
    tasks: hashOf(tasks),
    agent: { ...recordable(endpoint), model: withoutSecrets(endpoint.model) },
    repeats,
    rounds,
    tools,
    guide: guide && hashOf(guide),
    distractors,
    language,
    prompts: templates.hash,
    apps: Object.fromEntries(joined.map(({ name, hash }) => [name, hash])),
    shard: options.shard,
    namedFiles: isPlugin(endpoint.model)
      ? hashOf([pluginHash(withoutSecrets(endpoint.model)), namedFilesHash([[withoutSecrets(endpoint.model)]])]).slice(
          0,
          16,
        )
      : undefined,
  };

  return {
    tasks,
    settings,
    endpoint,
    joined,
    agentTimeout,
    templates,
    brief: (task) => brief(task, templates, { guide, distractors }),
  };
}

/** No agent is paid to try a task that its own solution fails. */
async function provenTasks(
  { tasks: path = BUILT_IN_TASKS, ids, limit }: AgentEvalOptions,
  joined: readonly JoinedApp[],
): Promise<Task[]> {
  const all = readTasks(path);
  const unknown = ids?.find((id) => !all.some((task) => task.id === id));
  if (unknown !== undefined) throw new InputError(`No task has the id ${unknown}. Use one such as ${all[0]?.id}.`);
  const tasks = all.filter(({ id }) => !ids || ids.includes(id)).slice(0, limit);
  for (const task of tasks) {
    const flaw = flawIn(task, await solve(task, joined));
    if (flaw)
      throw new InputError(`${path}, task ${task.id}: ${flaw}. Mend the task, or give the --app that it needs.`);
  }
  return tasks;
}
