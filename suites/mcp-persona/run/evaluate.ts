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
import { Shard } from '../../../src/tasks/resolve.js';
import { loadTemplates } from '../../../src/text/templates.js';
import { LANGUAGES } from '../../../src/trace/event.js';
import { MAX_DISTRACTORS } from '../agents/briefing.js';
import { checkAgentName, programHash } from '../agents/choose.js';
import { authorsOnServers } from '../authors/benchmark.js';
import { judgeFrom } from '../authors/judging.js';
import type { AuthorsTypes } from '../authors/run.js';
import { ServerOptions, stageTasks } from '../authors/setup.js';
import { mcpPersona } from '../benchmark.js';
import { loadApps } from '../simulators/app-file.js';
import { provenTasks } from '../tasks/prove.js';
import { BUILT_IN_TASKS } from '../tasks/task.js';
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
  ...ServerOptions.shape,
  /** For tasks in the authors' format: the model that marks each checkpoint. It may be added to a finished run. */
  judge: NamedModel,
  /** Seconds for one try of an outside program. */
  agentTimeout: Positive,
  language: z.enum(LANGUAGES),
  prompts: Text,
  shard: Shard,
});
export type AgentEvalOptions = z.infer<typeof AgentEvalOptions>;

/** Runs an agent on errands in simulated accounts, and scores what it did. The same call resumes. */
export async function evaluateAgent(options: AgentEvalOptions = {}): Promise<RunResult<AgentTypes>> {
  const stray = (['servers', 'judge'] as const).find((name) => options[name] !== undefined);
  if (stray)
    throw new InputError(
      `--${stray} is for tasks in the authors' format, and these are checked in simulated accounts. Leave it out.`,
    );
  return runFromOptions(mcpPersona, options, async (given) => {
    const joined = await loadApps(given.apps);
    const tasks = await provenTasks(given.tasks ?? BUILT_IN_TASKS, given, joined);
    const apps = Object.fromEntries(joined.map(({ name, hash }) => [name, hash]));
    return { ...sharedSetup(given, tasks, apps), tasks, joined };
  });
}

/** Runs an agent on tasks in the authors' format, against real servers, and has a judge mark them. */
export async function evaluateOnServers(path: string, options: AgentEvalOptions): Promise<RunResult<AuthorsTypes>> {
  if (options.guide === true)
    throw new InputError('The built-in guide is about the built-in apps. Give one for your servers with --guide-file.');
  return runFromOptions(authorsOnServers, options, async (given) => {
    const staged = await stageTasks(path, given);
    const setup = sharedSetup(given, staged.tasks, staged.hashes, 'agent-servers');
    if (setup.endpoint.model === 'baseline:oracle')
      throw new InputError(
        "The authors' tasks hold no solution for baseline:oracle to replay. Name an agent with --model.",
      );
    return { ...setup, staged, judge: judgeFrom(given) };
  });
}

function sharedSetup(
  options: AgentEvalOptions,
  tasks: readonly object[],
  apps: AgentSettings['apps'],
  group = 'agent',
): Omit<AuthorsTypes['setup'], 'staged'> {
  const endpoint = endpointFrom(options.model ?? 'baseline:oracle');
  const { language = 'en', tools = 'all' } = options;
  const { repeats = 1, rounds = MAX_ROUNDS, distractors = 0, agentTimeout = 600 } = options;
  checkAgentName(endpoint.model);
  const templates = loadTemplates(group, language, options.prompts);
  const guide =
    options.guide === true
      ? templates.render('agent-guide')
      : options.guide
        ? readText(options.guide).trim()
        : undefined;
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
    apps,
    shard: options.shard,
    namedFiles: programHash(endpoint.model),
  };
  return { settings, endpoint, agentTimeout, templates, guide };
}
